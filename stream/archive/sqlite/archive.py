"""The parts of the SQLite archive, put together."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

from stream.archive.interface import Archive, ArchiveError, Writer
from stream.archive.results import Health
from stream.archive.sqlite.articles import SqliteArticles
from stream.archive.sqlite.counts import SqliteCounts
from stream.archive.sqlite.indexing import finish_migration
from stream.archive.sqlite.labels import SqliteLabels
from stream.archive.sqlite.search import SqliteSearch
from stream.archive.sqlite.stories import UNGROUPED, SqliteStories
from stream.archive.sqlite.writer import SqliteWriter
from stream.database import BUSY_SECONDS, transaction
from stream.home.clock import HomeClock


class SqliteArchive(SqliteArticles, SqliteLabels, SqliteSearch, SqliteCounts, SqliteStories, Archive):
    def __init__(self, path: Path, clock: HomeClock, wait_seconds: float = BUSY_SECONDS) -> None:
        super().__init__(path)
        self.clock = clock
        self._writer: SqliteWriter | None = None
        finish_migration(self)
        self.db.execute(f"PRAGMA busy_timeout = {round(wait_seconds * 1000)}")

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        if self._writer:
            yield self._writer
            return
        try:
            with transaction(self.db):
                self._writer = SqliteWriter(self)
                yield self._writer
                self._writer.finish()
        except sqlite3.OperationalError as error:
            raise ArchiveError(f"cannot write to the archive: {error}") from error
        finally:
            self._writer = None

    def health(self) -> Health:
        sql = f"SELECT count(*) FROM {UNGROUPED}"
        skipped, missed = self.recall("skipped"), self.recall("missed")
        return Health(self.count(), self.label_count(), skipped, missed, self.scalar(sql))

    def version(self) -> int:
        return crc32(
            repr((self.column("SELECT value FROM state"), self.label_sequence, self.count())).encode()
        )
