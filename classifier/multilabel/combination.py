"""Read's label combination method (LC), and pruned sets."""

import numpy as np
from numpy.typing import NDArray

from classifier.multilabel.base import Decision, Matrix, MultiLabelClassifier
from classifier.multilabel.decisions import distinct_sets, overlaps
from classifier.multilabel.learners import (
    Learner,
    Transformation,
    class_probabilities,
    fit_learner,
    new_learner,
)
from classifier.training.measures import Flags


def likeliest_set(model: Learner, sets: Flags, x: Matrix) -> Decision:
    """A label's probability is that of all the sets that hold it."""
    probabilities = class_probabilities(model, x, len(sets))
    return probabilities @ sets, sets[probabilities.argmax(axis=1)]


class LabelCombination(Transformation):
    """Each distinct set of labels is one class, so only sets met in training are ever given.

    A learner's classes cannot grow. `partial_fit` therefore learns a new set as the nearest of the first
    batch's sets and the single labels.
    """

    def _fit(self, x: Matrix, y: Flags) -> None:
        self.sets_, classes, _ = distinct_sets(y)
        self.model_ = fit_learner(self.learner, x, classes)

    def _update(self, x: Matrix, y: Flags, first: bool) -> None:
        if first or len(self.sets_) == 1:
            self.sets_, _, _ = distinct_sets(np.vstack([y, np.eye(y.shape[1], dtype=bool)]))
            self.model_ = new_learner(self.learner)
        self.model_.partial_fit(x, overlaps(y, self.sets_).argmax(axis=1), classes=np.arange(len(self.sets_)))

    def _decide(self, x: Matrix) -> Decision:
        return likeliest_set(self.model_, self.sets_, x)


class PrunedSets(MultiLabelClassifier):
    """Label combination on the sets of at least `min_rows` rows.

    A row with a rarer set is copied for up to `subsets` of the common sets inside it, largest first.
    """

    def __init__(self, learner: Learner | None = None, min_rows: int = 3, subsets: int = 2) -> None:
        self.learner = learner
        self.min_rows = min_rows
        self.subsets = subsets

    def _fit(self, x: Matrix, y: Flags) -> None:
        sets, set_of, counts = distinct_sets(y)
        common = counts >= min(self.min_rows, counts.max())
        self.sets_ = sets[common][np.lexsort((-counts[common], -sets[common].sum(axis=1)))]
        stand_ins = [self._stand_ins(labels) for labels in sets]
        rows = np.repeat(np.arange(len(y)), [len(stand_ins[own]) for own in set_of])
        self.model_ = fit_learner(self.learner, x[rows], np.concatenate([stand_ins[own] for own in set_of]))

    def _stand_ins(self, labels: Flags) -> NDArray[np.intp]:
        inside = ~self.sets_[:, ~labels].any(axis=1)
        sizes = self.sets_.sum(axis=1)
        itself = np.flatnonzero(inside & (sizes == labels.sum()))
        return itself if len(itself) else np.flatnonzero(inside & (sizes > 0))[: self.subsets]

    def _decide(self, x: Matrix) -> Decision:
        return likeliest_set(self.model_, self.sets_, x)
