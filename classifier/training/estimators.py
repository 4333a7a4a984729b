"""The thesis's statistical classifiers (section 7.2) and the default learner, as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from joblib import delayed
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from classifier.stages.calibration import Floats
from classifier.training.linear import fit_linear
from classifier.training.parallel import run_tasks

_WORTH_PROCESSES = 2e7


class PlattSVM(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear SVM with a sigmoid fitted to cross-validated margins, or to its own when a class is tiny."""

    def __init__(self, C: float = 1.0, class_weight: str | None = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, x: Any, y: ArrayLike) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        everything = np.arange(counts.sum())
        folds = 3 if counts.min() >= 3 else [(everything, everything)]
        svm = LinearSVC(C=self.C, class_weight=self.class_weight, tol=0.01, random_state=0)
        self.calibrated_ = CalibratedClassifierCV(svm, cv=folds, ensemble=False).fit(x, y)
        self.calibrated_.cv = None
        return self

    def predict_proba(self, x: Any) -> Floats:
        return np.asarray(self.calibrated_.predict_proba(x))

    def predict(self, x: Any) -> NDArray[Any]:
        return np.asarray(self.calibrated_.predict(x))


class PerLabel(BaseEstimator):  # type: ignore[misc]
    """Binary relevance in which `selector` picks each label's own terms for its copy of `learner`."""

    def __init__(self, learner: Any, selector: Any = None, n_jobs: int | None = 1) -> None:
        self.learner = learner
        self.selector = selector
        self.n_jobs = n_jobs

    def fit(self, x: Any, y: ArrayLike) -> Self:
        x, truth = sparse.csr_matrix(x), np.asarray(y, dtype=bool)
        tasks = (delayed(_fit_label)(self.learner, self.selector, x, column) for column in truth.T)
        fitted = list(run_tasks(tasks, self.n_jobs, large=x.nnz * truth.shape[1] > _WORTH_PROCESSES))
        self.columns_ = [columns for columns, _ in fitted]
        self.learners_ = [learner for _, learner in fitted]
        return self

    def predict_proba(self, x: Any) -> Floats:
        by_term = sparse.csc_matrix(x)
        scores = np.zeros((by_term.shape[0], len(self.learners_)))
        for label, (columns, learner) in enumerate(zip(self.columns_, self.learners_, strict=True)):
            own = by_term if columns is None else by_term[:, columns]
            scores[:, label] = learner if isinstance(learner, float) else learner.predict_proba(own)[:, 1]
        return scores

    def predict(self, x: Any) -> NDArray[np.bool_]:
        return self.predict_proba(x) >= 0.5


class WeightedSVM(BaseEstimator):  # type: ignore[misc]
    """The default learner on a ready matrix, whose rows it brings to unit length."""

    def __init__(self, C: float = 1.0, n_jobs: int | None = 1) -> None:
        self.C = C
        self.n_jobs = n_jobs

    def fit(self, x: Any, y: ArrayLike) -> Self:
        self.fit_ = fit_linear(_unit_rows(x), np.asarray(y, dtype=bool), cost=self.C, n_jobs=self.n_jobs)
        return self

    def predict_proba(self, x: Any) -> Floats:
        return self.fit_.probabilities(_unit_rows(x))

    def predict(self, x: Any) -> NDArray[np.bool_]:
        return self.predict_proba(x) >= self.fit_.thresholds


def _unit_rows(x: Any) -> sparse.csr_matrix:
    return sparse.csr_matrix(normalize(x))


def _fit_label(learner: Any, selector: Any, x: sparse.csr_matrix, y: NDArray[np.bool_]) -> tuple[Any, Any]:
    """The label's columns and its learner, which is a constant if every row agrees."""
    if y.all() or not y.any():
        return None, float(y.any())
    if selector is None:
        return None, clone(learner).fit(x, y)
    columns = clone(selector).fit(x, y).get_support(indices=True)
    return columns, clone(learner).fit(x[:, columns], y)
