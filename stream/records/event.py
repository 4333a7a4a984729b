"""The event on the tagged, sector and revision topics."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from classifier.results import ActivityTag, CompanyTag, Probability, SectorTag
from stream.records.decoding import decode_json, put_in_utc

Status = Literal["tagged", "no_sector", "other_language", "no_text"]
TextSource = Literal["page", "feed", "summary"]


class FeedRef(Struct, frozen=True):
    """The feed that carried an article. Never its address, which may hold a secret."""

    id: str
    name: str
    #: The sector that the operator gave this feed.
    sector: str | None = None


class Event(Struct, frozen=True, kw_only=True):
    """One tagged article."""

    schema: Literal[1]
    id: str
    revision: int
    status: Status
    url: str | None
    publisher: str | None
    feed: FeedRef | None
    title: str
    text: str
    text_source: TextSource
    language: str
    published: datetime | None
    first_seen: datetime
    tagged: datetime
    backfill: bool
    sectors: tuple[SectorTag, ...]
    companies: tuple[CompanyTag, ...]
    activities: tuple[ActivityTag, ...]
    countries: tuple[str, ...]
    fingerprint: str
    model: str
    canonical: str | None = None
    descriptors: tuple[str, ...] = ()
    uncertainty: Probability = 0.0
    #: The categories that its feed filed it under.
    categories: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        put_in_utc(self, "published", "first_seen", "tagged")


def decode_event(value: bytes) -> Event:
    return decode_json(value, Event, "an event")
