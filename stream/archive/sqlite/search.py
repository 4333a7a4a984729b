"""Finding and counting articles: one walk back through the index, with further checks on each match."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass

from stream.archive.facets import ALL
from stream.archive.filter import Condition, Filter
from stream.archive.interface import Search
from stream.archive.keys import END, PER_DAY
from stream.archive.query import Every, parse_query
from stream.archive.results import Count, Outline, Results
from stream.archive.sqlite.database import LISTED, Database
from stream.archive.sqlite.index import NOTHING, PER_WEEK, any_of, either, expression, week_word

#: So many articles are searched before any time limit applies.
LEAST_SEARCHED = 50_000
#: Weeks are searched together until they have so many articles, or are so many.
STRETCH, _MOST_WEEKS = 10_000, 26
#: The index steps through all the alternatives for each match, so longer lists are checked in a table.
MOST_ALTERNATIVES = 100
_ANYTHING = frozenset[str]()


@dataclass(frozen=True)
class _Plan:
    query: Every
    about: bool
    #: Expressions for the index, and SQL about the article `found`, with its parameters.
    facets: list[str]
    checks: str
    parameters: list[str]

    def select(self, low: int, high: int, weeks: list[int]) -> tuple[str, list[object]]:
        """SQL for the keys, as `found`."""
        within = f"found >= ? AND found < ?{self.checks}"
        if not self.facets and not self.query.parts:
            return f"SELECT key AS found FROM articles WHERE {within}", [low, high, *self.parameters]
        bound = [either(map(week_word, weeks))] if weeks else []
        words = expression(self.query, self.about, self.facets + bound)
        return f"SELECT rowid AS found FROM words(?) WHERE {within}", [words, low, high, *self.parameters]


class SqliteSearch(Database, Search):
    def search(
        self, filter: Filter, *, before: int = END, limit: int = 50, seconds: float | None = None
    ) -> Results:
        keys: list[int] = []
        for sql, values, stopped_at in self._steps(filter, before, seconds, LEAST_SEARCHED):
            if stopped_at is not None:
                return Results(self.load(keys), stopped_at, cut_short=True)
            keys += self.column(f"{sql} ORDER BY found DESC LIMIT ?", *values, limit + 1 - len(keys))
            if len(keys) > limit:
                return Results(self.load(keys[:limit]), keys[limit - 1])
        return Results(self.load(keys), None)

    def outlines(self, filter: Filter, limit: int) -> list[Outline]:
        sql, values = self._all(filter)
        joined = f"""SELECT found, coalesce(story, id), stored FROM ({sql})
                     JOIN articles AS own ON own.key = found ORDER BY found DESC LIMIT ?"""
        return [Outline(*row) for row in self.db.execute(joined, [*values, limit])]

    def matches(self, filter: Filter, seconds: float | None = None) -> Count:
        groups = list(filter.groups()) or [(ALL[0], frozenset([ALL[1]]))]
        if len(groups) == 1 and filter == Filter(choices=filter.choices, subsidiaries=filter.subsidiaries):
            ((kind, ids),) = groups
            sql = f"SELECT articles FROM totals WHERE kind = ? AND value IN {LISTED}"
            if len(totals := self.column(sql, kind, json.dumps(list(ids)))) < 2:
                return Count(sum(totals))
        articles = 0
        steps = (
            [(*self._all(filter), None)] if seconds is None else self._steps(filter, END, seconds, least=1)
        )
        for sql, values, stopped_at in steps:
            if stopped_at is not None:
                return Count(articles, exact=False)
            articles += self.scalar(f"SELECT count(*) FROM ({sql})", *values)
        return Count(articles)

    def matches_by_feed(self, filter: Filter) -> dict[str, int]:
        sql, values = self._all(filter)
        joined = f"SELECT feed, count(*) FROM ({sql}) JOIN articles AS own ON own.key = found GROUP BY feed"
        return dict(self.db.execute(joined, values))

    def _steps(
        self, filter: Filter, before: int, seconds: float | None, least: int
    ) -> Iterator[tuple[str, list[object], int | None]]:
        """Queries for stretches of keys, newest first.

        Once time is up and `least` articles have been searched, each comes with its upper key.
        """
        deadline = None if seconds is None else time.monotonic() + seconds
        plan, (low, high) = self._plan(filter), filter.key_range()
        if not (plan.facets or plan.query.parts or plan.checks):
            yield *plan.select(low, min(high, before), []), None
            return
        for start, end, weeks, searched in self._stretches(low, min(high, before)):
            is_late = deadline and searched >= least and time.monotonic() > deadline
            yield *plan.select(start, end, weeks), end if is_late else None

    def _all(self, filter: Filter) -> tuple[str, list[object]]:
        return self._plan(filter).select(*filter.key_range(), [])

    def _plan(self, filter: Filter) -> _Plan:
        facets, conditions = [], filter.conditions()
        is_checked = any(condition.companies for condition in conditions)
        for kind, values in filter.groups():
            if len(values) > MOST_ALTERNATIVES:
                sql = f"SELECT value FROM totals WHERE kind = ? AND value IN {LISTED}"
                values = frozenset(self.column(sql, kind, json.dumps(list(values))))
            if kind != "company" or len(values) <= MOST_ALTERNATIVES:
                facets.append(any_of(kind, values) if values else NOTHING)
            elif not is_checked:
                conditions.append(Condition(values, _ANYTHING, _ANYTHING, _ANYTHING, about=False))
        checks = [_check(condition) for condition in conditions]
        if filter.first:
            checks.append(("SELECT 1 FROM articles AS own WHERE own.key = found AND relation = 'first'", []))
        return _Plan(
            parse_query(filter.words),
            filter.about,
            facets,
            "".join(f" AND EXISTS ({sql})" for sql, _ in checks),
            [parameter for _, parameters in checks for parameter in parameters],
        )

    def _stretches(self, low: int, high: int) -> Iterator[tuple[int, int, list[int], int]]:
        """Ranges of keys, newest first, each with its weeks and the articles in the ranges before.

        The index stops at a lower key only on finding a match below it. The weeks' words stop it in time.
        """
        left = self.db.execute(
            "SELECT day / 7, sum(articles) FROM days WHERE kind = ? AND day <= ? GROUP BY 1 ORDER BY 1",
            (ALL[0], (high - 1) // PER_DAY),
        ).fetchall()
        searched, unsearched = 0, sum(articles for _, articles in left)
        while high > low:
            if unsearched <= LEAST_SEARCHED:
                yield low, high, [], searched
                return
            weeks, size = list[int](), 0
            while left and size < STRETCH and len(weeks) < _MOST_WEEKS:
                week, articles = left.pop()
                weeks.append(week)
                size += articles
            start = max(weeks[-1] * PER_WEEK, low)
            yield start, high, weeks, searched
            high, searched, unsearched = start, searched + size, unsearched - size


def _check(condition: Condition) -> tuple[str, list[str]]:
    companies, activities, roles, statuses, about = condition
    sql = "SELECT 1 FROM involvements AS own WHERE own.key = found" + " AND about" * about
    parameters = []
    # A plus keeps SQLite from looking up each of the values in turn.
    for column, values in ("activity", activities), ("role", roles), ("status", statuses):
        if values:
            sql += f" AND +{column} IN {LISTED}"
            parameters.append(json.dumps(list(values)))
    if companies:
        sql += f" AND (+company IN {LISTED} OR (parent != '' AND +parent IN {LISTED}))"
        parameters += 2 * [json.dumps(list(companies))]
    return sql, parameters
