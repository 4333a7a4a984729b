"""Labels as paths from a root, of any depth."""

from collections.abc import Sequence

import numpy as np

from classifier.training.measures import Flags

#: For each label's column, the names from its level-I ancestor down to itself.
Paths = Sequence[Sequence[str]]
Node = tuple[str, ...]


def label_paths(labels: Sequence[str], parents: Sequence[str | None] | None = None) -> list[Node]:
    """From each label's parent if those are given, and otherwise from the dots in its name."""
    if parents is None:
        return [tuple(label.split(".")) for label in labels]
    return [(parent, label) if parent else (label,) for label, parent in zip(labels, parents, strict=True)]


def checked_paths(paths: Paths | None, labels: int) -> list[Node]:
    """Without paths, every label hangs from the root."""
    if paths is None:
        return [(str(label),) for label in range(labels)]
    if len(paths) != labels or not all(paths):
        raise ValueError(f"`paths` must hold one path for each of the {labels} labels")
    return [tuple(path) for path in paths]


def inner_nodes(paths: Sequence[Node]) -> list[Node]:
    """The nodes with children, the root apart. A parent comes before its children."""
    return sorted({path[:depth] for path in paths for depth in range(1, len(path))})


def membership(paths: Sequence[Node], nodes: Sequence[Node]) -> Flags:
    """Labels by nodes: whether the label is the node or lies under it."""
    inside = [[path[: len(node)] == node for node in nodes] for path in paths]
    return np.array(inside, dtype=bool).reshape(len(paths), len(nodes))
