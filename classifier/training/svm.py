"""One label's linear SVM, on terms scaled by how well they separate that label."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from classifier.features.selection import separation
from classifier.stages.calibration import Floats

Rows = NDArray[np.intp]

MAX_POSITIVES = 20_000
MAX_TERMS_A_LABEL = 20_000
_SMALLEST_WEIGHT = 0.02
_BASE_SCALE = 0.1
_POSITIVE_EMPHASIS = 0.25


@dataclass(frozen=True)
class Examples:
    """The matrix that all labels share, a weight for each row, and each term's count of rows."""

    x: sparse.csr_matrix
    weights: Floats
    document_counts: NDArray[np.intp]
    document_total: int


@dataclass(frozen=True)
class Hyperplane:
    terms: Rows
    weights: Floats
    intercept: float

    def margins(self, x: sparse.csr_matrix) -> Floats:
        dense = np.zeros(x.shape[1], dtype=x.dtype)
        dense[self.terms] = self.weights
        return np.asarray(x @ dense + self.intercept)


def fit_hyperplane(
    examples: Examples,
    positives: Rows,
    negatives: Rows,
    name: sparse.csr_matrix | None,
    cost: float,
    hard_negatives: int = 8000,
) -> Hyperplane:
    """Scale by bi-normal separation, fit, and fold the scales back into the weights.

    `name` is the label's own name as one more positive example, which counts for much when there are few.
    Of many negatives, at least the `hard_negatives` most like the positives are used.
    """
    if not len(positives) or not len(negatives):
        return Hyperplane(np.empty(0, np.intp), np.empty(0), 1.0 if len(positives) else -1.0)
    own = examples.x[positives]
    scales = _scales(examples, own)
    kept = _sample(positives, MAX_POSITIVES)
    hard = max(hard_negatives, 3 * len(kept), len(negatives) // 50)
    centroid = np.bincount(own.indices, own.data, own.shape[1]) * scales**2
    rows = np.concatenate([kept, _telling_negatives(examples.x, negatives, centroid, hard)])
    weights = examples.weights[rows].astype(np.float64)
    weights[: len(kept)] *= (len(negatives) / len(positives)) ** _POSITIVE_EMPHASIS
    return _fit(examples.x[rows], len(kept), weights, scales, name, cost)


def _telling_negatives(x: sparse.csr_matrix, negatives: Rows, centroid: Floats, hard: int) -> Rows:
    """Only rows near the boundary shape an SVM: so the `hard` most like the positives, and some others."""
    if len(negatives) <= hard:
        return negatives
    order = np.argpartition(-(x @ centroid.astype(x.dtype))[negatives], hard)
    others = _sample(np.sort(negatives[order[hard:]]), hard // 2)
    return np.sort(np.concatenate([negatives[order[:hard]], others]))


def _sample(rows: Rows, limit: int) -> Rows:
    return (
        rows if len(rows) <= limit else np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))
    )


def _scales(examples: Examples, own: sparse.csr_matrix) -> Floats:
    """Each term's scale, such that the label's `own` rows have unit length on average."""
    hits, positives = np.bincount(own.indices, minlength=own.shape[1]), own.shape[0]
    others = examples.document_counts - hits
    scales = _BASE_SCALE + separation(hits, others, positives, examples.document_total - positives)
    length = np.sqrt(np.sum((own.data * scales[own.indices]) ** 2) / positives)
    return np.asarray(scales / (length or 1.0))


def _fit(
    x: sparse.csr_matrix,
    positives: int,
    weights: Floats,
    scales: Floats,
    name: sparse.csr_matrix | None,
    cost: float,
) -> Hyperplane:
    y = np.arange(x.shape[0]) < positives
    x = sparse.csr_matrix((x.data * scales[x.indices], x.indices, x.indptr), shape=x.shape)
    if name is not None and name.nnz:
        x = sparse.vstack([x, name / np.linalg.norm(name.data)], format="csr")
        y, weights = np.append(y, True), np.append(weights, weights[:positives].mean())
    svm = LinearSVC(C=cost, dual=True, tol=0.1, intercept_scaling=0.5, max_iter=100, random_state=0)
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(x, y, sample_weight=weights)
    folded = svm.coef_[0] * scales
    terms = np.flatnonzero(np.abs(folded) > _SMALLEST_WEIGHT)
    if len(terms) > MAX_TERMS_A_LABEL:
        terms = np.sort(terms[np.argpartition(-np.abs(folded[terms]), MAX_TERMS_A_LABEL)[:MAX_TERMS_A_LABEL]])
    return Hyperplane(terms, folded[terms].astype(np.float32), float(svm.intercept_[0]))
