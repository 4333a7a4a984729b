"""One label's linear SVM, on terms scaled by how well they separate that label."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.features.selection import separation
from classifier.stages.calibration import Floats

_Numbers = NDArray[np.intp]

MAX_POSITIVES = 20_000
MAX_TERMS_A_LABEL = 20_000
_SMALLEST_WEIGHT = 0.02
_BASE_SCALE = 0.1
_POSITIVE_EMPHASIS = 0.25


def new_svm(cost: float = 1.0) -> Any:
    """The set-up of every SVM in the project. A rough solution classifies as well as an exact one."""
    from sklearn.svm import LinearSVC  # It takes a second, and most rebuilds fit no SVM.

    return LinearSVC(C=cost, dual=True, tol=0.1, intercept_scaling=0.5, max_iter=100, random_state=0)


@dataclass(frozen=True)
class Examples:
    """The matrix that all labels share, a weight for each row, and each term's count of rows."""

    x: sparse.csr_matrix
    weights: Floats
    document_counts: NDArray[np.intp]
    document_total: int

    def without(self, rows: NDArray[np.bool_]) -> "Examples":
        """The rows keep their numbers, but weigh nothing and are not counted."""
        counts = self.document_counts - np.bincount(self.x[rows].indices, minlength=self.x.shape[1])
        return Examples(self.x, self.weights * ~rows, counts, self.document_total - int(rows.sum()))


@dataclass(frozen=True)
class Hyperplane:
    terms: _Numbers
    weights: Floats
    intercept: float


def weight_matrix(planes: Sequence[Hyperplane], terms: int) -> sparse.csr_matrix:
    starts = np.cumsum([0, *(len(plane.terms) for plane in planes)])
    values = np.concatenate([plane.weights for plane in planes]).astype(np.float32)
    rows = np.concatenate([plane.terms for plane in planes])
    return sparse.csc_matrix((values, rows, starts), shape=(terms, len(planes))).tocsr()


def fit_hyperplane(examples: Examples, positives: _Numbers, negatives: _Numbers, cost: float) -> Hyperplane:
    return Pool(examples, positives, negatives).fit(examples, cost)


class Pool:
    """The rows and terms that shape one label's SVM, cut out once for all the folds.

    A fold therefore trains on negatives that resemble its held-out positives, which errs on the harsh side.

    `name` is the label's own name as one more positive example, which counts for much when there are few.
    Of many negatives, at least the `hard_negatives` most like the positives are used. A term that no
    positive has is left out if it separates the label by less than `least_separation`.
    """

    def __init__(
        self,
        examples: Examples,
        positives: _Numbers,
        negatives: _Numbers,
        name: sparse.csr_matrix | None = None,
        hard_negatives: int = 8000,
        least_separation: float = 0.0,
    ) -> None:
        hard = max(hard_negatives, 3 * min(len(positives), MAX_POSITIVES), len(negatives) // 50)
        own = examples.x[positives]
        separations = _separations(own, examples.document_counts, examples.document_total)
        centroid = np.bincount(own.indices, own.data, own.shape[1]) * _scales(own, separations) ** 2
        self._negatives = negatives
        self._rows = np.concatenate([positives, _telling_negatives(examples.x, negatives, centroid, hard)])
        self._is_positive = np.arange(len(self._rows)) < len(positives)
        x = examples.x[self._rows]
        wanted = (separations >= least_separation) & (examples.document_counts > 0)
        wanted[own.indices] = True
        if name is not None and name.nnz:
            wanted[name.indices] = True
            x = sparse.vstack([x, name / np.linalg.norm(name.data)], format="csr")
        self._name_rows = np.arange(len(self._rows), x.shape[0])
        # The solver needs a column, even if the rows are all empty.
        self._terms = np.flatnonzero(wanted) if wanted.any() else np.zeros(1, np.intp)
        self._x = x[:, self._terms].astype(np.float64)

    def fit(self, examples: Examples, cost: float) -> Hyperplane:
        """Scale by bi-normal separation, fit, and fold the scales back into the weights.

        `examples` are the pool's own, or those `without` a fold.
        """
        weights = examples.weights[self._rows].astype(np.float64)
        positives = np.flatnonzero(self._is_positive & (weights > 0))
        negatives = np.flatnonzero(~self._is_positive & (weights > 0))
        if not len(positives) or not len(negatives):
            return Hyperplane(np.empty(0, np.intp), np.empty(0), 1.0 if len(positives) else -1.0)
        own = self._x[positives]
        scales = _scales(
            own, _separations(own, examples.document_counts[self._terms], examples.document_total)
        )
        rarity = np.count_nonzero(examples.weights[self._negatives]) / len(positives)
        positives = _sample(positives, MAX_POSITIVES)
        weights[positives] *= rarity**_POSITIVE_EMPHASIS
        weights = np.append(weights, weights[positives].mean())
        rows = np.concatenate([positives, negatives, self._name_rows])
        x = self._x[rows]
        # The name stays unscaled, or it would count least where the examples do not use it.
        articles = slice(x.indptr[len(positives) + len(negatives)])
        x.data[articles] *= scales[x.indices[articles]]
        folded, intercept = _solve(x, np.append(self._is_positive, True)[rows], weights[rows], cost)
        folded *= scales
        kept = _heaviest(folded)
        return Hyperplane(self._terms[kept], folded[kept].astype(np.float32), intercept)


def _telling_negatives(x: sparse.csr_matrix, negatives: _Numbers, centroid: Floats, hard: int) -> _Numbers:
    """Only rows near the boundary shape an SVM: so the `hard` most like the positives, and some others."""
    if len(negatives) <= hard:
        return negatives
    order = np.argpartition(-(x @ centroid.astype(x.dtype))[negatives], hard)
    others = _sample(np.sort(negatives[order[hard:]]), hard // 2)
    return np.sort(np.concatenate([negatives[order[:hard]], others]))


def _sample(rows: _Numbers, limit: int) -> _Numbers:
    return (
        rows if len(rows) <= limit else np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))
    )


def _separations(own: sparse.csr_matrix, document_counts: NDArray[np.intp], document_total: int) -> Floats:
    hits, positives = np.bincount(own.indices, minlength=own.shape[1]), own.shape[0]
    return separation(hits, document_counts - hits, positives, document_total - positives)


def _scales(own: sparse.csr_matrix, separations: Floats) -> Floats:
    """Each term's scale, such that the label's `own` rows have unit length on average."""
    scales = _BASE_SCALE + separations
    length = np.sqrt(np.sum((own.data * scales[own.indices]) ** 2) / max(own.shape[0], 1))
    return np.asarray(scales / (length or 1.0))


def _solve(x: sparse.csr_matrix, y: NDArray[np.bool_], weights: Floats, cost: float) -> tuple[Floats, float]:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    svm = new_svm(cost)
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(x, y, sample_weight=weights)
    return svm.coef_[0], float(svm.intercept_[0])


def _heaviest(weights: Floats) -> _Numbers:
    terms = np.flatnonzero(np.abs(weights) > _SMALLEST_WEIGHT)
    if len(terms) <= MAX_TERMS_A_LABEL:
        return terms
    return np.sort(terms[np.argpartition(-np.abs(weights[terms]), MAX_TERMS_A_LABEL)[:MAX_TERMS_A_LABEL]])
