"""The AdaBoost transformation (AT), which underlies AdaBoost.MH."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier

from classifier.multilabel.base import Decision, Matrix, MultiLabelClassifier
from classifier.multilabel.hierarchy import Paths, checked_paths, inner_nodes, membership
from classifier.multilabel.learners import Learner, class_probabilities, fit_learner, new_learner
from classifier.training.measures import Flags


class AdaBoostTransformation(MultiLabelClassifier):
    """One boosted yes-or-no learner for all pairs of a row and a label, by default a tree.

    The label and its ancestors are features of the pair, so siblings share what is learned. The learner must
    be able to combine features, which a linear one cannot. Past `max_pairs`, the wrong pairs are sampled.
    """

    def __init__(
        self,
        learner: Learner | None = None,
        paths: Paths | None = None,
        rounds: int = 10,
        max_pairs: int = 100_000,
    ) -> None:
        self.learner = learner
        self.paths = paths
        self.rounds = rounds
        self.max_pairs = max_pairs

    def _fit(self, x: Matrix, y: Flags) -> None:
        paths = checked_paths(self.paths, y.shape[1])
        described = membership(paths, sorted({*paths, *inner_nodes(paths)}))
        self.label_features_ = sparse.csr_matrix(described, dtype=np.float32)
        right, wrong = np.flatnonzero(y), np.flatnonzero(~y)
        room = min(len(wrong), max(self.max_pairs - len(right), len(right)))
        cells = np.sort(np.concatenate([right, np.random.default_rng(0).choice(wrong, room, replace=False)]))
        learner = new_learner(self.learner, "tree")
        if self.rounds > 1:
            learner = AdaBoostClassifier(learner, n_estimators=self.rounds, random_state=0)
        pairs = self._pairs(x, *np.divmod(cells, y.shape[1]))
        self.model_ = fit_learner(learner, pairs, y.ravel()[cells].astype(int))

    def _pairs(self, x: Matrix, rows: NDArray[np.intp], labels: NDArray[np.intp]) -> Matrix:
        return sparse.csr_matrix(sparse.hstack([x[rows], self.label_features_[labels]]))

    def _decide(self, x: Matrix) -> Decision:
        labels = len(self.classes_)
        cells = np.arange(x.shape[0] * labels)
        parts = np.array_split(cells, -(-len(cells) // self.max_pairs))
        answers = [class_probabilities(self.model_, self._pairs(x, *np.divmod(p, labels)), 2) for p in parts]
        probabilities = np.vstack(answers)[:, 1].reshape(-1, labels)
        return probabilities, probabilities > 0.5
