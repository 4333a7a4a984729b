"""The stage that `train` fits to a user's own labels."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.features.terms import Vocabulary
from classifier.knowledge import Knowledge
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Decision, Stage
from classifier.stages.learned import Learned
from classifier.stages.lexicon import LexiconStage
from classifier.stages.linear import LinearStage
from classifier.stages.packing import pack, unpack
from classifier.stages.rote import RoteStage
from classifier.taxonomy import Taxonomy

_FAINTEST_SCORE = 0.03
_LEVEL_SCALES = (0.4, 0.2)
_SHOWN_GAIN = 0.15


class _Starter(Struct, frozen=True):
    taxonomy: Taxonomy
    vocabulary: Vocabulary
    stages: dict[str, RoteStage | LinearStage | LexiconStage]
    combination: Learned


class Background(Struct, frozen=True, dict=True):
    """The starter's stages, whose sector scores are features. They bring what a small corpus never shows."""

    packed: bytes
    #: For each of its sectors, the size of a sure score beside a term vector of length one.
    scales: NDArray[np.float64]

    @classmethod
    def of(cls, starter: Struct) -> "Background":
        """Of the starter model it keeps the fields of `_Starter`. The model that holds this has the rest."""
        content = pack({name: getattr(starter, name) for name in _Starter.__struct_fields__})
        return cls(content, np.where(unpack(content, _Starter).taxonomy.is_level_one, *_LEVEL_SCALES))

    @cached_property
    def starter(self) -> _Starter:
        return unpack(self.packed, _Starter)

    def features(self, batch: ArticleBatch) -> Scores:
        scores = self._decide(batch)[1].scores
        return np.where(scores >= _FAINTEST_SCORE, np.sqrt(scores) * self.scales, 0)

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        """The companies and descriptors behind one of the starter's sectors."""
        own = self._decide(batch)[0]
        stages = [stage for stage in self.starter.stages.values() if not stage.reads_terms]
        return [word for stage in stages for word in stage.evidence(own, row, column)]

    def _decide(self, batch: ArticleBatch) -> tuple[ArticleBatch, Decision]:
        def compute() -> tuple[ArticleBatch, Decision]:
            own = replace(batch, taxonomy=self.starter.taxonomy, vocabulary=self.starter.vocabulary)
            return own, self.starter.combination.decide(self.starter.stages, own)

        return batch.once(self, compute)


class TrainedStage(Stage, frozen=True, tag="trained"):
    """Linear SVMs on an article's terms and on the background's scores."""

    vocabulary: Vocabulary
    linear: LinearStage
    background: Background | None
    #: The background's sectors by the user's.
    background_weights: NDArray[np.float32]

    def scores(self, batch: ArticleBatch) -> Scores:
        margins = self.linear.margins(batch.with_terms(self.vocabulary))
        if self.background:
            margins = margins + self.background.features(batch) @ self.background_weights
        return np.asarray(self.linear.calibration.probabilities(margins), dtype=np.float64)

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        names: list[str] = []
        if self.background:
            gains = self.background.features(batch)[row] * self.background_weights[:, column]
            if gains.max() > _SHOWN_GAIN:
                names = self.background.evidence(batch, row, int(gains.argmax()))[:2]
        return names + self.linear.evidence(batch.with_terms(self.vocabulary), row, column)

    def check(self, taxonomy: Taxonomy, knowledge: Knowledge) -> None:
        if self.background:
            for stage in self.background.starter.stages.values():
                stage.check(self.background.starter.taxonomy, knowledge)
