"""What the rest of the product may ask of the archive. Only an implementation holds SQL."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any

from classifier.errors import SectorwireError
from stream.archive.filter import Filter
from stream.archive.keys import END
from stream.archive.results import (
    Change,
    Count,
    Found,
    Health,
    Outline,
    Reason,
    Results,
    Step,
    StoredLabel,
    Story,
    Total,
)
from stream.home.clock import HomeClock
from stream.records.event import Event
from stream.records.label import Label, Source
from stream.records.story import Relation, StoryLink
from stream.topics.interface import Closing


class ArchiveError(SectorwireError):
    """The archive is locked, or its disk is full. Nothing was stored, and trying again later is safe."""


class Writer(ABC):
    """The changes of one transaction. Searches and counts show them once it has ended."""

    @abstractmethod
    def put(self, event: Event, value: bytes | None = None) -> None:
        """Store an article, or the revision that `winner` picks. `value` is its JSON, if at hand."""

    @abstractmethod
    def remove(self, id: str, reason: Reason = "expired") -> None:
        """A purged id is refused from then on, as an article and as a label."""

    @abstractmethod
    def put_label(self, id: str, label: Label | None) -> None:
        """None withdraws the article's label."""

    @abstractmethod
    def put_story(self, id: str, story: str, relation: Relation, *, announced: bool) -> None:
        """The story that was announced first stands."""

    @abstractmethod
    def push_step(self, id: str, step: Step) -> None:
        """Keep it for undoing, until the article is tagged again."""

    @abstractmethod
    def pop_step(self, id: str) -> None: ...

    @abstractmethod
    def mark_settled(self, id: str) -> None:
        """The article's latest revision is published, and agrees with its correction."""

    @abstractmethod
    def forget_history(self, before: float) -> None:
        """Drop the removals from `changes`, and the hours from `flow`, that are older."""

    @abstractmethod
    def remember(self, name: str, value: object) -> None:
        """Keep a small piece of JSON, such as a position in the topics."""


class Articles(ABC):
    @abstractmethod
    def find(self, id: str) -> Found | None: ...

    @abstractmethod
    def get(self, id: str) -> Event | None:
        """The article's latest revision."""

    @property
    @abstractmethod
    def sequence(self) -> int:
        """The last article's number. Numbers are never reused, and a revision keeps its article's."""

    @abstractmethod
    def articles(self, after: int = 0, *, since: datetime | None = None) -> Iterator[tuple[int, Event]]:
        """Those numbered above `after`, and first seen from `since` on, in order of arrival."""

    @abstractmethod
    def changes(self, after: int = 0, limit: int = 500) -> list[Change]:
        """In order, after this cursor. An article arrives when it gets its story."""

    @abstractmethod
    def last_change(self) -> int:
        """The cursor after every change so far."""

    @abstractmethod
    def overdue(self, before: float, limit: int) -> list[str]:
        """The ids of unlabelled articles that were stored before then, by `Archive.clock`."""

    @abstractmethod
    def unsettled(self, limit: int) -> list[tuple[Event, bool]]:
        """Those that wait for `Writer.mark_settled`, each with whether its revision has been published."""


class Labels(ABC):
    @abstractmethod
    def label(self, id: str) -> Label | None: ...

    @abstractmethod
    def label_count(self) -> int: ...

    @property
    @abstractmethod
    def label_sequence(self) -> int: ...

    @abstractmethod
    def labels(self, after: int = 0) -> Iterator[StoredLabel]:
        """Each article's winning label, where it changed after `after`."""

    @abstractmethod
    def labelled(self, limit: int, before: int = END, source: Source | None = None) -> list[StoredLabel]:
        """The labels in force, newest first."""

    @abstractmethod
    def displaced(self, limit: int) -> list[Label]:
        """Corrections that compaction would drop, since an import came after them on the topic."""

    @abstractmethod
    def steps(self, id: str) -> list[Step]:
        """What the article's corrections replaced, the latest first."""

    def last_step(self, id: str) -> Step | None:
        return next(iter(self.steps(id)), None)

    @abstractmethod
    def least_certain(self, limit: int, after: str | None = None) -> list[Found]:
        """The review queue: unlabelled articles that are no reprints, from the one after this id on."""

    @abstractmethod
    def review_count(self, most: int = 10_000) -> Count: ...


class Search(ABC):
    @abstractmethod
    def search(
        self, filter: Filter, *, before: int = END, limit: int = 50, seconds: float | None = None
    ) -> Results:
        """One page, newest first. One that is still short after `seconds` says how far back it got."""

    def search_all(self, filter: Filter) -> Iterator[Found]:
        before: int | None = END
        while before is not None:
            results = self.search(filter, before=before, limit=500)
            yield from results.found
            before = results.next

    @abstractmethod
    def outlines(self, filter: Filter, limit: int) -> list[Outline]:
        """Newest first."""

    @abstractmethod
    def load(self, keys: Iterable[int]) -> list[Found]:
        """In this order, without those that have just been removed."""

    @abstractmethod
    def matches(self, filter: Filter, seconds: float | None = None) -> Count: ...

    @abstractmethod
    def matches_by_feed(self, filter: Filter) -> dict[str, int]:
        """Articles with no feed count under the empty id."""


class Counts(ABC):
    """Articles for each value of each kind of filter. A company's include those of its own subsidiaries."""

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def total(self, kind: str, value: str) -> Total | None: ...

    @abstractmethod
    def totals(self, kind: str, limit: int, starting: str = "") -> list[Total]:
        """The most frequent values, of those whose name starts like this."""

    @abstractmethod
    def named(self, kind: str, name: str) -> Total | None:
        """The most frequent value with this name, in any letter case and with any accents."""

    @abstractmethod
    def daily(self, kind: str, values: Iterable[str], days: range) -> dict[str, list[int]]:
        """For each sector, company or feed, its articles on each of these days since 1970."""

    @abstractmethod
    def within(self, kind: str, days: range, limit: int | None = None) -> dict[str, int]:
        """The sectors, companies or feeds with the most articles on these days together."""

    @abstractmethod
    def flow(self, now: datetime, hours: int = 24) -> list[tuple[datetime, int]]:
        """The start of each hour up to the present one, with the articles that were first tagged in it."""


class Stories(ABC):
    """The look-ups for grouping give articles' stories by id, within `window` seconds on either side."""

    @abstractmethod
    def reprints(self, event: Event, window: int, distance: int) -> dict[str, str]:
        """Those whose fingerprint differs in at most `distance` bits, closest first."""

    @abstractmethod
    def naming(self, companies: Collection[str], time: int, window: int, limit: int) -> dict[str, str]:
        """The nearest `limit` on each side that name any of these companies, or a subsidiary."""

    @abstractmethod
    def headlined(self, phrase: str, time: int, window: int, limit: int) -> dict[str, str]:
        """Likewise, with this in the headline or the lead."""

    @abstractmethod
    def story_start(self, story: str) -> int:
        """The time of its earliest article, in Unix seconds."""

    @abstractmethod
    def ungrouped(self, limit: int) -> list[Found]:
        """In order of arrival."""

    @abstractmethod
    def unannounced(self, limit: int) -> list[StoryLink]:
        """The stories that have not been seen on the topic, in order of arrival."""

    @abstractmethod
    def story(self, id: str, limit: int) -> Story | None: ...

    @abstractmethod
    def latest_stories(self, limit: int, reports: int, before: int = END) -> list[Story]:
        """Those with more than one article."""


class Archive(Articles, Labels, Search, Counts, Stories, Closing):
    """For one thread at a time. Its iterators hold no lock between their steps."""

    #: What retention goes by.
    clock: HomeClock

    @abstractmethod
    def writing(self) -> AbstractContextManager[Writer]:
        """One transaction, which holds the write lock from its start. An inner block joins the outer one."""

    @abstractmethod
    def recall(self, name: str, default: Any = 0) -> Any:
        """What `Writer.remember` kept."""

    @abstractmethod
    def health(self) -> Health: ...

    @abstractmethod
    def version(self) -> int:
        """A number that changes when the archive does."""

    def purges(self) -> dict[str, float]:
        """When each purged publisher was last purged, in Unix seconds."""
        return dict(self.recall("purges", {}))
