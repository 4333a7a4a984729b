"""Checks on an estimator from a file, whose trees and sparse matrices are indexed with no bounds checks."""

import numpy as np
from scipy import sparse
from sklearn.tree._tree import Tree

from classifier.errors import InputError


def check_indices(estimator: object) -> None:
    """Refuse an estimator that would read outside its arrays, or loop."""
    waiting: list[tuple[object, object]] = [(estimator, None)]
    seen = set()
    while waiting:
        part, owner = waiting.pop()
        if isinstance(part, Tree):
            if not _is_sound(part, getattr(owner, "n_features_in_", 0)):
                raise InputError("the model holds a damaged decision tree")
        elif isinstance(part, sparse.csr_matrix):
            try:
                part.check_format(full_check=True)
            except ValueError as error:
                raise InputError(f"the model holds a damaged matrix: {error}") from error
        elif id(part) not in seen:
            seen.add(id(part))
            waiting += [(inner, part) for inner in _contents(part)]


def _contents(part: object) -> list[object]:
    if isinstance(part, np.ndarray):
        return list(part.flat) if part.dtype == object else []
    if isinstance(part, list | tuple | set):
        return list(part)
    return list((part if isinstance(part, dict) else getattr(part, "__dict__", {})).values())


def _is_sound(tree: Tree, features: int) -> bool:
    if not 0 < tree.node_count <= tree.capacity:
        return False
    forks = np.flatnonzero(tree.children_left != -1)
    children = np.array([tree.children_left[forks], tree.children_right[forks]])
    tested = tree.feature[forks]
    return bool(
        ((forks < children) & (children < tree.node_count) & (tested >= 0) & (tested < features)).all()
    )
