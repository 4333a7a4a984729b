"""Read's global stacking."""

import numpy as np
from scipy import sparse
from sklearn.base import clone

from classifier.multilabel.base import Decision, Matrix, MultiLabelClassifier
from classifier.multilabel.binary import BinaryRelevance
from classifier.multilabel.hierarchy import Paths, checked_paths, inner_nodes, membership
from classifier.stages.calibration import Floats
from classifier.training.measures import Flags


class Stacking(MultiLabelClassifier):
    """`base` learns from the features and from what `first` thinks of every label and inner node.

    In training those opinions are out of fold, or `base` would learn to trust them too much.
    """

    def __init__(
        self,
        base: MultiLabelClassifier | None = None,
        first: MultiLabelClassifier | None = None,
        paths: Paths | None = None,
        folds: int = 5,
    ) -> None:
        self.base = base
        self.first = first
        self.paths = paths
        self.folds = folds

    def _fit(self, x: Matrix, y: Flags) -> None:
        base, first = (BinaryRelevance() if part is None else clone(part) for part in (self.base, self.first))
        paths = checked_paths(self.paths, y.shape[1])
        self.membership_ = membership(paths, inner_nodes(paths))
        self.first_ = first.fit(x, y)
        self.base_ = base.fit(self._widened(x, first.held_out(x, y, self.folds)), y)

    def _widened(self, x: Matrix, opinions: Floats) -> Matrix:
        opinions = np.hstack([opinions, np.minimum(opinions @ self.membership_, 1)])
        # Rounding keeps the matrix sparse.
        return sparse.csr_matrix(sparse.hstack([x, sparse.csr_matrix(opinions.round(2))]))

    def _decide(self, x: Matrix) -> Decision:
        decision: Decision = self.base_.decide(self._widened(x, self.first_.decide(x)[0]))
        return decision
