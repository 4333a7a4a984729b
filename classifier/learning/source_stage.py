"""Learning what each feed, section and category is usually about.

It counts the base model's scores, which owe nothing to the source, so the stage never learns from itself.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from classifier.knowledge import Distribution
from classifier.stages.batch import Origin
from classifier.stages.odds import logit
from classifier.stages.source import SourceStage, sources_of
from classifier.taxonomy import Taxonomy

#: A sector is usual above this share of a source's articles. A general newspaper has no such sector.
_USUAL_SHARE = 0.15
_SLOPE = 2.0
#: Articles of no usual sector that every source starts with, and those of the sector that a feed was given.
_UNKNOWN_ARTICLES, _GIVEN_ARTICLES = 3, 6
#: Some of a source's articles are too short to get any sector. They are counted up to this share.
_LEAST_COVERED = 0.7
_FEWEST_ARTICLES = 5
#: Only the newest count, so that a source may change its subject.
_MOST_ARTICLES = 200
_MOST_SOURCES = 50_000
#: Events name the stage from this score.
_NAMED_FROM = 0.75


class SourcedArticle(NamedTuple):
    """Where an article came from, and the base's scores for its level-I sectors."""

    id: str
    origin: Origin
    sectors: Distribution


def learn_sources(
    articles: Iterable[SourcedArticle], given: Mapping[str, str], taxonomy: Taxonomy
) -> SourceStage | None:
    """`articles` come newest first. `given` has, by feed id, the sector that the operator gave it."""
    counts, sums = Counter[str](), defaultdict[str, Distribution](lambda: defaultdict(float))

    def count(origin: Origin, sectors: Distribution, weight: int) -> None:
        for key in sources_of(origin):
            if counts[key] < _MOST_ARTICLES:
                counts[key] += weight
                for sector, score in sectors.items():
                    sums[key][sector] += weight * score

    for feed, sector in given.items():
        count(Origin(feed), {taxonomy[sector].parent or sector: 1}, _GIVEN_ARTICLES)
    for article in articles:
        count(article.origin, article.sectors, 1)
    lifts = {
        key: own
        for key, size in sorted(counts.most_common(_MOST_SOURCES))
        if size >= _FEWEST_ARTICLES and (own := _lifts(sums[key], size, taxonomy))
    }
    return SourceStage(np.full(len(taxonomy), _NAMED_FROM), lifts) if lifts else None


def _lifts(sums: Distribution, articles: int, taxonomy: Taxonomy) -> Distribution:
    total = max(sum(sums.values()), _LEAST_COVERED * articles) + _UNKNOWN_ARTICLES
    sectors = sorted(sector for sector in sums if sector in taxonomy)
    lifts = _SLOPE * (logit(np.array([sums[s] / total for s in sectors])) - logit(np.array(_USUAL_SHARE)))
    # Rounded, so that a few more articles do not make a new model.
    return {sector: lift for sector, lift in zip(sectors, lifts.round(1).tolist(), strict=True) if lift > 0}
