"""Which labels to merge, and which to put under one level-I label (thesis 5.1 and 5.2)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet, fcluster
from sklearn.metrics import roc_auc_score, silhouette_score

from classifier.evaluation.labels.confusion import ConfusablePair
from classifier.stages.calibration import Floats
from classifier.training.measures import Flags

#: Two labels, and why they are one.
Link = tuple[str, str, str]

_FEWEST_ARTICLES = 5
_ALWAYS_TOGETHER = 0.9
_CONFUSED = 0.3
_NEAR_CHANCE = 0.7
_GROUP_COUNTS_TRIED = 30


class Merge(Struct, frozen=True):
    label: str
    into: str
    reason: str


def same_name(labels: Sequence[str]) -> Iterator[Link]:
    """Names that differ only in separators, "&" for "and", or a plural."""
    first_with: dict[str, str] = {}
    for label in labels:
        words = re.split(r"[\s_,/-]+", label.casefold().replace("&", " and "))
        singular = (re.sub(r"(?<=\w{3})ies$", "y", word) for word in words)
        key = " ".join(re.sub(r"(?<=[a-z]{3}[a-rt-z])s$", "", word) for word in singular if word)
        if first_with.setdefault(key, label) != label:
            yield label, first_with[key], "another spelling"


def always_together(y: Flags, labels: Sequence[str]) -> Iterator[Link]:
    flags, sizes = sparse.csr_matrix(y, dtype=np.int32), y.sum(axis=0)
    shared = sparse.coo_matrix(sparse.triu(flags.T @ flags, 1))
    for m, n, both in zip(shared.row.tolist(), shared.col.tolist(), shared.data, strict=True):
        either = sizes[m] + sizes[n] - both
        if both >= _FEWEST_ARTICLES and both >= _ALWAYS_TOGETHER * either:
            yield labels[m], labels[n], f"together on {both} of their {either} articles"


def inseparable(
    pairs: Sequence[ConfusablePair], y: Flags, held_out: Floats, labels: Sequence[str]
) -> Iterator[Link]:
    """Neighbours such as beer and wine are confusable too, but a classifier still ranks them apart."""
    column = {label: number for number, label in enumerate(labels)}
    for pair in (pair for pair in pairs if pair.score >= _CONFUSED and pair.mistakes >= _FEWEST_ARTICLES):
        m, n = column[pair.first], column[pair.second]
        rows = y[:, m] != y[:, n]
        if min(y[rows, m].sum(), y[rows, n].sum()) >= _FEWEST_ARTICLES:
            area = roc_auc_score(y[rows, m], held_out[rows, m] - held_out[rows, n])
            if area < _NEAR_CHANCE:
                yield pair.first, pair.second, f"their articles cannot be told apart (AUC {area:.2f})"


def closer_than(height: float, linkage: NDArray[np.float64], labels: Sequence[str]) -> Iterator[Link]:
    ranked = sorted(zip(fcluster(linkage, height, "distance"), labels, strict=True))
    for (cluster, label), (next_cluster, next_label) in pairwise(ranked):
        if cluster == next_cluster:
            yield label, next_label, f"closer than {height:g} in the dendrogram"


def choose_merges(links: Sequence[Link], counts: Mapping[str, int]) -> list[Merge]:
    """Linked labels go into the largest of them. `counts` is largest first."""
    joined, reasons = DisjointSet(counts), dict[str, str]()
    for first, second, reason in links:
        joined.merge(first, second)
        reasons = {first: reason, second: reason} | reasons
    largest: dict[str, str] = {}
    targets = {label: largest.setdefault(joined[label], label) for label in counts}
    return [Merge(label, into, reasons[label]) for label, into in targets.items() if label != into]


def cut_into_groups(
    linkage: NDArray[np.float64], vectors: NDArray[np.float64], groups: int | None
) -> list[int]:
    """Each label's group. Without a number, the best silhouette within a factor of two of the square root."""
    if groups is not None:
        return list(fcluster(linkage, groups, "maxclust").tolist())
    root = np.sqrt(len(vectors))
    distances = (1 - vectors @ vectors.T).clip(0) * (1 - np.eye(len(vectors)))
    numbers = np.unique(np.linspace(max(2, root / 2), 2 * root, _GROUP_COUNTS_TRIED).round().astype(int))
    cuts = [fcluster(linkage, number, "maxclust") for number in numbers]
    cuts = [cut for cut in cuts if 1 < cut.max() < len(vectors)]
    best = max(cuts, key=lambda cut: silhouette_score(distances, cut, metric="precomputed"), default=None)
    return list(range(len(vectors)) if best is None else best.tolist())
