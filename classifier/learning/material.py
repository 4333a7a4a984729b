"""All that a rebuild may learn from, and the part of it that one candidate uses."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from classifier.knowledge import Company
from classifier.learning.company_table.matching import CompanyRow
from classifier.learning.observation import Observation, ObservedArticle
from classifier.learning.reprints import originals, reprinted
from classifier.learning.source_stage import SourcedArticle
from classifier.stages.batch import Item
from classifier.starter.sources import starter_briefs

_MOST_FROM_A_FEED = 300
_MOST_STEADYING, _MOST_FOR_SWING = 1_000, 500
_READ_FOR_WORDS = 3_000
_SMALL_WORD = re.compile(r"(?<= )[a-z]{2,}(?=[ ,])")


@dataclass(frozen=True)
class Choice:
    """The evidence that one candidate uses. The operator's companies are in every one."""

    batches: frozenset[str]
    #: Whether it also learns from unlabelled articles.
    stream: bool = True


@dataclass(frozen=True, kw_only=True)
class Material:
    half_life: float
    #: The batches of labels that have passed the gate, and the new ones, smallest first.
    accepted: Sequence[str] = ()
    new: Sequence[str] = ()
    #: Unlabelled articles and those of feeds with a sector, cut down to what they say about companies.
    observations: Sequence[Observation] = ()
    #: The latest of them with their text, newest first.
    recent: Sequence[ObservedArticle] = ()
    #: Oldest first. An article may have a label in several batches.
    labelled: Sequence[ObservedArticle] = ()
    #: Newest first.
    sourced: Sequence[SourcedArticle] = ()
    #: A feed with a sector is a batch too. By that batch, the feed's id and its sector.
    feeds: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    #: The operator's table, and the companies of watches.
    table: Sequence[CompanyRow] = ()
    watched: Sequence[Company] = ()
    #: By the key of each spelling, the id that a company already has.
    ids: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def stories(self) -> list[ObservedArticle]:
        """The recent articles without their reprints."""
        return _originals(self.recent)

    @cached_property
    def ordinary_words(self) -> frozenset[str]:
        return ordinary_words(article.text for article in self.stories[:_READ_FOR_WORDS])

    @cached_property
    def steadying(self) -> list[Item]:
        """Half of the unlabelled stories, on which a candidate learns to keep the base's answers."""
        return [a.item for a in self._unlabelled_stories if a.seen.fingerprint % 2][:_MOST_STEADYING]

    @cached_property
    def for_swing(self) -> list[Item]:
        """The other half, on which the gate sees whether it does.

        They have no origin, since what is learned of a feed is meant to change many of its articles.
        """
        half = (a for a in self._unlabelled_stories if not a.seen.fingerprint % 2 and not a.seen.batch)
        return [Item(a.title, a.text) for a in half][:_MOST_FOR_SWING]

    @cached_property
    def _unlabelled_stories(self) -> list[ObservedArticle]:
        return _without_reprints_of(self.stories, self.labelled)

    def labels(self, batches: Collection[str]) -> list[ObservedArticle]:
        """Each article's last label in these batches."""
        return list({a.seen.id: a for a in self.labelled if a.seen.batch in batches}.values())

    def held_out(self, batches: Collection[str]) -> list[ObservedArticle]:
        return [article for article in self.labels(batches) if article.held_out]

    def observations_for(self, choice: Choice) -> list[Observation]:
        """A held-out article may confirm a name, but its label stays unseen."""
        labels = [article.seen for article in self.labels(choice.batches)]
        ids = {seen.id for seen in labels}
        others = [seen for seen in self.observations if seen.id not in ids]
        chosen = labels + [seen for seen in others if seen.batch in choice.batches]
        hidden = reprinted(chosen, [article.seen for article in self.held_out(choice.batches)])
        chosen = [_unlabelled(seen) if out else seen for seen, out in zip(chosen, hidden, strict=True)]
        return chosen + [_unlabelled(s) for s in others if choice.stream and s.batch not in choice.batches]

    def examples(self, batches: Collection[str]) -> list[ObservedArticle]:
        """To train on: most trusted and newest first, with no reprint and nothing held out."""
        ids, from_feed = {article.seen.id for article in self.labels(batches)}, Counter[str]()
        labels = [article for article in self.labels(batches) if not article.is_foreign]
        examples = sorted(labels, key=lambda article: article.seen.source == "correction")[::-1]
        for article in self.stories:
            if article.seen.batch in batches and article.seen.id not in ids:
                from_feed[article.seen.batch] += 1
                if from_feed[article.seen.batch] <= _MOST_FROM_A_FEED:
                    examples.append(article)
        return _originals(_without_reprints_of(examples, self.held_out(batches)))


def ordinary_words(texts: Iterable[str] = ()) -> frozenset[str]:
    """Those that are written in small letters, in these texts or the starter's."""
    texts = chain((brief.text for brief in starter_briefs("train")), texts)
    counts = Counter(word for text in texts for word in set(_SMALL_WORD.findall(text)))
    return frozenset(word for word, count in counts.items() if count > 1)


def _originals(articles: Sequence[ObservedArticle]) -> list[ObservedArticle]:
    return [articles[place] for place in originals([article.seen for article in articles])]


def _without_reprints_of(
    articles: Sequence[ObservedArticle], others: Sequence[ObservedArticle]
) -> list[ObservedArticle]:
    copies = reprinted([article.seen for article in articles], [other.seen for other in others])
    return [article for article, is_copy in zip(articles, copies, strict=True) if not is_copy]


def _unlabelled(seen: Observation) -> Observation:
    return seen if seen.source == "stream" else replace(seen, source="stream", sectors=())
