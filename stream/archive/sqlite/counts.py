"""The counts that are kept as articles come and go."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime

from classifier.text.tokens import fold
from stream.archive.facets import ALL
from stream.archive.interface import Counts
from stream.archive.keys import HOUR, seconds
from stream.archive.results import Total
from stream.archive.sqlite.database import LISTED, Database

_BY_NAME = "SELECT value FROM totals INDEXED BY totals_by_name WHERE kind = ?1"


class SqliteCounts(Database, Counts):
    def count(self) -> int:
        return total.articles if (total := self.total(*ALL)) else 0

    def total(self, kind: str, value: str) -> Total | None:
        return next(iter(self._totals("value = ?2", kind, value)), None)

    def totals(self, kind: str, limit: int, starting: str = "") -> list[Total]:
        if not starting:
            return self._totals("TRUE ORDER BY articles DESC LIMIT ?2", kind, limit)
        start = fold(starting)
        values = f"{_BY_NAME} AND folded >= ?2 AND folded < ?3 ORDER BY articles DESC LIMIT ?4"
        return self._totals(
            f"value IN ({values}) ORDER BY +articles DESC", kind, start, start + "\U0010ffff", limit
        )

    def named(self, kind: str, name: str) -> Total | None:
        value = self.scalar(f"{_BY_NAME} AND folded = ?2 ORDER BY articles DESC LIMIT 1", kind, fold(name))
        return None if value is None else self.total(kind, value)

    def daily(self, kind: str, values: Iterable[str], days: range) -> dict[str, list[int]]:
        series = {value: [0] * len(days) for value in values}
        rows = self.db.execute(
            f"SELECT value, day, articles FROM days WHERE kind = ? AND day IN {LISTED} AND value IN {LISTED}",
            (kind, json.dumps(list(days)), json.dumps(list(series))),
        )
        for value, day, articles in rows:
            series[value][day - days.start] = articles
        return series

    def within(self, kind: str, days: range, limit: int | None = None) -> dict[str, int]:
        sql = """SELECT value, sum(articles) FROM days WHERE kind = ? AND day >= ? AND day < ?
                 GROUP BY value ORDER BY 2 DESC LIMIT ?"""
        return dict(self.db.execute(sql, (kind, days.start, days.stop, limit or -1)))

    def flow(self, now: datetime, hours: int = 24) -> list[tuple[datetime, int]]:
        last = seconds(now) // HOUR
        counts = dict(self.db.execute("SELECT hour, articles FROM hours WHERE hour > ?", (last - hours,)))
        return [
            (datetime.fromtimestamp(hour * HOUR, UTC), counts.get(hour, 0))
            for hour in range(last - hours + 1, last + 1)
        ]

    def _totals(self, where: str, *values: object) -> list[Total]:
        sql = f"SELECT value, name, articles FROM totals WHERE kind = ?1 AND {where}"
        return [Total(*row) for row in self.db.execute(sql, values)]
