"""The rote stage's tables, counted from labelled articles (thesis 7.1)."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from classifier.knowledge import Company
from classifier.reading import Reading
from classifier.stages.rote import RoteStage
from classifier.stages.trained_rote import TrainedRoteStage
from classifier.stages.votes import Variant
from classifier.taxonomy import Taxonomy


class Entities(NamedTuple):
    """One article's company ids, each with its descriptors' keys, and all its descriptors' keys."""

    companies: dict[str, list[str]]
    descriptors: list[str]

    @classmethod
    def of(cls, reading: Reading) -> "Entities":
        companies = {c.id: sorted({key for d in c.descriptors for key in d.keys}) for c in reading.companies}
        return cls(companies, sorted({key for d in reading.descriptors for key in d.keys}))


def fit_rote(
    articles: Iterable[tuple[Entities, Iterable[str]]],
    taxonomy: Taxonomy,
    variant: Variant = "name+desc",
    garbage_threshold: float = 3,
    salience: bool = False,
) -> TrainedRoteStage:
    """P(S|c) is the share of the articles naming c that have S (eq. 11), and P(S|d) likewise.

    A company or descriptor in fewer than `garbage_threshold` articles is left out.
    """
    companies, descriptors = _Tally(), _Tally()
    described: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entities, labels in articles:
        sectors = sorted(taxonomy.with_parents(labels))
        companies.add(entities.companies, sectors)
        descriptors.add(entities.descriptors, sectors)
        for id, keys in entities.companies.items():
            described[id].update(keys)
    listed = [
        Company(
            id,
            id,
            sectors=shares,
            descriptors={key: count / described[id].total() for key, count in described[id].items()},
            support=companies.articles[id],
            source="learned",
        )
        for id, shares in companies.shares(garbage_threshold).items()
    ]
    thresholds = np.full(len(taxonomy), 0.5)
    rote = RoteStage(thresholds, variant, garbage_threshold, salience)
    return TrainedRoteStage(thresholds, rote, listed, descriptors.shares(garbage_threshold))


class _Tally:
    def __init__(self) -> None:
        self.articles: Counter[str] = Counter()
        self._sectors: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, keys: Iterable[str], sectors: list[str]) -> None:
        for key in keys:
            self.articles[key] += 1
            self._sectors[key].update(sectors)

    def shares(self, fewest: float) -> dict[str, dict[str, float]]:
        return {
            key: {sector: count / total for sector, count in self._sectors[key].items()}
            for key, total in self.articles.items()
            if total >= fewest
        }
