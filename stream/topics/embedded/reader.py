"""Reading the embedded log from a position that the caller keeps."""

import sqlite3
from collections.abc import Sequence

from stream.database import transaction
from stream.topics.embedded.tables import last_seq, passing_faults, position_of, select_records, wait_for
from stream.topics.interface import Batch, Position, Reader, Record


class LogReader(Reader):
    def __init__(self, db: sqlite3.Connection, log_id: str, topics: Sequence[str], holder: str | None):
        self._db = db
        self._keys = {topic: f"{log_id}/{topic}" for topic in topics}
        self._holder = holder
        if holder:
            with passing_faults():
                db.executemany(
                    "INSERT OR IGNORE INTO log_positions VALUES (?, ?, 0)", [(t, holder) for t in topics]
                )

    def read(self, position: Position, limit: int = 500, wait: float = 0) -> Batch:
        with passing_faults():
            # A position past the end was taken before the log was put back from an older copy.
            end = last_seq(self._db)
            start = {key: seq for key in self._keys.values() if (seq := position.get(key, 0)) <= end}
            records = wait_for(lambda: self._select(start, limit), wait)
        return Batch(records, start | {self._keys[record.topic]: record.offset for record in records})

    def end(self) -> Position:
        with passing_faults():
            return dict.fromkeys(self._keys.values(), last_seq(self._db))

    def release(self, position: Position) -> None:
        if not self._holder:
            return
        with passing_faults():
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
