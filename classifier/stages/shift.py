"""The stage that rebuilds fit to labels: a correction to the model so far."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.features.terms import Keys, Vocabulary
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage
from classifier.stages.odds import sigmoid
from classifier.stages.term_weights import TermWeights


class ShiftStage(Stage, frozen=True, tag="shift"):
    """A linear function of an article's terms, added to the log-odds."""

    vocabulary: Vocabulary
    #: Terms by sectors.
    weights: csr_array
    intercepts: NDArray[np.float32]
    #: An article with this many terms gets half of the shift. Only stored `stream` stages set it.
    half_terms: int = 0

    def adjust(self, batch: ArticleBatch, logits: Scores) -> Scores:
        return logits + self._shifts(batch)

    def scores(self, batch: ArticleBatch) -> Scores:
        return sigmoid(self._shifts(batch))

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        return self._weights.strongest(batch.with_terms(self.vocabulary), row, column)

    def without(self, stems: Keys) -> "ShiftStage":
        """With no weight on the terms that hold one of these stems."""
        first, second = np.divmod(self.vocabulary.keys, np.uint64(2**32))
        kept = ~(np.isin(first, stems) | np.isin(second, stems))
        return self if kept.all() else replace(self, weights=csr_array(self.weights.multiply(kept[:, None])))

    def _shifts(self, batch: ArticleBatch) -> Scores:
        def compute() -> Scores:
            own = batch.with_terms(self.vocabulary)
            squares = np.array([len(vector.columns) ** 2 for vector in own.vectors], float)[:, None]
            shifts = self._weights.products(own) + self.intercepts
            return np.asarray(shifts * squares / np.maximum(squares + self.half_terms**2, 1))

        return batch.once(self, compute)

    @cached_property
    def _weights(self) -> TermWeights:
        return TermWeights(self.weights)
