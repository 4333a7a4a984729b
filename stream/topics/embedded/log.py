"""The embedded log. Under Kafka it is the poller's outbox."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager

import msgspec
from filelock import FileLock

from stream.database import open_database, transaction
from stream.home.clock import HomeClock
from stream.records.names import TopicNames
from stream.settings import Settings
from stream.topics.embedded.consumer import LogConsumer
from stream.topics.embedded.reader import LogReader
from stream.topics.embedded.space import Space
from stream.topics.embedded.tables import MIGRATIONS, WORKERS, finished_through, topics_in, transient_errors
from stream.topics.interface import Message, Position, Published, Topics
from stream.topics.limits import check_size, usual_max_bytes
from stream.topics.place import log_path, using_topics
from stream.topics.published import PublishedTable


class EmbeddedLog(Topics):
    backend = "log"

    def __init__(self, settings: Settings, *, visiting: bool = False) -> None:
        self.settings = settings
        self.names = TopicNames(settings.topic_prefix)
        with ExitStack() as exits:
            if not visiting:
                exits.enter_context(using_topics(settings))
            #: Others may keep tables here, to change them in the transaction in which they `append`.
            self.db = exits.enter_context(closing(open_database(log_path(settings.home), "log", MIGRATIONS)))
            self._exits = exits.pop_all()
        # Some builds of SQLite would write every trimmed page again, as zeros.
        self.db.execute("PRAGMA secure_delete = FAST")
        self.id: str = self.db.execute("SELECT id FROM log_identity").fetchone()[0]
        self._clock = HomeClock(settings.home)
        self.space = Space(self.db, self.names, settings, self._clock)
        self.published = PublishedTable(self.db, settings)

    def append(self, messages: Sequence[Message]) -> None:
        """Write records of any size, within the caller's transaction if one is open."""
        now, compacted = self._clock.stamp(), (self.names.labels, self.names.dead)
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
        with transient_errors():
            self.append(messages)

    def consumer(self) -> LogConsumer:
        return LogConsumer(self)

    def lag(self) -> int:
        query = """
            SELECT (SELECT count(*) FROM log_records WHERE topic = :topic AND seq > coalesce(
                        (SELECT seq FROM log_positions WHERE topic = :topic AND holder = :holder), 0))
                 + (SELECT count(*) FROM log_claims AS c CROSS JOIN log_records AS r
                    WHERE c.topic = :topic AND r.topic = :topic AND r.seq BETWEEN c.first AND c.last)
        """
        with transient_errors():
            return int(
                self.db.execute(query, {"topic": self.names.articles, "holder": WORKERS}).fetchone()[0]
            )

    def untagged_from(self) -> Position:
        with transient_errors():
            finished = finished_through(self.db, self.names.articles)
        return dict.fromkeys(self.reader([self.names.articles]).end(), finished)

    def memory(self) -> Iterator[Mapping[str, Published]]:
        return self.published.everything()

    def remember(self, memory: Iterable[Mapping[str, Published]]) -> None:
        with transient_errors():
            for part in memory:
                self.published.note(part)

    def reader(self, topics: Sequence[str], holder: str | None = None) -> LogReader:
        return LogReader(self.db, self.id, topics, holder)

    @contextmanager
    def exclusive(self, task: str) -> Iterator[None]:
        with FileLock(self.settings.home / f"{task}.lock"):
            yield

    def max_bytes(self, topic: str) -> int:
        return usual_max_bytes(self.names, topic)

    def ensure(self, topics: Sequence[str]) -> None:
        """A topic here is only a name on its records."""

    def existing(self) -> list[str]:
        with transient_errors():
            return list(filter(self.names.has, topics_in(self.db)))

    def empty(self, topics: Sequence[str]) -> None:
        """For records that have been moved elsewhere, which no reader will miss."""
        with transaction(self.db):
            self.db.executemany("DELETE FROM log_records WHERE topic = ?", [(topic,) for topic in topics])

    def close(self) -> None:
        self._exits.close()
