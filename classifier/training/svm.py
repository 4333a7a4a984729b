"""One label's linear SVM, on terms scaled by how well they separate that label."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from classifier.features.selection import separation
from classifier.stages.calibration import Floats

Rows = NDArray[np.intp]

MAX_POSITIVES = 20_000
MAX_NEGATIVES = 8_000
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
    examples: Examples, positives: Rows, negatives: Rows, name: sparse.csr_matrix | None, cost: float
) -> Hyperplane:
    """Scale by bi-normal separation, fit, and fold the scales back into the weights.

    `name` is the label's own name as one more positive example, which counts for much when there are few.
    Only negatives near the boundary shape an SVM, so on a large corpus a first fit to a sample finds those,
    and a second learns from them.
    """
    if not len(positives) or not len(negatives):
        return Hyperplane(np.empty(0, np.intp), np.empty(0), 1.0 if len(positives) else -1.0)
    random = np.random.default_rng(0)
    scales = _scales(examples, positives)
    emphasis = (len(negatives) / len(positives)) ** _POSITIVE_EMPHASIS

    def sample(rows: Rows, limit: int, factor: float = 1.0) -> tuple[Rows, Floats]:
        chosen = rows if len(rows) <= limit else np.sort(random.choice(rows, limit, replace=False))
        return chosen, examples.weights[chosen] * (factor * len(rows) / max(len(chosen), 1))

    def fit(*parts: tuple[Rows, Floats]) -> Hyperplane:
        rows, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
        return _fit(examples.x[rows], len(parts[0][0]), weights, scales, name, cost)

    own = sample(positives, MAX_POSITIVES, emphasis)
    if len(negatives) <= MAX_NEGATIVES:
        return fit(own, sample(negatives, MAX_NEGATIVES))
    sampled, _ = sample(negatives, MAX_NEGATIVES // 4)
    rough = fit(own, (sampled, examples.weights[sampled]))
    margins = rough.margins(examples.x)[negatives]
    limit = min(len(negatives) - 1, max(MAX_NEGATIVES // 2, 3 * len(own[0])))
    order = np.argpartition(-margins, limit)
    hard, easy = np.sort(negatives[order[:limit]]), np.sort(negatives[order[limit:]])
    others, _ = sample(easy, MAX_NEGATIVES // 4)
    return fit(own, sample(hard, limit), (others, examples.weights[others]))


def _scales(examples: Examples, positives: Rows) -> Floats:
    """Each term's scale, such that the positive rows have unit length on average."""
    own = examples.x[positives]
    hits = np.bincount(own.indices, minlength=own.shape[1])
    others = examples.document_counts - hits
    scales = _BASE_SCALE + separation(hits, others, len(positives), examples.document_total - len(positives))
    length = np.sqrt(np.sum((own.data * scales[own.indices]) ** 2) / len(positives))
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
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(x, y, sample_weight=weights)
    folded = svm.coef_[0] * scales
    terms = np.flatnonzero(np.abs(folded) > _SMALLEST_WEIGHT)
    if len(terms) > MAX_TERMS_A_LABEL:
        terms = np.sort(terms[np.argpartition(-np.abs(folded[terms]), MAX_TERMS_A_LABEL)[:MAX_TERMS_A_LABEL]])
    return Hyperplane(terms, folded[terms].astype(np.float32), float(svm.intercept_[0]))
