"""The rote stage on the co-occurrences in a labelled corpus, whose sectors are not the knowledge base's."""

import dataclasses
from functools import cached_property
from typing import ClassVar

from msgspec.structs import replace

from classifier.knowledge import Company, Distribution, Knowledge, Lexicon
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage
from classifier.stages.rote import RoteStage
from classifier.taxonomy import Taxonomy


class TrainedRoteStage(Stage, frozen=True, tag="trained-rote"):
    rote: RoteStage
    companies: list[Company]
    descriptors: dict[str, Distribution]
    reads_terms: ClassVar[bool] = False

    def scores(self, batch: ArticleBatch) -> Scores:
        return self.rote.scores(self._own(batch))

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        return self.rote.evidence(self._own(batch), row, column)

    def check(self, taxonomy: Taxonomy, knowledge: Knowledge) -> None:
        self.rote.check(taxonomy, self._knowledge)

    @cached_property
    def _knowledge(self) -> Knowledge:
        return replace(Knowledge.compile([], Lexicon(), self.descriptors), companies=self.companies)

    def _own(self, batch: ArticleBatch) -> ArticleBatch:
        return batch.once(self, lambda: dataclasses.replace(batch, knowledge=self._knowledge))
