"""Read's binary classifiers method (BC), known elsewhere as binary relevance."""

from typing import Any

import numpy as np
from joblib import delayed
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from classifier.multilabel.base import Decision, Matrix
from classifier.multilabel.learners import (
    Learner,
    Transformation,
    class_probabilities,
    fit_learner,
    new_learner,
)
from classifier.stages.calibration import Calibration, Floats
from classifier.training.calibration import fit_calibration
from classifier.training.linear import FOLDS
from classifier.training.measures import Flags
from classifier.training.parallel import run_tasks
from classifier.training.sampling import stratified_folds

_WORTH_PROCESSES = 2e7
#: Labels' margins on their own terms are less alike than the default learner's, so each borrows less.
_OWN_WEIGHT = 10.0
_Columns = NDArray[np.intp] | None


class BinaryRelevance(Transformation):
    """One yes-or-no learner a label. It can give any set of labels, the empty one too.

    A `selector` picks each label's own terms (thesis 6.2). With `platt`, the learner's margins are calibrated
    out of fold (7.2.2), which takes three more fits.
    """

    columns_: list[_Columns] | None = None
    calibration_: Calibration | None = None

    def __init__(
        self,
        learner: Learner | None = None,
        selector: Any = None,
        platt: bool = False,
        n_jobs: int | None = 1,
    ) -> None:
        self.learner = learner
        self.selector = selector
        self.platt = platt
        self.n_jobs = n_jobs

    def _fit(self, x: Matrix, y: Flags) -> None:
        tasks = (delayed(_fit_label)(self.learner, self.selector, self.platt, x, column) for column in y.T)
        fitted = run_tasks(tasks, self.n_jobs, large=x.nnz * y.shape[1] > _WORTH_PROCESSES)
        self.columns_, self.models_, margins = map(list, zip(*fitted, strict=True))
        if self.platt:
            alone = np.arange(y.shape[1])
            self.calibration_ = fit_calibration(
                np.column_stack(margins), y, np.full(y.shape, _OWN_WEIGHT), y.sum(axis=0), alone
            )

    def _update(self, x: Matrix, y: Flags, first: bool) -> None:
        if first:
            self.models_ = [new_learner(self.learner) for _ in y.T]
        for label, column in enumerate(y.T):
            if isinstance(self.models_[label], DummyClassifier):
                self.models_[label] = new_learner(self.learner)
            self.models_[label].partial_fit(x, column.astype(int), classes=[0, 1])

    def _decide(self, x: Matrix) -> Decision:
        by_term: Any = x.tocsc() if any(own is not None for own in self.columns_ or ()) else x
        columns = self.columns_ or [None] * len(self.models_)
        parts = zip(self.models_, (x if own is None else by_term[:, own] for own in columns), strict=True)
        if self.calibration_:
            probabilities = self.calibration_.probabilities(np.column_stack([_margins(*p) for p in parts]))
        else:
            probabilities = np.column_stack([class_probabilities(*part, 2)[:, 1] for part in parts])
        return probabilities, probabilities > 0.5


def _fit_label(
    learner: Learner, selector: Any, platt: bool, x: Matrix, y: Flags
) -> tuple[_Columns, Learner, Floats]:
    """The label's columns, its fitted learner, and with `platt` each row's margin out of fold."""
    columns = None
    if selector is not None and y.any() and not y.all():
        columns = clone(selector).fit(x, y).get_support(indices=True)
        x = x[:, columns]
    target, margins, fold_of = y.astype(int), np.zeros(len(y)), stratified_folds(y[:, None], FOLDS)
    for rows in (fold_of == fold for fold in np.unique(fold_of) if platt):
        margins[rows] = _margins(fit_learner(learner, x[~rows], target[~rows]), x[rows])
    return columns, fit_learner(learner, x, target), margins


def _margins(model: Learner, x: Any) -> Floats:
    """A learner that met one class has none, and is far on that class's side."""
    if isinstance(model, DummyClassifier):
        return np.full(x.shape[0], 3.0 if model.classes_[0] else -3.0)
    return np.asarray(model.decision_function(x))
