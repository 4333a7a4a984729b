"""The SVM stage: one hyperplane a sector, with Platt-scaled margins (thesis 7.2.2)."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from classifier.features.terms import spell_term
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.calibration import Calibration
from classifier.stages.interface import Stage

_TERMS_SHOWN = 3


class LinearStage(Stage, frozen=True, tag="linear"):
    #: Terms by sectors.
    weights: csr_array
    intercepts: NDArray[np.float32]
    calibration: Calibration

    def margins(self, batch: ArticleBatch) -> Scores:
        products = batch.once(self, lambda: (batch.vectors @ self.weights).toarray())
        return np.asarray(products + self.intercepts, float)

    def scores(self, batch: ArticleBatch) -> Scores:
        return np.asarray(self.calibration.probabilities(self.margins(batch)), float)

    def signals(self, batch: ArticleBatch) -> dict[str, Scores]:
        return {"margin": self.margins(batch)}

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        return strongest_terms(batch, row, self._by_sector, column)

    @cached_property
    def _by_sector(self) -> csc_array:
        return self.weights.tocsc()


def strongest_terms(batch: ArticleBatch, row: int, weights: csc_array, column: int) -> list[str]:
    """The article's words that add most to a column's score."""
    vectors = batch.vectors
    own, its = slice(*vectors.indptr[row : row + 2]), slice(*weights.indptr[column : column + 2])
    terms, weighted = vectors.indices[own], weights.indices[its]
    if not len(terms) or not len(weighted):
        return []
    places = weighted.searchsorted(terms)
    gains = vectors.data[own] * weights.data[its].take(places, mode="clip")
    gains *= weighted.take(places, mode="clip") == terms
    best = gains.argsort()[: -_TERMS_SHOWN - 1 : -1]
    keys = batch.vocabulary.keys[terms[best[gains[best] > max(gains[best[0]] / 4, 0)]]]
    return [term for key in keys.tolist() if (term := spell_term(batch.readings[row].words, key))]
