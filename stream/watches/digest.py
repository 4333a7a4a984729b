"""News for people to read: an alert, the summary of a flood, or a briefing."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from stream.records.event import Event
from stream.records.statement import statement
from stream.records.watch import WatchRecord

MOST_SOURCES = 6
_MOST_STATEMENTS = 3
_LONGEST_HEADLINE = 300


class Source(Struct, frozen=True):
    """One article that reports a story."""

    id: str
    publisher: str
    url: str | None


class DigestItem(Struct, frozen=True):
    """A story, under the headline of its first source."""

    story: str
    headline: str
    time: datetime
    #: Who did what.
    statements: tuple[str, ...]
    sources: tuple[Source, ...]
    #: The number of its articles, of which `sources` may hold fewer.
    reports: int = 1


class Section(Struct, frozen=True):
    heading: str
    items: tuple[DigestItem, ...]


class Digest(Struct, frozen=True):
    title: str
    subtitle: str
    sections: tuple[Section, ...]
    #: Stories that there was no room for.
    left_out: int = 0


class BriefingRecord(Struct, frozen=True, kw_only=True):
    """A daily briefing, as a webhook gets it."""

    schema: Literal[1] = 1
    watch: str
    briefing: Digest


def item_of(story: str, reports: Sequence[Event]) -> DigestItem:
    """The reports come oldest first. Each kind of activity is worded from the latest that has it."""
    latest = {activity.type: event for event in reports for activity in event.activities}
    statements = (
        str(statement(activity, event.companies))
        for kind, event in latest.items()
        for activity in event.activities
        if activity.type == kind
    )
    lead = next(iter(latest.values()), reports[0])
    sources: dict[str, Source] = {}
    for event in lead, *reports:
        publisher = _publisher(event)
        sources.setdefault(publisher, Source(event.id, publisher or "source", _link(event.url)))
    return DigestItem(
        story,
        (lead.title or lead.text or "Untitled")[:_LONGEST_HEADLINE],
        lead.published or lead.first_seen,
        tuple(dict.fromkeys(statements))[:_MOST_STATEMENTS],
        tuple(sources.values())[:MOST_SOURCES],
        len(reports),
    )


def sections_of(items: Iterable[tuple[str, DigestItem]]) -> tuple[Section, ...]:
    """One for each heading, in the order in which they first come."""
    grouped: dict[str, list[DigestItem]] = {}
    for heading, item in items:
        grouped.setdefault(heading, []).append(item)
    return tuple(Section(heading, tuple(items)) for heading, items in grouped.items())


def alert(records: Sequence[WatchRecord], total: int) -> Digest:
    """For one match, or for the first few of `total`."""
    items = [(", ".join(r.matched[:3]), item_of(r.story, [r.event])) for r in records]
    subject = items[0][1].headline if total == 1 else f"{total:,} new stories"
    return Digest(f"{records[0].watch}: {subject}", "", sections_of(items), total - len(records))


def _publisher(event: Event) -> str:
    """A bare IP address tells a reader less than the feed's name."""
    host = event.publisher or ""
    return host if host.strip("0123456789.") or not event.feed else event.feed.name


def _link(url: str | None) -> str | None:
    """Only a web address, with nothing in it that markup or a chat service would act on."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    return quote(url, safe="%/:?=&#+,;", errors="replace")
