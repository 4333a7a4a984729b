"""Counts of articles: in all, by day, and against the usual."""

import json
import math
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from classifier.text.tokens import fold
from stream.archive.keys import PER_DAY, key_at
from stream.archive.store import Archive
from stream.archive.terms import ALL, Facet

#: Today and yesterday are compared with the four weeks before.
RECENT_DAYS, USUAL_DAYS = 2, 28
_LEAST_ARTICLES, _LEAST_RATIO, _LEAST_SURPRISE = 3, 1.5, 3.0
_LEAST_HISTORY = 30
_MOST_CANDIDATES = 300


class Total(Struct, frozen=True):
    value: str
    name: str
    articles: int


class Surge(Struct, frozen=True):
    value: str
    name: str
    articles: int
    expected: float

    @property
    def surprise(self) -> float:
        """In standard deviations: those of a count, and of the news's own ups and downs."""
        return (self.articles - self.expected) / math.sqrt(0.5 + self.expected + (0.1 * self.expected) ** 2)


def day_of(moment: datetime) -> int:
    return key_at(moment) // PER_DAY


def totals(archive: Archive, kind: str, limit: int, starting: str = "") -> list[Total]:
    """The most frequent values of a filter, of those whose name starts like this."""
    if starting:
        start = fold(starting)
        rows = archive.db.execute(
            """SELECT value, name, articles FROM totals WHERE kind = ?1 AND value IN (
                   SELECT value FROM totals INDEXED BY totals_by_name
                   WHERE kind = ?1 AND folded >= ?2 AND folded < ?3 ORDER BY articles DESC LIMIT ?4
               ) ORDER BY +articles DESC""",
            (kind, start, start + "\U0010ffff", limit),
        )
    else:
        sql = "SELECT value, name, articles FROM totals WHERE kind = ? ORDER BY articles DESC LIMIT ?"
        rows = archive.db.execute(sql, (kind, limit))
    return [Total(*row) for row in rows]


def total(archive: Archive, facet: Facet) -> Total | None:
    sql = "SELECT value, name, articles FROM totals WHERE kind = ? AND value = ?"
    row = archive.db.execute(sql, facet).fetchone()
    return Total(*row) if row else None


def daily(archive: Archive, kind: str, values: Iterable[str], days: range) -> dict[str, list[int]]:
    """For each value, its articles on each of these days."""
    series = {value: [0] * len(days) for value in values}
    rows = archive.db.execute(
        """SELECT value, day, articles FROM days WHERE kind = ?
           AND day IN (SELECT value FROM json_each(?)) AND value IN (SELECT value FROM json_each(?))""",
        (kind, json.dumps(list(days)), json.dumps(list(series))),
    )
    for value, day, articles in rows:
        series[value][day - days.start] = articles
    return series


def surges(archive: Archive, kind: str, now: datetime, limit: int) -> list[Surge]:
    """Those with well above their usual share of the news, so that a new feed makes nothing busy."""
    first = day_of(now) - RECENT_DAYS + 1
    everything = daily(archive, ALL[0], [ALL[1]], range(first - USUAL_DAYS, first + RECENT_DAYS))[ALL[1]]
    before, lately = sum(everything[:USUAL_DAYS]), sum(everything[USUAL_DAYS:])
    if before < _LEAST_HISTORY:
        return []
    recent = archive.db.execute(
        """SELECT value, sum(articles) FROM days WHERE kind = ? AND day >= ?
           GROUP BY value HAVING sum(articles) >= ? ORDER BY 2 DESC LIMIT ?""",
        (kind, first, _LEAST_ARTICLES, _MOST_CANDIDATES),
    ).fetchall()
    usual = daily(archive, kind, (value for value, _ in recent), range(first - USUAL_DAYS, first))
    found = []
    for value, articles in recent:
        named = total(archive, (kind, value))
        surge = Surge(value, named.name if named else value, articles, sum(usual[value]) * lately / before)
        if articles >= _LEAST_RATIO * surge.expected and surge.surprise >= _LEAST_SURPRISE:
            found.append(surge)
    return sorted(found, key=lambda surge: -surge.surprise)[:limit]
