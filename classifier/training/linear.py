"""The default learner: a weighted linear SVM for each label, calibrated on held-out margins."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import delayed
from numpy.typing import NDArray
from scipy import sparse

from classifier.stages.calibration import Calibration, Floats
from classifier.svm import Examples, Hyperplane, Pool, weight_matrix
from classifier.training.calibration import fit_calibration
from classifier.training.measures import Flags
from classifier.training.parallel import Progress, no_progress, run_tasks
from classifier.training.sampling import Rows, stratified_folds
from classifier.training.thresholds import smooth_thresholds

FOLDS = 3
HARD_NEGATIVES = 700
ENOUGH_HELD_OUT = 20_000
_LEAST_SEPARATION = 0.5
_HIGH_NEGATIVES = 300
_LABELS_A_TASK = 8
# Below this many stored values times labels, starting processes takes longer than the work.
_WORTH_PROCESSES = 5e7


@dataclass(frozen=True)
class LinearFit:
    """`weights` is terms by labels. `held_out` has the out-of-fold probabilities of `held_out_rows`."""

    weights: sparse.csr_matrix
    intercepts: Floats
    calibration: Calibration
    thresholds: Floats
    held_out: Floats
    held_out_rows: Rows

    def probabilities(self, x: sparse.csr_matrix) -> Floats:
        return self.calibration.probabilities((x @ self.weights).toarray() + self.intercepts)


def fit_linear(
    x: sparse.csr_matrix,
    y: Flags,
    known: Flags | None = None,
    sample_weight: Floats | None = None,
    *,
    names: sparse.csr_matrix | None = None,
    levels: NDArray[np.integer[Any]] | None = None,
    cost: float = 1.0,
    n_jobs: int | None = 1,
    progress: Progress = no_progress,
) -> LinearFit:
    """Fit to the rows of `x`, which should have about unit length.

    `known` marks the cells of `y` to learn from. `names` has each label's name as a row of terms. Labels
    with the same value in `levels` are rivals; give each its own value for plain Platt scaling.
    """
    x = sparse.csr_matrix(x, dtype=np.float32)
    y = np.asarray(y, dtype=bool)
    known = np.ones_like(y) if known is None else known
    weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
    known = known & (weights > 0)[:, None]
    y = y & known
    labels = y.shape[1]
    fold_of = stratified_folds(y, FOLDS)
    # A large corpus calibrates as well on one fold as on all.
    used_folds = min(FOLDS, math.ceil(ENOUGH_HELD_OUT * FOLDS / len(y)))
    held_out = np.flatnonzero(fold_of < used_folds)

    batches = [slice(start, start + _LABELS_A_TASK) for start in range(0, labels, _LABELS_A_TASK)]
    job = _Job(weights, fold_of, np.bincount(x.indices, minlength=x.shape[1]), used_folds, cost)
    tasks = (delayed(job.run)(x, y[:, b], known[:, b], None if names is None else names[b]) for b in batches)
    results: list[tuple[Hyperplane, Floats]] = []
    for batch in run_tasks(tasks, n_jobs, large=x.nnz * labels > _WORTH_PROCESSES):
        results += batch
        progress("Fitting labels", len(results), labels)

    planes = [plane for plane, _ in results]
    margins = np.column_stack([column for _, column in results])
    # A label's only example cannot be found by the fold that holds it out.
    usable = known[held_out] & ~(y[held_out] & (y.sum(axis=0) == 1))
    levels = np.zeros(labels, dtype=np.int32) if levels is None else levels
    cell_weights = usable * (weights / weights.mean())[held_out, None].astype(np.float32)
    calibration = fit_calibration(margins, y[held_out], cell_weights, y.sum(axis=0), levels, _HIGH_NEGATIVES)
    probabilities = np.vstack([calibration.probabilities(part) for part in np.array_split(margins, 16)])
    thresholds = smooth_thresholds(probabilities * usable, y[held_out] & usable)
    intercepts = np.array([plane.intercept for plane in planes], dtype=np.float32)
    return LinearFit(
        weight_matrix(planes, x.shape[1]), intercepts, calibration, thresholds, probabilities, held_out
    )


@dataclass(frozen=True)
class _Job:
    """The matrix is an argument and no field, so that joblib sends it to each worker once."""

    weights: Floats
    fold_of: Rows
    document_counts: NDArray[np.intp]
    used_folds: int
    cost: float

    def run(
        self, x: sparse.csr_matrix, y: Flags, known: Flags, names: sparse.csr_matrix | None
    ) -> list[tuple[Hyperplane, Floats]]:
        """Each label's hyperplane, and its margins on the held-out rows."""
        examples = Examples(x, self.weights, self.document_counts, len(y))
        folds = [self.fold_of == fold for fold in range(self.used_folds)]
        trainings = [*map(examples.without, folds), examples]
        by_label = []
        for label, own in enumerate(y.T):
            positives, negatives = np.flatnonzero(own), np.flatnonzero(known[:, label] & ~own)
            name = None if names is None else names[label]
            pool = Pool(examples, positives, negatives, name, HARD_NEGATIVES, _LEAST_SEPARATION)
            by_label.append([pool.fit(training, self.cost) for training in trainings])
        *by_fold, final = zip(*by_label, strict=True)
        margins = np.zeros(y.shape, dtype=np.float32)
        for rows, planes in zip(folds, by_fold, strict=True):
            intercepts = [plane.intercept for plane in planes]
            margins[rows] = x[rows] @ weight_matrix(planes, x.shape[1]).toarray() + intercepts
        return list(zip(final, margins[self.fold_of < self.used_folds].T, strict=True))
