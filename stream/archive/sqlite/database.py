"""The connection, and what all the parts of the SQLite archive do with it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from stream.archive.results import Found
from stream.archive.sqlite.schema import MIGRATIONS
from stream.database import open_database
from stream.records.event import Event

#: So many rows are read at a time by an iterator.
CHUNK = 500
#: The columns of a `Found`, and what to join to `articles` for them.
FOUND = "key, event, story, relation, coalesce(size, 1)"
FOUND_TABLES = "JOIN events USING (key) LEFT JOIN stories ON stories.id = story"
#: Where a parameter is a JSON list.
LISTED = "(SELECT value FROM json_each(?))"
_EVENTS = msgspec.json.Decoder(Event)


class Database:
    def __init__(self, path: Path) -> None:
        self.db = open_database(path, "archive", MIGRATIONS)
        self.pack = zstandard.ZstdCompressor(1).compress
        self._unpack = zstandard.ZstdDecompressor().decompress

    def close(self) -> None:
        self.db.close()

    def unpack(self, blob: bytes) -> Event:
        return _EVENTS.decode(self._unpack(blob))

    def scalar(self, sql: str, *values: object) -> Any:
        row = self.db.execute(sql, values).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [value for (value,) in self.db.execute(sql, values)]

    def recall(self, name: str, default: Any = 0) -> Any:
        value = self.scalar("SELECT value FROM state WHERE name = ?", name)
        return default if value is None else json.loads(str(value))

    def get(self, id: str) -> Event | None:
        blob = self.scalar("SELECT event FROM articles JOIN events USING (key) WHERE id = ?", id)
        return self.unpack(blob) if blob else None

    def found(self, key: int, blob: bytes, *story: Any) -> Found:
        return Found(key, self.unpack(blob), *story)

    def load(self, keys: Iterable[int]) -> list[Found]:
        sql = f"SELECT {FOUND} FROM articles {FOUND_TABLES} WHERE key = ?"
        return [self.found(*row) for key in keys for row in self.db.execute(sql, (key,)).fetchall()]
