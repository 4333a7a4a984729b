"""Weights of terms by sectors, applied to one article at a time.

SciPy's own product spends longer checking and building its matrices than an article's terms take to add up.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from classifier.features.terms import spell_term
from classifier.stages.batch import ArticleBatch, Scores

_CELL = np.dtype([("column", np.int32), ("weight", np.float32)])
_TERMS_SHOWN = 3


class TermWeights:
    def __init__(self, weights: csr_array) -> None:
        cells = np.empty(len(weights.data), _CELL)
        cells["column"], cells["weight"] = weights.indices, weights.data
        packed, spans = cells.tobytes(), pairwise((weights.indptr.astype(np.intp) * _CELL.itemsize).tolist())
        #: Each term's cells as bytes, since nothing gathers rows of unequal length as fast as joining them.
        self._rows = np.array([packed[a:b] for a, b in spans], object)
        self._lengths = np.diff(weights.indptr).astype(np.intp)
        self._width = weights.shape[1]
        columns = weights.tocsc()
        terms, spans = columns.indices.astype(np.intp), pairwise(columns.indptr.tolist())
        self._by_sector = [(terms[a:b], columns.data[a:b]) for a, b in spans]

    def products(self, batch: ArticleBatch, damped: bool = False) -> Scores:
        """Articles by sectors: the weighted sums of their terms' `values`, or of their `damped` counts."""
        if len(batch.vocabulary.keys) != len(self._rows):
            raise ValueError("its terms do not fit their weights")
        sums = np.empty((len(batch.readings), self._width))
        for row, vector in enumerate(batch.vectors):
            cells = np.frombuffer(b"".join(self._rows.take(vector.columns).tolist()), _CELL)
            gains = (vector.damped if damped else vector.values).repeat(self._lengths.take(vector.columns))
            gains *= cells["weight"]
            sums[row] = np.bincount(cells["column"], gains, self._width)
        return sums

    def strongest(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        """The article's words that add most to a column's score."""
        vector, (terms, weights) = batch.vectors[row], self._by_sector[column]
        if not len(terms):
            return []
        places = terms.searchsorted(vector.columns)
        gains = vector.values * weights.take(places, mode="clip")
        gains *= terms.take(places, mode="clip") == vector.columns
        best = gains.argsort()[: -_TERMS_SHOWN - 1 : -1]
        keys, top = batch.vocabulary.keys.take(vector.columns.take(best)).tolist(), gains.take(best).tolist()
        shown = (key for key, gain in zip(keys, top, strict=True) if gain > max(top[0] / 4, 0))
        return [term for key in shown if (term := spell_term(batch.readings[row].words, key))]
