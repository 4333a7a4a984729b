"""Finding the fingerprints that differ in few bits, which no index of SQLite can."""

import re
from array import array

from stream.archive.keys import PER_DAY
from stream.archive.sqlite.database import Database
from stream.records.event import Event

_FINGERPRINT = re.compile(r"(?!0{16})[0-9a-f]{16}")
#: Texts this short are alike by chance: "Read the full story on our site."
_SHORTEST_REPRINT = 120
#: After reading so many, of 16 bytes each, only the days in use are kept. An empty day counts as some.
_MOST_KEPT, _A_DAY = 1_000_000, 30


def fingerprint_of(event: Event) -> int | None:
    telling = len(event.text) >= _SHORTEST_REPRINT and _FINGERPRINT.fullmatch(event.fingerprint)
    return int.from_bytes(bytes.fromhex(event.fingerprint), signed=True) if telling else None


class Fingerprints:
    """Those of the days that were asked for, kept in memory."""

    def __init__(self, archive: Database) -> None:
        self._archive = archive
        #: Keys and fingerprints of the articles up to `_sequence`.
        self._days: dict[int, tuple[array[int], array[int]]] = {}
        self._sequence: int = archive.recall("sequence")
        self._kept = 0

    def near(self, fingerprint: int, low: int, high: int, distance: int) -> list[int]:
        """The keys from `low` to `high`, closest first. Some may since have been removed."""
        import numpy as np

        days = range(low // PER_DAY, high // PER_DAY + 1)
        if self._kept > _MOST_KEPT:
            self._days, self._kept = {day: self._days[day] for day in days if day in self._days}, 0
        self._read_arrivals()
        found: list[tuple[int, int]] = []
        for day in days:
            keys, fingerprints = self._days.get(day) or self._read_day(day)
            if keys:
                bits = np.bitwise_count((np.frombuffer(fingerprints, np.int64) ^ fingerprint).view(np.uint64))
                found += [(bits[at], keys[at]) for at in (bits <= distance).nonzero()[0].tolist()]
        return [key for _, key in sorted(found) if low <= key <= high]

    def _read_arrivals(self) -> None:
        sql = "SELECT seq, key, fingerprint FROM articles WHERE seq > ? ORDER BY seq"
        for seq, key, fingerprint in self._archive.db.execute(sql, (self._sequence,)):
            self._sequence = seq
            if fingerprint is not None and (day := self._days.get(key // PER_DAY)):
                day[0].append(key)
                day[1].append(fingerprint)
                self._kept += 1

    def forget_day(self, key: int) -> None:
        self._days.pop(key // PER_DAY, None)

    def _read_day(self, day: int) -> tuple["array[int]", "array[int]"]:
        rows = self._archive.db.execute(
            """SELECT key, fingerprint FROM articles
               WHERE key >= ? AND key < ? AND +seq <= ? AND fingerprint NOT NULL""",
            (day * PER_DAY, (day + 1) * PER_DAY, self._sequence),
        ).fetchall()
        self._kept += len(rows) + _A_DAY
        self._days[day] = array("q", (key for key, _ in rows)), array("q", (own for _, own in rows))
        return self._days[day]
