"""The stage that knows what a feed, a section of a site or an entry's category is usually about."""

import re
from typing import ClassVar
from urllib.parse import urlsplit

import numpy as np

from classifier.knowledge import Distribution, Knowledge
from classifier.stages.batch import ArticleBatch, Origin, Scores
from classifier.stages.interface import Stage, check_sectors
from classifier.stages.odds import sigmoid
from classifier.taxonomy import Taxonomy

_DEEPEST_SECTION = 2
_MOST_CATEGORIES = 8
_SECTION = re.compile(r"[^\W\d]([^\W\d]|-){1,39}")
#: An article of so many tokens gets half the lift, since its own words say more.
_HALF_LENGTH = 1000


def sources_of(origin: Origin) -> dict[str, str]:
    """By the key of each of an article's sources, the words that show it as evidence."""
    address = urlsplit(origin.url)
    host = (address.hostname or "").removeprefix("www.")
    sources = {f"feed {origin.feed}": "its feed"} if origin.feed else {}
    folders = [name for name in address.path.lower().strip("/").split("/")[:-1] if _SECTION.fullmatch(name)]
    for depth in range(min(len(folders), _DEEPEST_SECTION) + 1 if host else 0):
        section = "/".join([host, *folders[:depth]])
        sources[section] = section
    for category in origin.categories[:_MOST_CATEGORIES]:
        sources[f"category {host} {category.casefold()}"] = f"category {category}"
    return sources


class SourceStage(Stage, frozen=True, tag="source"):
    """It only raises sectors, and the less the clearer the article is about another."""

    #: By source, what each of its usual level-I sectors adds to the log-odds.
    lifts: dict[str, Distribution]
    reads_terms: ClassVar[bool] = False

    def adjust(self, batch: ArticleBatch, logits: Scores) -> Scores:
        lifts = self._lifts(batch)
        others = sigmoid(logits) * ((lifts == 0) & batch.taxonomy.is_level_one)
        return np.asarray(logits + lifts * (1 - others.max(axis=1, keepdims=True)))

    def scores(self, batch: ArticleBatch) -> Scores:
        return sigmoid(self._lifts(batch))

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        sector = batch.taxonomy.ids[batch.taxonomy.roots[column]]
        sources = sources_of(batch.origins[row])
        return [sources[max(sources, key=lambda key: self.lifts.get(key, {}).get(sector, 0))]]

    def check(self, taxonomy: Taxonomy, knowledge: Knowledge) -> None:
        check_sectors(taxonomy, self.lifts.values())

    def _lifts(self, batch: ArticleBatch) -> Scores:
        def compute() -> Scores:
            lifts, columns = np.zeros((len(batch.readings), len(batch.taxonomy))), batch.taxonomy.columns
            for row, origin in zip(lifts, batch.origins, strict=False):
                # A feed, its site and its categories tell of the same articles, so they do not add up.
                for key in sources_of(origin):
                    for sector, lift in self.lifts.get(key, {}).items():
                        row[columns[sector]] = max(row[columns[sector]], lift)
            return np.asarray(lifts * _HALF_LENGTH / (_HALF_LENGTH + batch.lengths))

        return batch.once(self, compute)
