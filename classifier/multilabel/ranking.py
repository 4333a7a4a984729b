"""Read's ranking threshold method (RT)."""

import numpy as np
from numpy.typing import NDArray

from classifier.multilabel.base import Decision, Matrix
from classifier.multilabel.learners import (
    Learner,
    Transformation,
    class_probabilities,
    fit_learner,
    new_learner,
)
from classifier.stages.calibration import Floats
from classifier.training.measures import Flags
from classifier.training.sampling import stratified_folds
from classifier.training.thresholds import global_threshold

_UNTUNED = 0.5
_FOLDS = 4


class RankingThreshold(Transformation):
    """One learner, shown each row once for each of its labels. "No label" is a class too.

    A label is given if its probability is at least `threshold` times the best. By default that share is the
    one with the best Jaccard on a held-out quarter; on-line, on each batch before it is learned.
    """

    def __init__(self, learner: Learner | None = None, threshold: float | None = None) -> None:
        self.learner = learner
        self.threshold = threshold

    def _fit(self, x: Matrix, y: Flags) -> None:
        self.threshold_, self.tuned_on_ = self.threshold or _UNTUNED, 0
        held_out = stratified_folds(y, _FOLDS) == 0
        if self.threshold is None and held_out.any() and not held_out.all():
            self.model_ = fit_learner(self.learner, *_copies(x[~held_out], y[~held_out]))
            self._tune(x[held_out], y[held_out])
        self.model_ = fit_learner(self.learner, *_copies(x, y))

    def _update(self, x: Matrix, y: Flags, first: bool) -> None:
        if first:
            self.threshold_, self.tuned_on_ = self.threshold or _UNTUNED, 0
        elif self.threshold is None:
            self._tune(x, y)
        if first or not hasattr(self.model_, "partial_fit"):
            self.model_ = new_learner(self.learner)
        x, target = _copies(x, y)
        classes = getattr(self.model_, "classes_", np.arange(y.shape[1] + 1))
        if not np.isin(target, classes).all():
            raise ValueError(
                "`fit` met no row like one of these; start with `partial_fit` to allow for any label"
            )
        self.model_.partial_fit(x, target, classes=classes)

    def _tune(self, x: Matrix, y: Flags) -> None:
        best = min(1.0, global_threshold(self._scores(x)[1], y, "jaccard"))
        self.tuned_on_ += len(y)
        self.threshold_ += (best - self.threshold_) * len(y) / self.tuned_on_

    def _scores(self, x: Matrix) -> tuple[Floats, Floats]:
        """The probabilities, and each as a share of the row's best."""
        ranked = class_probabilities(self.model_, x, len(self.classes_) + 1)
        has_labels = ranked.argmax(axis=1)[:, None] < len(self.classes_)
        return ranked[:, :-1], has_labels * ranked[:, :-1] / ranked.max(axis=1, keepdims=True)

    def _decide(self, x: Matrix) -> Decision:
        probabilities, relative = self._scores(x)
        return probabilities, relative >= self.threshold_


def _copies(x: Matrix, y: Flags) -> tuple[Matrix, NDArray[np.intp]]:
    rows, classes = np.nonzero(np.column_stack([y, ~y.any(axis=1)]))
    return x[rows], classes
