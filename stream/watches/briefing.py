"""A period's news by company and theme, each story once; and sending that daily."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from heapq import nlargest
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from classifier.activity_types import ACTIVITY_TYPES
from stream.archive import Archive
from stream.archive.facets import SUBJECT_SALIENCE
from stream.archive.filter import Filter
from stream.archive.keys import DAY, key_at, seconds
from stream.archive.matching import Match, Matcher, Searchable
from stream.archive.results import Found, Outline
from stream.database import transaction
from stream.terminal import counted
from stream.watches.deliveries import enqueue
from stream.watches.digest import BriefingRecord, Digest, DigestItem, item_of, sections_of
from stream.watches.watch import Watch

#: Mail clients cut a message of over about 100 kB.
MOST_STORIES = 80
#: Each watch's newest so many articles are considered.
MOST_ARTICLES = 250_000
#: So many stories are read to see how many publishers report them, each by its first and last articles.
_STORIES_READ, _REPORTS_READ = 2 * MOST_STORIES, 8
#: An article that came after one briefing is in the next, if it was published no longer ago than this.
_LATE = timedelta(days=3)
_LONGEST_DAILY_SECONDS = 7 * DAY
_ALL_NEWS = Watch(name="", filter=Filter().narrowed("status", "tagged"))


@dataclass(slots=True)
class _Story:
    id: str
    #: The first watch that matches it, and its newest article that does.
    watch: Watch
    matched: int
    keys: set[int] = field(default_factory=set)


def briefing(
    archive: Archive, watches: Sequence[Watch], since: datetime, now: datetime, zone: tzinfo
) -> Digest:
    """Of what these watches match or, with none, of all the news that has a sector."""
    stories, is_whole = _stories(archive, watches, since)
    matcher = cache(Matcher)
    items = []
    for story in _likeliest(archive, stories, since):
        keys = sorted(story.keys)
        reports = archive.load(sorted({*keys[:_REPORTS_READ], *keys[-_REPORTS_READ:], story.matched}))
        for found in (found for found in reports if found.key == story.matched):
            item = item_of(story.id, [report.event for report in reports])
            item = replace(item, time=item.time.astimezone(zone), reports=len(keys))
            items.append((_heading(story.watch.name, matcher(story.watch.filter), found), item))
    chosen = nlargest(MOST_STORIES, items, key=lambda pair: _weight(pair[1]))
    chosen.sort(key=lambda pair: (pair[0], -pair[1].time.timestamp()))
    count = counted(len(stories), "story", "stories") if stories else "Nothing new"
    period = f"{since.astimezone(zone):%d %b %H:%M} to {now.astimezone(zone):%d %b %Y %H:%M %Z}"
    return Digest(
        f"Briefing: {watches[0].name}" if len(watches) == 1 else "Briefing",
        f"{'' if is_whole else 'At least '}{count}, {period}",
        sections_of((heading, item) for (_, heading), item in chosen),
        len(stories) - len(chosen),
    )


def queue_due_briefing(db: sqlite3.Connection, archive: Archive, now: float) -> bool:
    """True if there was one. One that was missed is sent late, and covers the time since the one before."""
    # A time too far ahead was set by a clock that has since been put back.
    row = db.execute(
        """SELECT id, definition, last_briefing, next_briefing FROM watches JOIN definitions ON watch = id
           WHERE next_briefing <= ? OR next_briefing > ? LIMIT 1""",
        (now, now + 2 * DAY),
    ).fetchone()
    if not row:
        return False
    id, definition, last, due = row
    watch = msgspec.json.decode(definition, type=Watch)
    assert watch.briefing
    since = max(last, now - _LONGEST_DAILY_SECONDS) if last < now else now - DAY
    period = datetime.fromtimestamp(since, UTC), datetime.fromtimestamp(now, UTC)
    digest = briefing(archive, [watch], *period, ZoneInfo(watch.briefing.zone))
    with transaction(db):
        # Another process may have sent it meanwhile.
        sql = "UPDATE watches SET last_briefing = ?, next_briefing = ? WHERE id = ? AND next_briefing = ?"
        if db.execute(sql, (now, watch.briefing.next_after(now), id, due)).rowcount:
            record = BriefingRecord(watch=watch.name, briefing=digest)
            enqueue(db, id, f"briefing_{watch.name}_{min(due, now):.0f}", record, now)
    return True


def _stories(archive: Archive, watches: Sequence[Watch], since: datetime) -> tuple[list[_Story], bool]:
    """And whether those are all of them."""
    stories, is_whole = dict[str, _Story](), True
    # Only a watch's briefing follows an earlier one.
    period = Filter(since=since - _LATE if watches else since)
    for watch in _searches(watches) or [_ALL_NEWS]:
        outlines = archive.outlines(watch.filter & period, MOST_ARTICLES)
        is_whole &= len(outlines) < MOST_ARTICLES
        for key, id, _ in _new(archive, outlines, since):
            if id not in stories:
                stories[id] = _Story(id, watch, key)
            stories[id].keys.add(key)
    return list(stories.values()), is_whole


def _searches(watches: Sequence[Watch]) -> list[Watch]:
    """Portfolios that differ only in their companies become one, since a search reads the whole period.

    They come first: a story about a watched company stands under it, even if it is on a watched theme too.
    """
    alike, others = defaultdict(list), []
    for watch in watches:
        rest = tuple(choice for choice in watch.filter.choices if choice.kind != "company")
        if len(rest) == len(watch.filter.choices) - 1:
            alike[replace(watch.filter, choices=rest, subsidiaries=())].append(watch.filter)
        else:
            others.append(watch)
    merged = []
    for shared, filters in alike.items():
        subsidiaries = tuple({pair for filter in filters for pair in filter.subsidiaries})
        companies = (id for filter in filters for id in filter.values("company"))
        merged.append(
            Watch(name="", filter=replace(shared, subsidiaries=subsidiaries).narrowed("company", *companies))
        )
    return merged + sorted(others, key=lambda watch: not watch.filter.values("company"))


def _new(archive: Archive, outlines: list[Outline], since: datetime) -> Iterator[Outline]:
    """Those published since then, and earlier ones that came late and are no backfill."""
    first_key, start = key_at(since), seconds(since)
    for outline in outlines:
        if outline.key >= first_key or (
            outline.stored >= start and any(not f.event.backfill for f in archive.load([outline.key]))
        ):
            yield outline


def _likeliest(archive: Archive, stories: list[_Story], since: datetime) -> list[_Story]:
    """As `_weight` would choose them, as far as can be told without reading them."""
    if len(stories) <= _STORIES_READ:
        return stories
    with_activity = Filter(since=since).narrowed("activity", *ACTIVITY_TYPES)
    eventful = {outline.story for outline in archive.outlines(with_activity, MOST_ARTICLES)}
    return nlargest(_STORIES_READ, stories, key=lambda s: (len(s.keys), s.id in eventful, s.matched))


def _weight(item: DigestItem) -> tuple[int, bool, datetime]:
    return len(item.sources), bool(item.statements), item.time


def _heading(watch: str, matcher: Matcher, found: Found) -> tuple[bool, str]:
    """Whether it is a theme, which comes after the companies, and its words."""
    event = found.event
    match = matcher.match(Searchable(event, found.relation)) or Match()
    if match.words and not match.companies:
        return True, watch
    watched = [company for company in event.companies if company.id in match.companies]
    if companies := watched or [c for c in event.companies if c.salience >= SUBJECT_SALIENCE]:
        return False, max(companies, key=lambda company: company.salience).name
    return True, event.sectors[0].name if event.sectors else "Other news"
