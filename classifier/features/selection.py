"""Feature selection (thesis 6.2). The two score functions suit scikit-learn's `SelectKBest`."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr, ndtri
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import validate_data

Numbers = NDArray[np.float64]
Counts = NDArray[Any]

_SMALLEST_RATE = 0.0005


def separation(hits: Counts, false_alarms: Counts, positives: int, negatives: int) -> Numbers:
    """Eq. 8, from how many positive and negative documents have each term."""
    return np.abs(_quantiles(hits, positives) - _quantiles(false_alarms, negatives))


def bi_normal_separation(x: Any, y: ArrayLike) -> Numbers:
    return separation(*_contingency(x, y))


def information_gain(x: Any, y: ArrayLike) -> Numbers:
    """Eq. 7, in bits, for the presence of each term and one binary label."""
    hits, false_alarms, positives, negatives = _contingency(x, y)
    total = positives + negatives
    present = hits + false_alarms
    remaining = present * _entropy(hits, present) + (total - present) * _entropy(
        positives - hits, total - present
    )
    return np.asarray(_entropy(np.array(positives), np.array(total)) - remaining / total)


def label_entropy(x: Any, y: ArrayLike) -> Numbers:
    """Eq. 9: the entropy, in bits, of each term's documents over all the labels."""
    counts = sparse.csr_matrix(_presence(x).T @ sparse.csr_matrix(np.asarray(y, dtype=np.float64)))
    terms = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    shares = counts.data / np.bincount(terms, counts.data)[terms]
    return np.asarray(np.bincount(terms, entr(shares), minlength=counts.shape[0]) / np.log(2))


class EntropyFilter(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Drops the terms that are spread evenly over the labels (thesis 6.2.3). `y` is an indicator matrix.

    `threshold` is in bits: one number, or one for each term, so that bigrams can have a lower one.
    """

    def __init__(self, threshold: ArrayLike = 5.0) -> None:
        self.threshold = threshold

    def fit(self, x: Any, y: ArrayLike) -> Self:
        self.entropies_ = label_entropy(validate_data(self, x, accept_sparse="csr"), y)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        return self.entropies_ <= np.asarray(self.threshold)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _quantiles(counts: Counts, total: int) -> Numbers:
    # Counts repeat, so a table of them is far quicker than the inverse normal on every term.
    rates = np.arange(counts.max(initial=0) + 1) / max(total, 1)
    return np.asarray(ndtri(np.clip(rates, _SMALLEST_RATE, 1 - _SMALLEST_RATE))[counts])


def _presence(x: Any) -> sparse.csr_matrix:
    present: sparse.csr_matrix = sparse.csr_matrix(x).astype(bool, copy=True)
    present.eliminate_zeros()
    return present


def _contingency(x: Any, y: ArrayLike) -> tuple[Counts, Counts, int, int]:
    present, positive = _presence(x), np.asarray(y).astype(bool)
    hits = np.bincount(present[positive].indices, minlength=present.shape[1])
    everywhere = np.bincount(present.indices, minlength=present.shape[1])
    return hits, everywhere - hits, int(positive.sum()), int((~positive).sum())


def _entropy(part: Counts, whole: Counts) -> Numbers:
    share = part / np.maximum(whole, 1)
    return np.asarray((entr(share) + entr(1 - share)) / np.log(2))
