"""Read's local hierarchical method."""

import numpy as np
from sklearn.base import clone

from classifier.multilabel.base import Decision, Matrix, MultiLabelClassifier
from classifier.multilabel.binary import BinaryRelevance
from classifier.multilabel.hierarchy import Node, Paths, checked_paths, inner_nodes, membership
from classifier.training.measures import Flags


class TopDown(MultiLabelClassifier):
    """A copy of `base` at each node chooses among its children, having learned from the node's rows alone.

    A label is given only if every node above it was chosen, and its probability is the product on the way.
    """

    def __init__(self, base: MultiLabelClassifier | None = None, paths: Paths | None = None) -> None:
        self.base = base
        self.paths = paths

    def _fit(self, x: Matrix, y: Flags) -> None:
        self.paths_ = checked_paths(self.paths, y.shape[1])
        self.branches_ = []
        for node in [(), *inner_nodes(self.paths_)]:
            depth = len(node)
            children = sorted({path[: depth + 1] for path in self.paths_ if path[:depth] == node} - {node})
            below = y @ membership(self.paths_, children)
            # A row labelled only with the node itself says nothing about its children.
            rows = np.flatnonzero(below.any(axis=1) | (depth == 0))
            if len(rows):
                model = BinaryRelevance() if self.base is None else clone(self.base)
                self.branches_.append((node, children, model.fit(x[rows], below[rows])))

    def _decide(self, x: Matrix) -> Decision:
        nowhere = np.zeros(x.shape[0]), np.zeros(x.shape[0], dtype=bool)
        reached: dict[Node, Decision] = {(): (nowhere[0] + 1, ~nowhere[1])}
        for node, children, model in self.branches_:
            probability, chosen = reached[node]
            for child, own, given in zip(children, *(part.T for part in model.decide(x)), strict=True):
                reached[child] = probability * own, chosen & given
        probabilities, labels = zip(*(reached.get(path, nowhere) for path in self.paths_), strict=True)
        return np.column_stack(probabilities), np.column_stack(labels)
