"""The stage that rebuilds fit to labels: a correction to the model so far."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from classifier.features.terms import Keys, Vocabulary
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage
from classifier.stages.linear import strongest_terms
from classifier.stages.odds import sigmoid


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
        return strongest_terms(batch.with_terms(self.vocabulary), row, self._by_sector, column)

    def without(self, stems: Keys) -> "ShiftStage":
        """With no weight on the terms that hold one of these stems."""
        first, second = np.divmod(self.vocabulary.keys, np.uint64(2**32))
        kept = ~(np.isin(first, stems) | np.isin(second, stems))
        return self if kept.all() else replace(self, weights=csr_array(self.weights.multiply(kept[:, None])))

    def _shifts(self, batch: ArticleBatch) -> Scores:
        def compute() -> Scores:
            vectors = batch.with_terms(self.vocabulary).vectors
            squares = np.diff(vectors.indptr).astype(float)[:, None] ** 2
            shifts: Scores = (vectors @ self.weights).toarray() + self.intercepts
            return np.asarray(shifts * squares / np.maximum(squares + self.half_terms**2, 1))

        return batch.once(self, compute)

    @cached_property
    def _by_sector(self) -> csc_array:
        return self.weights.tocsc()
