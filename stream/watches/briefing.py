"""A period's news by company and theme, each story once."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, tzinfo
from itertools import islice

from msgspec.structs import replace

from stream.archive import Archive
from stream.archive.filter import Filter
from stream.archive.matching import Match, Matcher, Searchable
from stream.records.event import Event
from stream.watches.digest import Digest, DigestItem, item_of, sections_of
from stream.watches.watch import Watch

#: Mail clients cut a message of over about 100 kB.
MOST_STORIES = 80
_MOST_ARTICLES = 20_000
#: An article that came after one briefing is in the next, if it was published no longer ago than this.
_LATE = timedelta(days=3)
_MAIN_SALIENCE = 0.5
_REST = "Other news"


def briefing(
    archive: Archive, watches: Sequence[Watch], since: datetime, now: datetime, zone: tzinfo
) -> Digest:
    """Of what these watches match or, with none, of all the news that has a sector."""
    headings: dict[str, tuple[bool, str]] = {}
    reports: dict[str, dict[str, Event]] = {}
    # A story about a watched company stands under it, even if it is on a watched theme too.
    ordered = sorted(watches, key=lambda watch: not watch.filter.values("company"))
    for story, heading, event in islice(_articles(archive, ordered, since), _MOST_ARTICLES):
        headings.setdefault(story, heading)
        reports.setdefault(story, {})[event.id] = replace(event, text=event.text[:300])
    items = [item_of(story, sorted(events.values(), key=_time)) for story, events in reports.items()]
    chosen = sorted(items, key=_weight, reverse=True)[:MOST_STORIES]
    chosen.sort(key=lambda item: (*headings[item.story], -item.time.timestamp()))
    period = f"{since.astimezone(zone):%d %b %H:%M} to {now.astimezone(zone):%d %b %Y %H:%M %Z}"
    count = {0: "Nothing new", 1: "1 story"}.get(len(items), f"{len(items):,} stories")
    return Digest(
        f"Briefing: {watches[0].name}" if len(watches) == 1 else "Briefing",
        f"{count}, {period}",
        sections_of((headings[i.story][1], replace(i, time=i.time.astimezone(zone))) for i in chosen),
        len(items) - len(chosen),
    )


def _articles(
    archive: Archive, watches: Sequence[Watch], since: datetime
) -> Iterator[tuple[str, tuple[bool, str], Event]]:
    # Only a watch's briefing follows an earlier one.
    earliest = since - _LATE if watches else since
    for watch in watches or [Watch(name="", filter=Filter().narrowed("status", "tagged"))]:
        matcher = Matcher(watch.filter)
        for found in archive.search_all(watch.filter & Filter(since=earliest)):
            event = found.event
            is_new = _time(event) >= since or (event.first_seen >= since and not event.backfill)
            if is_new and (match := matcher.match(Searchable(event, found.relation))):
                yield found.story or event.id, _heading(watch, event, match), event


def _heading(watch: Watch, event: Event, match: Match) -> tuple[bool, str]:
    """Whether it is a theme, which comes after the companies, and its words."""
    if match.words and not match.companies:
        return True, watch.name
    companies = [c for c in event.companies if c.id in match.companies] or [
        c for c in event.companies if c.salience >= _MAIN_SALIENCE
    ]
    if companies:
        return False, max(companies, key=lambda company: company.salience).name
    return True, event.sectors[0].name if event.sectors else _REST


def _weight(item: DigestItem) -> tuple[int, bool, datetime]:
    return len(item.sources), bool(item.statements), item.time


def _time(event: Event) -> datetime:
    return event.published or event.first_seen
