"""Opening the archive and reading it in order."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import zstandard
from msgspec import Struct

from stream.archive.keys import seconds
from stream.archive.schema import MIGRATIONS
from stream.archive.terms import ALL
from stream.database import open_database
from stream.records.event import Event
from stream.records.label import Label, decode_label
from stream.topics.interface import Closing

_CHUNK = 500
EVENTS = msgspec.json.Decoder(Event)


class StoredLabel(Struct, frozen=True):
    #: Rises whenever a label is added, changed or withdrawn.
    seq: int
    id: str
    #: None once withdrawn.
    label: Label | None


def archive_path(home: Path) -> Path:
    return home / "archive.db"


class Archive(Closing):
    """One connection, for one thread at a time. Its iterators hold no lock between chunks."""

    def __init__(self, home: Path) -> None:
        self.db = open_database(archive_path(home), "archive", MIGRATIONS)
        self.pack = zstandard.ZstdCompressor(1).compress
        self._unpack = zstandard.ZstdDecompressor().decompress

    def close(self) -> None:
        self.db.close()

    def unpack(self, blob: bytes) -> Event:
        return EVENTS.decode(self._unpack(blob))

    def scalar(self, sql: str, *values: object) -> Any:
        row = self.db.execute(sql, values).fetchone()
        return row[0] if row else None

    def state(self, name: str, default: Any = 0) -> Any:
        return self.scalar("SELECT value FROM state WHERE name = ?", name) or default

    def set_state(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO state VALUES (?, ?)", (name, value))

    def count(self) -> int:
        return self.scalar("SELECT articles FROM totals WHERE kind = ? AND value = ?", *ALL) or 0

    def label_count(self) -> int:
        return int(self.state("labels"))

    @property
    def sequence(self) -> int:
        """The last article's number. Numbers are never reused, and a revision keeps its article's."""
        return int(self.state("sequence"))

    @property
    def label_sequence(self) -> int:
        return self.scalar("SELECT max(seq) FROM labels") or 0

    def get(self, id: str) -> Event | None:
        """The article's latest revision."""
        blob = self.scalar("SELECT event FROM articles JOIN events USING (key) WHERE id = ?", id)
        return self.unpack(blob) if blob else None

    def at(self, key: int) -> Event | None:
        blob = self.scalar("SELECT event FROM events WHERE key = ?", key)
        return self.unpack(blob) if blob else None

    def articles(self, after: int = 0, *, since: datetime | None = None) -> Iterator[tuple[int, Event]]:
        """Those numbered above `after`, and first seen from `since` on, in order of arrival."""
        sql = """SELECT seq, event FROM articles JOIN events USING (key)
                 WHERE seq > ? AND seq <= ? AND first_seen >= ? ORDER BY seq LIMIT ?"""
        bounds = self.sequence, seconds(since) if since else 0, _CHUNK
        while rows := self.db.execute(sql, (after, *bounds)).fetchall():
            for seq, blob in rows:
                yield seq, self.unpack(blob)
            after = rows[-1][0]

    def latest(self, limit: int) -> list[Event]:
        """The last to arrive first."""
        sql = "SELECT event FROM articles JOIN events USING (key) ORDER BY seq DESC LIMIT ?"
        return [self.unpack(blob) for (blob,) in self.db.execute(sql, (limit,))]

    def purges(self) -> dict[str, float]:
        """When each purged publisher was last purged, in Unix seconds."""
        return msgspec.json.decode(self.state("purges", "{}"), type=dict[str, float])

    def label(self, id: str) -> Label | None:
        record = self.scalar("SELECT record FROM labels WHERE id = ?", id)
        return decode_label(record) if record else None

    def labels(self, after: int = 0) -> Iterator[StoredLabel]:
        """Each article's winning label, where it changed after `after`."""
        sql = "SELECT seq, id, record FROM labels WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
        end = self.label_sequence
        while rows := self.db.execute(sql, (after, end, _CHUNK)).fetchall():
            for seq, id, record in rows:
                yield StoredLabel(seq, id, decode_label(record) if record else None)
            after = rows[-1][0]
