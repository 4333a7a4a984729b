"""What `stages/stored_estimator.py` puts in the place of a stored object whose class has changed."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from classifier.multilabel.binary import BinaryRelevance


class StoredTree(DecisionTreeClassifier):  # type: ignore[misc]
    """A tree's inner layout changes between releases of scikit-learn, so its nodes go into a new tree."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored, classes, features = state["tree_"], state["classes_"], state["n_features_in_"]
        _check_nodes(stored["nodes"], features)
        # A tree of one fork shows how this release writes a fork and a leaf.
        self.__init__(max_depth=1)  # type: ignore[misc]
        first_class = sparse.csr_matrix(([1] * 3, (range(3), [0] * 3)), shape=(3 * len(classes), features))
        kind, arguments, fresh = self.fit(first_class, classes.repeat(3)).tree_.__reduce__()
        nodes = fresh["nodes"][np.where(stored["nodes"]["left_child"] == -1, -1, 0)]
        for field in ("left_child", "right_child", "feature", "threshold"):
            nodes[field] = stored["nodes"][field]
        self.tree_: Any = kind(*arguments)
        self.tree_.__setstate__(
            fresh | {"node_count": len(nodes), "nodes": nodes, "values": stored["values"]}
        )


class StoredPerLabel(BinaryRelevance):
    """Format 1 had a class of its own for learners on selected terms, and a number for a constant label."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__()  # type: ignore[misc]
        self.columns_, self.one_class_a_row_, self.label_type_ = state["columns_"], False, "?"
        self.models_ = [
            DummyClassifier().fit([[0]], [int(learner)]) if isinstance(learner, float) else learner
            for learner in state["learners_"]
        ]
        self.classes_ = np.arange(len(self.models_))


def _check_nodes(nodes: Any, features: int) -> None:
    """A tree is walked with no bounds checks. Refuse one that would read outside its arrays, or loop."""
    forks = np.flatnonzero(nodes["left_child"] != -1)
    children, tested = (
        np.array([nodes["left_child"], nodes["right_child"]])[:, forks],
        nodes["feature"][forks],
    )
    in_bounds = (forks < children) & (children < len(nodes)) & (tested >= 0) & (tested < features)
    if not len(nodes) or not in_bounds.all():
        raise ValueError("it holds a damaged decision tree")
