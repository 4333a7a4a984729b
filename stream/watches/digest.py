"""News for people to read: an alert, the summary of a flood, or a briefing."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Literal
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from stream.archive.keys import first_key, time_of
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
        # With nothing in it that markup or a chat service would act on.
        link = web_link(quote(event.url or "", safe="%/:?=&#+,;", errors="replace"))
        sources.setdefault(name := source_name(event), Source(event.id, name, link))
    return DigestItem(
        story,
        (lead.title or lead.text or "Untitled")[:_LONGEST_HEADLINE],
        time_of(first_key(lead)),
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


def without_articles(digest: Digest, ids: Collection[str]) -> Digest:
    """A story that has one of them as a source is only counted."""
    items = [(section.heading, item) for section in digest.sections for item in section.items]
    kept = [(heading, item) for heading, item in items if all(s.id not in ids for s in item.sources)]
    return replace(digest, sections=sections_of(kept), left_out=digest.left_out + len(items) - len(kept))


def source_name(event: Event) -> str:
    """The publisher, unless it is a bare address that says less than the feed's name."""
    named = event.publisher and not re.fullmatch(r"[\d.]+|.*:.*|localhost", event.publisher)
    return (event.feed.name if event.feed and not named else event.publisher) or "Unknown source"


def web_link(url: str | None) -> str | None:
    """A publisher's address, if it is safe to link to."""
    return url if url and url.lower().startswith(("http://", "https://")) else None
