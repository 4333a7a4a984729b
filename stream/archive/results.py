"""What the archive answers with."""

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from classifier.results import SectorTag
from stream.archive.keys import time_of
from stream.records.event import Event, Status
from stream.records.label import Label
from stream.records.story import Relation

Reason = Literal["expired", "purged", "unmatched"]


class Found(Struct, frozen=True):
    key: int
    event: Event
    #: None for the moment before it is grouped.
    story: str | None
    relation: Relation | None
    #: Articles in its story, itself included.
    story_size: int

    @property
    def time(self) -> datetime:
        return time_of(self.key)


class Outline(NamedTuple):
    """What is known of an article without reading it."""

    key: int
    #: Its own id until it is grouped.
    story: str
    #: When it came into the archive, in Unix seconds.
    stored: int


class Results(Struct, frozen=True):
    found: list[Found]
    #: The `before` of the next page, if there may be one.
    next: int | None
    #: Time ran out before the page was full.
    cut_short: bool = False


class Count(Struct, frozen=True):
    articles: int
    #: False if time ran out, so that there may be more.
    exact: bool = True


class Total(Struct, frozen=True):
    value: str
    name: str
    articles: int


class Story(Struct, frozen=True):
    id: str
    size: int
    #: The key of its newest article.
    latest: int
    #: Oldest first.
    reports: list[Found]


class Change(Struct, frozen=True):
    cursor: int
    kind: Literal["arrival", "revision", "removal"]
    id: str
    #: The article as it is now. None for a removal.
    found: Found | None = None
    reason: Reason | None = None


class StoredLabel(Struct, frozen=True):
    #: Rises whenever a label is added, changed or withdrawn.
    seq: int
    id: str
    #: None once withdrawn.
    label: Label | None


class Step(Struct, frozen=True):
    """An article's sectors and label as they were before a correction."""

    sectors: tuple[SectorTag, ...]
    status: Status
    uncertainty: float
    label: Label | None


class Health(Struct, frozen=True):
    articles: int
    labels: int
    #: Records that could not be read.
    skipped: int
    #: Records that the topics dropped before the archive had read them.
    missed: int
    #: Articles that wait for their story.
    ungrouped: int
