"""The measures of a label set (thesis 4)."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct


class Statistics(Struct, frozen=True):
    articles: int
    labels: int
    #: Label cardinality: the mean number of labels an article.
    lcard: float
    #: Label density: the cardinality over the number of labels.
    lden: float
    #: The number of distinct label sets. The empty set is one.
    dl: int
    #: Distinct label sets per article.
    pdl: float
    #: Each label's articles, largest first.
    counts: dict[str, int]


def label_statistics(label_sets: Sequence[Sequence[str]], declared: Sequence[str] = ()) -> Statistics:
    """Of the labels as written, without implied parents. A `declared` label counts even if never used."""
    sets = Counter(map(frozenset, label_sets))
    counts = Counter(dict.fromkeys(declared, 0))
    for labels, articles in sets.items():
        counts.update(dict.fromkeys(labels, articles))
    cardinality = counts.total() / len(label_sets)
    return Statistics(
        articles=len(label_sets),
        labels=len(counts),
        lcard=cardinality,
        lden=cardinality / max(len(counts), 1),
        dl=len(sets),
        pdl=len(sets) / len(label_sets),
        counts=dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))),
    )
