"""Weights of terms by sectors, applied to one article at a time.

SciPy's own product spends longer checking and building its matrices than an article's terms take to add up.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.features.terms import TermVector, spell_term
from classifier.stages.batch import ArticleBatch, Scores

_CELL = np.dtype([("column", np.int32), ("weight", np.float32)])
_TERMS_SHOWN = 3


class TermWeights:
    def __init__(self, weights: csr_array) -> None:
        cells = np.empty(len(weights.data), _CELL)
        cells["column"], cells["weight"] = weights.indices, weights.data
        #: Each term's cells as bytes, since nothing gathers rows of unequal length as fast as joining them.
        self._rows = np.array([cells[a:b].tobytes() for a, b in pairwise(weights.indptr.tolist())], object)
        self._lengths = np.diff(weights.indptr).astype(np.intp)
        self._width = weights.shape[1]

    def products(self, batch: ArticleBatch, damped: bool = False) -> Scores:
        """Articles by sectors: the weighted sums of their terms' `values`, or of their `damped` counts."""
        if len(batch.vocabulary.keys) != len(self._rows):
            raise ValueError("its terms do not fit their weights")
        sums = np.empty((len(batch.readings), self._width))
        for row, vector in enumerate(batch.vectors):
            cells, values = self._cells(vector), vector.damped if damped else vector.values
            gains = cells["weight"] * values.repeat(self._lengths.take(vector.columns))
            sums[row] = np.bincount(cells["column"], gains, self._width)
        return sums

    def strongest(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        """The article's words that add most to a column's score."""
        vector = batch.vectors[row]
        cells = self._cells(vector)
        hits = (cells["column"] == column).nonzero()[0]
        terms = self._lengths.take(vector.columns).cumsum().searchsorted(hits, "right")
        gains = vector.values.take(terms) * cells["weight"][hits]
        keys = batch.vocabulary.keys.take(vector.columns.take(terms))
        best = sorted(zip(gains.tolist(), keys.tolist(), strict=True), reverse=True)[:_TERMS_SHOWN]
        words = batch.readings[row].words
        spelt = [spell_term(words, key) for gain, key in best if gain > max(best[0][0] / 4, 0)]
        return [term for term in spelt if term]

    def _cells(self, vector: TermVector) -> NDArray[Any]:
        return np.frombuffer(b"".join(self._rows.take(vector.columns).tolist()), _CELL)
