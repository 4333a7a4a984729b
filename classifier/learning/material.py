"""All that a rebuild may learn from, and the part of it that one candidate uses."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from classifier.learning.evidence import Article, Observation
from classifier.learning.listings import Listing
from classifier.learning.reprints import originals, reprinted
from classifier.starter.sources import starter_briefs

_MOST_FROM_A_FEED = 300
_READ_FOR_WORDS = 3_000
_SMALL_WORD = re.compile(r"(?<= )[a-z]{2,}(?=[ ,])")


@dataclass(frozen=True)
class Choice:
    """The evidence that one candidate uses. The operator's companies are in every one."""

    batches: frozenset[str]
    stream_knowledge: bool = True
    self_training: bool = True


@dataclass(frozen=True, kw_only=True)
class Material:
    half_life: float
    #: Unlabelled articles and those of feeds with a sector, cut down to what they say about companies.
    observations: Sequence[Observation] = ()
    #: The latest of them with their text, newest first.
    recent: Sequence[Article] = ()
    #: Oldest first. An article may have a label in several batches.
    labelled: Sequence[Article] = ()
    listings: Sequence[Listing] = ()
    #: By the key of each spelling, the id that a company already has.
    ids: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def stories(self) -> list[Article]:
        """The recent articles without their reprints."""
        return [self.recent[place] for place in originals([article.seen for article in self.recent])]

    @cached_property
    def ordinary_words(self) -> frozenset[str]:
        texts = [b.text for b in starter_briefs("train")] + [a.text for a in self.stories[:_READ_FOR_WORDS]]
        counts = Counter(word for text in texts for word in set(_SMALL_WORD.findall(text)))
        return frozenset(word for word, count in counts.items() if count > 1)

    def labels(self, batches: Collection[str]) -> list[Article]:
        """Each article's last label in these batches."""
        return list({a.seen.id: a for a in self.labelled if a.seen.batch in batches}.values())

    def held_out(self, batches: Collection[str]) -> list[Article]:
        return [article for article in self.labels(batches) if article.held_out]

    def evidence(self, batches: Collection[str], stream: bool) -> list[Observation]:
        """A held-out article may confirm a name, but its label stays unseen."""
        labels = [article.seen for article in self.labels(batches)]
        ids = {seen.id for seen in labels}
        others = [s for s in self.observations if s.id not in ids and (stream or s.batch in batches)]
        told = labels + [seen for seen in others if seen.batch in batches]
        hidden = reprinted(told, [article.seen for article in self.held_out(batches)])
        return [_unlabelled(seen) if out else seen for seen, out in zip(told, hidden, strict=True)] + [
            _unlabelled(seen) for seen in others if seen.batch not in batches
        ]

    def examples(self, batches: Collection[str]) -> list[Article]:
        """To train on: most trusted and newest first, with no reprint and nothing held out."""
        labels = self.labels(batches)
        ids, from_feed = {article.seen.id for article in labels}, Counter[str]()
        examples = sorted(labels, key=lambda article: article.seen.source == "correction")[::-1]
        for article in self.stories:
            if article.seen.batch in batches and article.seen.id not in ids:
                from_feed[article.seen.batch] += 1
                examples += [article] if from_feed[article.seen.batch] <= _MOST_FROM_A_FEED else []
        hidden = reprinted([a.seen for a in examples], [a.seen for a in self.held_out(batches)])
        examples = [article for article, out in zip(examples, hidden, strict=True) if not out]
        return [examples[place] for place in originals([article.seen for article in examples])]


def _unlabelled(seen: Observation) -> Observation:
    return seen if seen.source == "stream" else replace(seen, source="stream", sectors=())
