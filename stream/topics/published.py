"""The workers' memory of the articles that have had their event, by which each gets only one."""

import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

import msgspec

from stream.database import transaction
from stream.home.clock import HomeClock
from stream.settings import Settings
from stream.topics.interface import Published
from stream.topics.limits import memory_span

TABLE = """
    CREATE TABLE published (
        id TEXT PRIMARY KEY, revision INTEGER NOT NULL, version INTEGER NOT NULL,
        has_page INTEGER NOT NULL, digest INTEGER NOT NULL, noted INTEGER NOT NULL
    ) WITHOUT ROWID;
"""
_COLUMNS = "id, revision, version, has_page, digest"
_EXPIRE_EVERY_SECONDS = 3600
_AT_ONCE = 5000


class PublishedTable:
    def __init__(self, db: sqlite3.Connection, settings: Settings) -> None:
        self._db = db
        self._clock = HomeClock(settings.home)
        self._span = memory_span(settings.topic_retention).total_seconds()
        self._expiry_due = 0.0

    def recall(self, ids: Collection[str]) -> dict[str, Published]:
        query = f"SELECT {_COLUMNS} FROM published WHERE id = ?"
        return _entries(row for id in ids for row in self._db.execute(query, (id,)))

    def everything(self) -> Iterator[dict[str, Published]]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM published")
        while entries := _entries(islice(rows, _AT_ONCE)):
            yield entries

    def note(self, entries: Mapping[str, Published]) -> None:
        """Only a later entry replaces one, so they may come in any order, and twice."""
        noted = int(self._clock.stamp())
        with transaction(self._db):
            self._db.executemany(
                """INSERT INTO published VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (id) DO UPDATE
                   SET revision = ?2, version = ?3, has_page = ?4, digest = ?5, noted = ?6
                   WHERE (?2, ?3) > (revision, version)""",
                ((id, *msgspec.structs.astuple(entry), noted) for id, entry in entries.items()),
            )
            if time.monotonic() >= self._expiry_due:
                self._expiry_due = time.monotonic() + _EXPIRE_EVERY_SECONDS
                self._db.execute("DELETE FROM published WHERE noted < ?", (self._clock.now() - self._span,))


def _entries(rows: Iterator[tuple[str, int, int, int, int]]) -> dict[str, Published]:
    return {
        id: Published(revision, version, bool(page), digest) for id, revision, version, page, digest in rows
    }
