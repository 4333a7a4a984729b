"""Expectation maximisation on label combinations, Read's LC-EM."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from classifier.multilabel.base import Decision, Features, Matrix, MultiLabelClassifier
from classifier.multilabel.combination import likeliest_set
from classifier.multilabel.decisions import distinct_sets, overlaps
from classifier.multilabel.learners import Learner, class_probabilities, fit_learner

# A set must overlap a row's own labels well before the learner's opinion counts.
_OVERLAP_POWER = 6
_SMOOTHING = 0.01


class CombinationEM(MultiLabelClassifier):
    """The classes are the sets of at least `min_rows` rows. Every other row's class is hidden.

    Each round gives a hidden row its likeliest class (E), then fits to all rows (M). A row with a rare set
    can only join a class that overlaps that set; an unlabelled row can join any. Assignments are hard, so
    that the learner need not take weights.
    """

    def __init__(self, learner: Learner | None = None, min_rows: int = 2, rounds: int = 2) -> None:
        self.learner = learner
        self.min_rows = min_rows
        self.rounds = rounds

    def fit(self, X: Features, y: ArrayLike, unlabelled: Features | None = None) -> Self:
        x, flags = self._examples(X, y)
        sets, set_of, counts = distinct_sets(flags)
        common = counts >= min(self.min_rows, counts.max())
        self.sets_ = sets[common]
        seen = common[set_of]
        classes = (np.cumsum(common) - 1)[set_of[seen]]
        self.model_ = fit_learner(self.learner, x[seen], classes)

        fits = overlaps(flags[~seen], self.sets_) ** _OVERLAP_POWER
        placeable = np.flatnonzero(fits.any(axis=1))
        hidden, fits = x[~seen][placeable], fits[placeable]
        if unlabelled is not None:
            extra = self._features(unlabelled)
            hidden = sparse.csr_matrix(sparse.vstack([hidden, extra]))
            fits = np.vstack([fits, np.ones((extra.shape[0], len(self.sets_)), np.float32)])
        everything = sparse.csr_matrix(sparse.vstack([x[seen], hidden]))
        guesses = np.empty(0, np.intp)
        for _ in range(self.rounds if len(fits) else 0):
            beliefs = class_probabilities(self.model_, hidden, len(self.sets_)) + _SMOOTHING
            before, guesses = guesses, (beliefs * fits).argmax(axis=1)
            if np.array_equal(before, guesses):
                break
            self.model_ = fit_learner(self.learner, everything, np.concatenate([classes, guesses]))
        return self

    def _decide(self, x: Matrix) -> Decision:
        return likeliest_set(self.model_, self.sets_, x)
