"""All that a rebuild may learn from, and the part of it that one candidate uses."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from classifier.knowledge import Company, Knowledge
from classifier.learning.evidence import Observation
from classifier.learning.matching import Listing, match_listings
from classifier.learning.reprints import originals, reprinted
from classifier.learning.sources import Sourced
from classifier.stages.batch import Item, Origin
from classifier.starter.sources import starter_briefs

_MOST_FROM_A_FEED = 300
_READ_FOR_WORDS = 3_000
_SMALL_WORD = re.compile(r"(?<= )[a-z]{2,}(?=[ ,])")


class ObservedArticle(Struct, frozen=True):
    """An observation with its text, to train or to judge on."""

    seen: Observation
    title: str
    text: str
    held_out: bool = False
    origin: Origin = Origin()
    #: Its label says what its companies do, and nothing about the model's words.
    is_foreign: bool = False

    @property
    def item(self) -> Item:
        return Item(self.title, self.text, origin=self.origin)


@dataclass(frozen=True)
class Choice:
    """The evidence that one candidate uses. The operator's companies are in every one."""

    batches: frozenset[str]
    #: Whether it also learns from unlabelled articles.
    stream: bool = True


@dataclass(frozen=True, kw_only=True)
class Material:
    half_life: float
    #: Unlabelled articles and those of feeds with a sector, cut down to what they say about companies.
    observations: Sequence[Observation] = ()
    #: The latest of them with their text, newest first.
    recent: Sequence[ObservedArticle] = ()
    #: Oldest first. An article may have a label in several batches.
    labelled: Sequence[ObservedArticle] = ()
    #: Newest first.
    sourced: Sequence[Sourced] = ()
    #: By the batch of each feed that has a sector, the feed's id and that sector.
    feeds: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    #: The operator's table, and the companies of watches.
    listings: Sequence[Listing] = ()
    watched: Sequence[Company] = ()
    #: By the key of each spelling, the id that a company already has.
    ids: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def stories(self) -> list[ObservedArticle]:
        """The recent articles without their reprints."""
        return [self.recent[place] for place in originals([article.seen for article in self.recent])]

    @cached_property
    def ordinary_words(self) -> frozenset[str]:
        return ordinary_words(article.text for article in self.stories[:_READ_FOR_WORDS])

    @cached_property
    def unlabelled(self) -> tuple[list[ObservedArticle], list[ObservedArticle]]:
        """Recent stories in two halves: one holds a candidate steady, and the other shows whether it is."""
        copies = reprinted([a.seen for a in self.stories], [a.seen for a in self.labelled])
        others = [article for article, copy in zip(self.stories, copies, strict=True) if not copy]
        return [a for a in others if a.seen.fingerprint % 2], [
            a for a in others if not a.seen.fingerprint % 2
        ]

    def labels(self, batches: Collection[str]) -> list[ObservedArticle]:
        """Each article's last label in these batches."""
        return list({a.seen.id: a for a in self.labelled if a.seen.batch in batches}.values())

    def held_out(self, batches: Collection[str]) -> list[ObservedArticle]:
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

    def examples(self, batches: Collection[str]) -> list[ObservedArticle]:
        """To train on: most trusted and newest first, with no reprint and nothing held out."""
        ids, from_feed = {article.seen.id for article in self.labels(batches)}, Counter[str]()
        labels = [article for article in self.labels(batches) if not article.is_foreign]
        examples = sorted(labels, key=lambda article: article.seen.source == "correction")[::-1]
        for article in self.stories:
            if article.seen.batch in batches and article.seen.id not in ids:
                from_feed[article.seen.batch] += 1
                examples += [article] if from_feed[article.seen.batch] <= _MOST_FROM_A_FEED else []
        hidden = reprinted([a.seen for a in examples], [a.seen for a in self.held_out(batches)])
        examples = [article for article, out in zip(examples, hidden, strict=True) if not out]
        return [examples[place] for place in originals([article.seen for article in examples])]


def ordinary_words(texts: Iterable[str] = ()) -> frozenset[str]:
    """Those that are written in small letters, in these texts or the starter's."""
    texts = chain((brief.text for brief in starter_briefs("train")), texts)
    counts = Counter(word for text in texts for word in set(_SMALL_WORD.findall(text)))
    return frozenset(word for word, count in counts.items() if count > 1)


def lacking(knowledge: Knowledge, watched: Sequence[Company]) -> list[Listing]:
    """As rows, those companies that neither the operator's table nor a watch has yet given."""
    rows = [Listing(company, None) for company in watched]
    matches = zip(rows, match_listings(rows, knowledge), strict=True)
    return [row for row, match in matches if match.id and not _is_given(knowledge.by_id.get(match.id))]


def _is_given(company: Company | None) -> bool:
    return bool(company and company.source == "operator")


def _unlabelled(seen: Observation) -> Observation:
    return seen if seen.source == "stream" else replace(seen, source="stream", sectors=())
