"""Reading the embedded log from a position that the caller keeps."""

import math
import sqlite3
from collections.abc import Sequence

from stream.database import transaction
from stream.topics.embedded.tables import (
    last_seq,
    position_of,
    select_records,
    transient_errors,
    trimmed_through,
    wait_for,
)
from stream.topics.interface import Batch, Position, Reader, Record


class LogReader(Reader):
    def __init__(self, db: sqlite3.Connection, log_id: str, topics: Sequence[str], holder: str | None):
        self._db = db
        self._keys = {topic: f"{log_id}/{topic}" for topic in topics}
        self._holder = holder
        if holder:
            with transient_errors():
                db.executemany(
                    "INSERT OR IGNORE INTO log_positions VALUES (?, ?, 0)", [(t, holder) for t in topics]
                )

    def read(self, position: Position, limit: int = 500, wait: float = 0) -> Batch:
        with transient_errors():
            start = self._within_log(position)
            records = wait_for(lambda: self._select(start, limit), wait)
            # Asked after reading, since records may be trimmed at any moment.
            trimmed = {key: trimmed_through(self._db, topic) for topic, key in self._keys.items()}
        reached = {self._keys[record.topic]: record.offset for record in records}
        first = {self._keys[record.topic]: record.offset for record in reversed(records)}
        missed = sum(start[key] < trimmed[key] < first.get(key, math.inf) for key in start)
        return Batch(
            records, {key: max(start.get(key, 0), trimmed[key]) for key in trimmed} | reached, missed
        )

    def end(self) -> Position:
        with transient_errors():
            return dict.fromkeys(self._keys.values(), last_seq(self._db))

    def release(self, position: Position) -> None:
        if not self._holder:
            return
        with transient_errors():
            moved = [
                (topic, self._holder, position[key])
                for topic, key in self._keys.items()
                if key in position and position[key] != position_of(self._db, topic, self._holder)
            ]
            if moved:
                with transaction(self._db):
                    self._db.executemany("REPLACE INTO log_positions VALUES (?, ?, ?)", moved)

    def close(self) -> None:
        """The connection is the log's."""

    def _within_log(self, position: Position) -> Position:
        """A position past the end was taken before the log was put back from an older copy."""
        end = last_seq(self._db)
        return {key: position[key] for key in self._keys.values() if position.get(key, math.inf) <= end}

    def _select(self, start: Position, limit: int) -> list[Record]:
        """In the order of writing, across the topics."""
        end = last_seq(self._db)
        runs = [select_records(self._db, t, start.get(key, 0), limit) for t, key in self._keys.items()]
        for run in runs:
            # A run that was cut short may have more records before those of the other topics.
            if run and select_records(self._db, run[0].topic, run[-1].offset, 1):
                end = min(end, run[-1].offset)
        merged = [record for run in runs for record in run if record.offset <= end]
        return sorted(merged, key=lambda record: record.offset)[:limit]
