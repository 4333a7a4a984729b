"""The SVM stage: one hyperplane a sector, with Platt-scaled margins (thesis 7.2.2)."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.calibration import Calibration
from classifier.stages.interface import Stage
from classifier.stages.term_weights import TermWeights


class LinearStage(Stage, frozen=True, tag="linear"):
    #: Terms by sectors.
    weights: csr_array
    intercepts: NDArray[np.float32]
    calibration: Calibration

    def margins(self, batch: ArticleBatch) -> Scores:
        return batch.once(self, lambda: self._weights.products(batch) + self.intercepts)

    def scores(self, batch: ArticleBatch) -> Scores:
        return np.asarray(self.calibration.probabilities(self.margins(batch)), float)

    def signals(self, batch: ArticleBatch) -> dict[str, Scores]:
        return {"margin": self.margins(batch)}

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        return self._weights.strongest(batch, row, column)

    @cached_property
    def _weights(self) -> TermWeights:
        return TermWeights(self.weights)
