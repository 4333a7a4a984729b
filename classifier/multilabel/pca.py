"""Classifying on principal components (thesis 9)."""

from typing import Self

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA

from classifier.multilabel.base import Decision, Matrix, MultiLabelClassifier, with_best
from classifier.multilabel.binary import BinaryRelevance
from classifier.multilabel.label_tree import label_linkage, label_vectors
from classifier.multilabel.learners import Learner, class_probabilities, fit_learner
from classifier.stages.calibration import Floats
from classifier.training.measures import Flags

_FLAT_TERMS = 20_000
_NODE_TERMS = 2_000


class Projection:
    """The first principal components of the commonest terms, scaled so that rows have about unit length."""

    def fit(self, x: Matrix, components: int, terms: int = _FLAT_TERMS) -> Self:
        rows_with = np.bincount(x.indices, minlength=x.shape[1])
        self.columns = np.sort(np.argsort(-rows_with, kind="stable")[: min(terms, (rows_with > 0).sum())])
        x = x[:, self.columns]
        self.centre = np.asarray(x.mean(axis=0)).ravel()
        self.axes = np.zeros((x.shape[1], components), dtype=np.float32)
        if x.shape[1] and (x.max(axis=0) - x.min(axis=0)).sum() > 0:
            small = min(x.shape) <= 4 * components
            pca = PCA(min(components, *x.shape), svd_solver="full" if small else "arpack", random_state=0)
            pca.fit(x.toarray() if small else x)
            self.axes[:, : pca.n_components_] = pca.components_.T / np.sqrt(pca.explained_variance_.sum())
        return self

    def transform(self, x: Matrix) -> Floats:
        return np.asarray(x[:, self.columns] @ self.axes - self.centre @ self.axes)


class PcaFeatures(MultiLabelClassifier):
    """`base` on principal components in place of terms."""

    def __init__(self, base: MultiLabelClassifier | None = None, components: int = 50) -> None:
        self.base = base
        self.components = components

    def _fit(self, x: Matrix, y: Flags) -> None:
        self.projection_ = Projection().fit(x, self.components)
        base = BinaryRelevance() if self.base is None else clone(self.base)
        self.base_ = base.fit(self.projection_.transform(x), y)

    def _decide(self, x: Matrix) -> Decision:
        decision: Decision = self.base_.decide(self.projection_.transform(x))
        return decision


class PcaTree(MultiLabelClassifier):
    """The labels' dendrogram as a binary tree, with a projection and a learner at each fork.

    A row takes one branch if the learner is at least `threshold` sure of it, and otherwise both. Rows with
    labels on both sides are left out of that fork's training. The thesis's tree always reaches a label; if
    some training rows have none, a first fork learns to stop those.
    """

    def __init__(self, learner: Learner | None = None, components: int = 50, threshold: float = 0.75) -> None:
        self.learner = learner
        self.components = components
        self.threshold = threshold

    def _fit(self, x: Matrix, y: Flags) -> None:
        self.leaves_ = np.flatnonzero(y.any(axis=0))
        labelled = np.asarray(y.any(axis=1))
        self.gate_ = self._fork(x, ~labelled, labelled)
        self.children_ = np.empty((0, 2), dtype=np.intp)
        if len(self.leaves_) > 1:
            self.children_ = label_linkage(label_vectors(x, y[:, self.leaves_]))[:, :2].astype(np.intp)
        rows_under = list(y.T[self.leaves_])
        self.forks_ = []
        for left, right in self.children_:
            self.forks_.append(self._fork(x, rows_under[left], rows_under[right]))
            rows_under.append(rows_under[left] | rows_under[right])

    def _fork(self, x: Matrix, left: Flags, right: Flags) -> tuple[Projection, Learner] | float:
        """The fork's model or, with nothing to tell apart, the fixed chance of going right."""
        if not (left & ~right).any() or not (right & ~left).any():
            return float(right.sum() / (left.sum() + right.sum()))
        rows = left != right
        projection = Projection().fit(x[rows], self.components, _NODE_TERMS)
        return projection, fit_learner(self.learner, projection.transform(x[rows]), right[rows].astype(int))

    def _decide(self, x: Matrix) -> Decision:
        def chance(fork: tuple[Projection, Learner] | float) -> Floats:
            if isinstance(fork, float):
                return np.full(x.shape[0], fork)
            return class_probabilities(fork[1], fork[0].transform(x), 2)[:, 1]

        leaves, labelled = len(self.leaves_), chance(self.gate_)
        reach = np.tile(labelled, (leaves + len(self.forks_), 1))
        followed = np.ones(reach.shape, dtype=bool)
        for fork in reversed(range(len(self.forks_))):
            rightwards = chance(self.forks_[fork])
            for child, own in zip(self.children_[fork], (1 - rightwards, rightwards), strict=True):
                reach[child] = reach[leaves + fork] * own
                followed[child] = followed[leaves + fork] & (1 - own < self.threshold)
        probabilities = np.zeros((x.shape[0], len(self.classes_)))
        given = np.zeros(probabilities.shape, dtype=bool)
        probabilities[:, self.leaves_], given[:, self.leaves_] = reach[:leaves].T, followed[:leaves].T
        return probabilities, with_best(probabilities, given) & (labelled > 0.5)[:, None]
