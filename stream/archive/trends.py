"""What is unusually busy, and what a company or a sector appears with."""

import math
from collections import Counter
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from stream.archive.companies import with_companies
from stream.archive.facets import ALL, SALIENT
from stream.archive.filter import Filter
from stream.archive.interface import Archive
from stream.archive.keys import DAY, seconds
from stream.archive.results import Total

if TYPE_CHECKING:
    from classifier.knowledge import Knowledge

#: Today and yesterday are compared with the four weeks before.
RECENT_DAYS, USUAL_DAYS = 2, 28
_LEAST_ARTICLES, _LEAST_RATIO, _LEAST_SURPRISE = 3, 1.5, 3.0
_LEAST_HISTORY, _LEAST_FEED_HISTORY = 30, 5
_MOST_CANDIDATES, _MOST_CHECKED = 300, 30
#: The latest articles, which say what is worth counting.
_SAMPLE = 200
#: A subject with more articles is counted over its last days only.
_MOST_COUNTED, _COUNTED_DAYS = 20_000, 30


class Surge(Struct, frozen=True):
    value: str
    name: str
    articles: int
    expected: float

    @property
    def surprise(self) -> float:
        """In standard deviations: those of a count, and of the news's own ups and downs."""
        return (self.articles - self.expected) / math.sqrt(0.5 + self.expected + (0.1 * self.expected) ** 2)

    @property
    def is_unusual(self) -> bool:
        return (
            self.articles >= max(_LEAST_ARTICLES, _LEAST_RATIO * self.expected)
            and self.surprise >= _LEAST_SURPRISE
        )


class Alongside(Struct, frozen=True):
    #: Narrowed to one of the companies or sectors, it finds as many articles as their figure says.
    filter: Filter
    companies: list[Total]
    sectors: list[Total]


def day_of(moment: datetime) -> int:
    return seconds(moment) // DAY


def start_of(day: int) -> datetime:
    return datetime.fromtimestamp(day * DAY, UTC)


def surges(archive: Archive, kind: str, now: datetime, limit: int) -> list[Surge]:
    """Those with well above their usual share of the news, both in all and feed by feed."""
    first = day_of(now) - RECENT_DAYS + 1
    usual, recent = range(first - USUAL_DAYS, first), range(first, first + RECENT_DAYS)
    before, lately = (sum(archive.within(ALL[0], days).values()) for days in (usual, recent))
    if before < _LEAST_HISTORY:
        return []
    busiest = archive.within(kind, recent, _MOST_CANDIDATES)
    history = archive.daily(kind, busiest, usual)
    in_all = [Surge(value, "", n, sum(history[value]) * lately / before) for value, n in busiest.items()]
    candidates = sorted((s for s in in_all if s.is_unusual), key=lambda s: -s.surprise)[:_MOST_CHECKED]
    if not candidates:
        return []
    growth = _growth_of_feeds(archive, usual, recent, before, lately)
    found = (_by_feed(archive, kind, candidate.value, usual, recent, growth) for candidate in candidates)
    return sorted((surge for surge in found if surge.is_unusual), key=lambda surge: -surge.surprise)[:limit]


def alongside(
    archive: Archive, filter: Filter, limit: int, knowledge: "Knowledge | None" = None
) -> Alongside:
    """The companies and sectors that most often come with the filter's latest articles."""
    latest = archive.search(filter, limit=_SAMPLE).found
    if archive.matches(filter).articles > _MOST_COUNTED:
        since = start_of(day_of(latest[0].time) - _COUNTED_DAYS + 1)
        filter, latest = filter & Filter(since=since), [found for found in latest if found.time >= since]
    events = [found.event for found in latest]
    own = {id for kind, ids in filter.groups() if kind == "company" for id in ids}
    names = {company.id: company.name for event in events for company in event.companies}
    companies = Counter(
        c.id for e in events for c in e.companies if c.salience >= SALIENT and c.id not in own
    )
    sectors = Counter((sector.id, sector.name) for event in events for sector in event.sectors)

    of_companies = [
        Total(id, names[id], archive.matches(with_companies(filter, [id], knowledge)).articles)
        for id, _ in companies.most_common(limit)
    ]
    of_sectors = [
        Total(id, name, archive.matches(filter.narrowed("sector", id)).articles)
        for (id, name), _ in sectors.most_common(limit)
    ]
    return Alongside(filter, *(sorted(own, key=lambda t: -t.articles) for own in (of_companies, of_sectors)))


def _growth_of_feeds(
    archive: Archive, usual: range, recent: range, before: int, lately: int
) -> dict[str, float]:
    """Each feed's recent articles over its usual ones. A feed that is too new to tell is left out."""
    then, now = archive.within("feed", usual), archive.within("feed", recent)
    then[""], now[""] = before - sum(then.values()), lately - sum(now.values())
    return {feed: now.get(feed, 0) / n for feed, n in then.items() if n >= _LEAST_FEED_HISTORY}


def _by_feed(
    archive: Archive, kind: str, value: str, usual: range, recent: range, growth: dict[str, float]
) -> Surge:
    """Each feed is expected to give it the share that it used to, and a new feed what it does give."""
    then, now = (
        archive.matches_by_feed(
            Filter(since=start_of(days.start), until=start_of(days.stop)).narrowed(kind, value)
        )
        for days in (usual, recent)
    )
    expected = sum(n * growth.get(feed, 0) for feed, n in then.items())
    expected += sum(n for feed, n in now.items() if feed not in growth)
    total = archive.total(kind, value)
    return Surge(value, total.name if total else value, sum(now.values()), expected)
