"""Stages fitted to a user's own labels.

Such a model finds companies with the starter's knowledge base, whose sectors are not the user's. So each of
these stages holds what it learned, and looks at the articles through a batch of its own.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from classifier.features.terms import Vocabulary
from classifier.knowledge import Company, Distribution, Knowledge, Lexicon
from classifier.stages.batch import Batch, Scores
from classifier.stages.combine import Decision
from classifier.stages.linear import LinearStage
from classifier.stages.rote import RoteStage

if TYPE_CHECKING:
    from classifier.model.file import Model

_FAINTEST_SCORE = 0.03
_LEVEL_SCALES = (0.4, 0.2)
_SHOWN_GAIN = 0.15


class Background(Struct, frozen=True, dict=True):
    """The starter's stages, whose sector scores are features. They bring what a small corpus never shows."""

    packed: bytes
    #: For each of its sectors, the size of a sure score beside a term vector of length one.
    scales: NDArray[np.float64]

    @classmethod
    def of(cls, starter: "Model") -> "Background":
        """The knowledge base is left out, since the model that holds this has it."""
        empty = Knowledge.compile([], Lexicon(), {})
        return cls(
            replace(starter, knowledge=empty, attachments={}).to_bytes(),
            np.where(starter.taxonomy.is_level_one, *_LEVEL_SCALES),
        )

    @cached_property
    def model(self) -> "Model":
        from classifier.model.file import Model

        return Model.from_bytes(self.packed)

    def features(self, batch: Batch) -> Scores:
        scores = self._decide(batch)[1].scores
        return np.where(scores >= _FAINTEST_SCORE, np.sqrt(scores) * self.scales, 0)

    def evidence(self, batch: Batch, row: int, column: int) -> list[str]:
        """The companies and descriptors behind one of the starter's sectors."""
        own = self._decide(batch)[0]
        stages = [stage for stage in self.model.stages.values() if isinstance(stage, RoteStage)]
        return [word for stage in stages for word in stage.evidence(own, row, column)]

    def _decide(self, batch: Batch) -> tuple[Batch, Decision]:
        def compute() -> tuple[Batch, Decision]:
            own = Batch(batch.readings, self.model.taxonomy, batch.knowledge, self.model.vocabulary)
            return own, self.model.decide(own)

        return batch.once(self, compute)


class TrainedStage(Struct, frozen=True, tag="trained"):
    """Linear SVMs on an article's terms and on the background's scores."""

    thresholds: NDArray[np.float64]
    vocabulary: Vocabulary
    linear: LinearStage
    background: Background | None
    #: The background's sectors by the user's.
    background_weights: NDArray[np.float32]

    def scores(self, batch: Batch) -> Scores:
        margins = self.linear.margins(self._own(batch))
        if self.background:
            margins = margins + self.background.features(batch) @ self.background_weights
        return np.asarray(self.linear.calibration.probabilities(margins), dtype=np.float64)

    def evidence(self, batch: Batch, row: int, column: int) -> list[str]:
        names: list[str] = []
        if self.background:
            gains = self.background.features(batch)[row] * self.background_weights[:, column]
            if gains.max() > _SHOWN_GAIN:
                names = self.background.evidence(batch, row, int(gains.argmax()))[:2]
        return names + self.linear.evidence(self._own(batch), row, column)

    def _own(self, batch: Batch) -> Batch:
        return batch.once(
            self, lambda: Batch(batch.readings, batch.taxonomy, batch.knowledge, self.vocabulary)
        )


class TrainedRoteStage(Struct, frozen=True, dict=True, tag="trained-rote"):
    """The rote stage on the co-occurrences in a labelled corpus."""

    thresholds: NDArray[np.float64]
    rote: RoteStage
    companies: list[Company]
    descriptors: dict[str, Distribution]

    def scores(self, batch: Batch) -> Scores:
        return self.rote.scores(self._own(batch))

    def evidence(self, batch: Batch, row: int, column: int) -> list[str]:
        return self.rote.evidence(self._own(batch), row, column)

    @cached_property
    def _knowledge(self) -> Knowledge:
        return replace(Knowledge.compile([], Lexicon(), self.descriptors), companies=self.companies)

    def _own(self, batch: Batch) -> Batch:
        return batch.once(
            self, lambda: Batch(batch.readings, batch.taxonomy, self._knowledge, batch.vocabulary)
        )
