"""The stage that holds what labels, or the operator's table, say about single companies."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from classifier.knowledge import Distribution, Knowledge
from classifier.reading import Reading
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage, check_sectors
from classifier.taxonomy import Taxonomy

_LEAST_SALIENCE = 0.4
_SHARE_OF_TOP = 0.8


def is_subject(salience: float, top: float) -> bool:
    """Whether the article is about a company, where `top` is the salience of its first."""
    return salience >= max(_LEAST_SALIENCE, _SHARE_OF_TOP * top)


class SubjectStage(Stage, frozen=True, tag="subject"):
    """An article about one of these companies gets its sectors, even if nothing but the name says so."""

    #: By company id, the probability of each of its main sectors in an article about it.
    companies: dict[str, Distribution]
    reads_terms: ClassVar[bool] = False

    def scores(self, batch: ArticleBatch) -> Scores:
        def compute() -> Scores:
            scores = np.zeros((len(batch.readings), len(batch.taxonomy)))
            for row, reading in zip(scores, batch.readings, strict=True):
                for _, sectors in self._subjects(reading):
                    for sector, probability in sectors.items():
                        column = batch.taxonomy.columns[sector]
                        row[column] = max(row[column], probability)
            return scores

        return batch.once(self, compute)

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        sector = batch.taxonomy.ids[column]
        return [name for name, sectors in self._subjects(batch.readings[row]) if sector in sectors]

    def taught_companies(self) -> Mapping[str, Distribution]:
        return self.companies

    def check(self, taxonomy: Taxonomy, knowledge: Knowledge) -> None:
        check_sectors(taxonomy, self.companies.values())

    def _subjects(self, reading: Reading) -> list[tuple[str, Distribution]]:
        return [
            (company.name, self.companies[company.id])
            for company in reading.companies
            if company.id in self.companies and is_subject(company.salience, reading.companies[0].salience)
        ]
