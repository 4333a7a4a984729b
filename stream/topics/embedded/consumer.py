"""Workers share the embedded log by claiming runs of records. Only a claim's owner can commit it."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from stream.database import transaction
from stream.topics.embedded.tables import WORKERS, position_of, select_records, transient_errors, wait_for
from stream.topics.interface import Consumer, Message, Published, Record, TopicsError
from stream.topics.worker_id import WorkerId

if TYPE_CHECKING:
    from stream.topics.embedded.log import EmbeddedLog


class LogConsumer(Consumer):
    def __init__(self, log: "EmbeddedLog") -> None:
        self._log = log
        self._db = log.db
        self._topic = log.names.articles
        self._id = WorkerId(log.settings.home)
        self._recalled: dict[str, Published] = {}
        # A batch may hold a page that hangs twice before it is given up.
        self._lease = (log.settings.kafka_session_timeout + 3 * log.settings.article_timeout).total_seconds()

    def read(self, limit: int, wait: float = 0) -> list[Record]:
        with transient_errors():
            self._recalled = {}
            self._log.space.trim_if_due()
            return wait_for(lambda: self._claim(limit), wait)

    def recall(self, ids: Collection[str]) -> dict[str, Published]:
        with transient_errors():
            known = self._log.published.recall(ids)
        self._recalled |= known
        return known

    def commit(
        self, done: Sequence[Record], outputs: Sequence[Message], published: Mapping[str, Published] = {}
    ) -> None:
        first, last = done[0].offset, done[-1].offset
        with transient_errors(), transaction(self._db):
            claim = self._db.execute(
                "SELECT last FROM log_claims WHERE first = ? AND worker = ?", (first, self._id.number)
            ).fetchone()
            if not claim:
                raise TopicsError("another worker took over the batch")
            if not self._log.published.recall(published).items() <= self._recalled.items():
                raise TopicsError("another worker has just published a copy of an article in the batch")
            self._db.execute("DELETE FROM log_claims WHERE first = ?", (first,))
            if last < claim[0]:
                self._record_claim(last + 1, claim[0])
            self._log.publish(outputs)
            self._log.published.note(published)

    def close(self) -> None:
        self._id.close()

    def _claim(self, limit: int) -> list[Record]:
        # Look before taking the write lock, so that an idle worker never writes.
        if not self._abandoned() and not self._unclaimed(1):
            return []
        with transaction(self._db):
            while claim := self._abandoned():
                first, last = claim
                self._db.execute("DELETE FROM log_claims WHERE first = ?", (first,))
                following = select_records(self._db, self._topic, first - 1, limit)
                if records := [record for record in following if record.offset <= last]:
                    self._record_claim(records[0].offset, last)
                    return records
            if records := self._unclaimed(limit):
                self._record_claim(records[0].offset, records[-1].offset)
                self._db.execute(
                    "REPLACE INTO log_positions VALUES (?, ?, ?)", (self._topic, WORKERS, records[-1].offset)
                )
            return records

    def _unclaimed(self, limit: int) -> list[Record]:
        return select_records(self._db, self._topic, position_of(self._db, self._topic, WORKERS), limit)

    def _abandoned(self) -> tuple[int, int] | None:
        """A claim of this worker, or of a worker that is dead or has been silent too long."""
        query = "SELECT first, last, worker, expires FROM log_claims WHERE topic = ? ORDER BY first"
        for first, last, worker, expires in self._db.execute(query, (self._topic,)).fetchall():
            if worker == self._id.number or expires < time.time() or self._id.is_free(worker):
                return first, last
        return None

    def _record_claim(self, first: int, last: int) -> None:
        self._db.execute(
            "INSERT INTO log_claims VALUES (?, ?, ?, ?, ?)",
            (first, last, self._topic, self._id.number, time.time() + self._lease),
        )
