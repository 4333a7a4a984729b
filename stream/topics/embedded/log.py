"""The embedded log. Under Kafka it is the poller's outbox."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from stream.database import open_database, transaction
from stream.topics.embedded.consumer import LogConsumer
from stream.topics.embedded.reader import LogReader
from stream.topics.embedded.space import Space
from stream.topics.embedded.tables import MIGRATIONS, passing_faults
from stream.topics.interface import Message, Topics
from stream.topics.limits import check_size, usual_max_bytes
from stream.topics.names import TopicNames

if TYPE_CHECKING:
    from stream.settings import Settings


def log_path(home: Path) -> Path:
    return home / "log.db"


class EmbeddedLog(Topics):
    def __init__(self, settings: "Settings") -> None:
        self.settings = settings
        self.names = TopicNames(settings.topic_prefix)
        #: Others may keep tables here, to change them in the transaction in which they `append`.
        self.db = open_database(log_path(settings.home), "log", MIGRATIONS)
        # Some builds of SQLite would write every trimmed page again, as zeros.
        self.db.execute("PRAGMA secure_delete = FAST")
        self.id: str = self.db.execute("SELECT id FROM log_identity").fetchone()[0]
        self.space = Space(self.db, self.names, settings)

    def append(self, messages: Sequence[Message]) -> None:
        """Write records of any size, within the caller's transaction if one is open."""
        now, compacted = time.time(), (self.names.labels, self.names.dead)
        rows = (
            (m.topic, now, m.topic in compacted, m.key, msgspec.msgpack.encode(m.headers), m.value)
            for m in messages
        )
        with transaction(self.db):
            # Replacing a key's earlier record is all that compaction takes. It frees replayed letters too.
            self.db.executemany(
                "REPLACE INTO log_records (topic, written, compacted, key, headers, value)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                rows,
            )

    def publish(self, messages: Sequence[Message]) -> None:
        for message in messages:
            check_size(message, self.max_bytes(message.topic))
        with passing_faults():
            self.append(messages)

    def consumer(self) -> LogConsumer:
        return LogConsumer(self)

    def reader(self, topics: Sequence[str], holder: str | None = None) -> LogReader:
        return LogReader(self.db, self.id, topics, holder)

    @contextmanager
    def exclusive(self, task: str) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.settings.home / f"{task}.lock"):
            yield

    def max_bytes(self, topic: str) -> int:
        return usual_max_bytes(self.names, topic)

    def ensure(self, topics: Sequence[str]) -> None:
        """A topic here is only a name on its records."""

    def close(self) -> None:
        self.db.close()
