"""Moving articles from the embedded log to Kafka, each once."""

from contextlib import ExitStack

from kafka import OffsetAndMetadata, TopicPartition

from stream.database import transaction
from stream.settings import Settings
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.embedded.tables import (
    WORKERS,
    delete_through,
    position_of,
    select_records,
    transient_errors,
)
from stream.topics.interface import Closing, Message, Record
from stream.topics.kafka.topics import KafkaTopics
from stream.topics.kafka.transactions import Transactor

_BATCH = 1000


class Outbox(Closing):
    """Commits its position with the articles, then deletes them. After a failure, open a new one."""

    def __init__(self, log: EmbeddedLog, settings: Settings) -> None:
        self._log = log
        self._topic = log.names.articles
        self._name = f"{log.names.prefix}.relay.{log.id}"
        self._mark = TopicPartition(self._topic, 0)
        with ExitStack() as exits, transient_errors():
            self._kafka = exits.enter_context(KafkaTopics(settings))
            self._kafka.ensure([self._topic, log.names.dead])
            self._transactor = Transactor(self._kafka.cluster, self._name)
            exits.callback(self._transactor.close)
            self._delete_what_was_tagged_here()
            self._delete_what_kafka_has()
            self._exits = exits.pop_all()

    def forward(self) -> list[Message]:
        """Send the oldest articles, and give what was sent."""
        with transient_errors():
            if not (records := select_records(self._log.db, self._topic, 0, _BATCH)):
                return []
            messages = [self._fitted(record) for record in records]
            last = records[-1].offset
            self._transactor.commit(
                messages, {self._mark: OffsetAndMetadata(last, self._stamp(last))}, self._name
            )
            delete_through(self._log.db, self._topic, last)
        return messages

    def close(self) -> None:
        self._exits.close()

    def _fitted(self, record: Record) -> Message:
        if record.size <= (limit := self._kafka.max_bytes(self._topic)):
            return record
        detail = f"the record has {record.size} bytes, and {self._topic} takes {limit}"
        return self._kafka.dead_letter(record, "too_large", detail)

    def _delete_what_kafka_has(self) -> None:
        sent = self._kafka.cluster.committed(self._name).get(self._mark)
        # A log put back from a copy numbers new articles like ones already sent. The stamp tells them apart.
        if sent and sent.metadata and sent.metadata == self._stamp(sent.offset):
            delete_through(self._log.db, self._topic, sent.offset)

    def _delete_what_was_tagged_here(self) -> None:
        """A home that ran without Kafka still holds articles that have had their event."""
        with transaction(self._log.db) as db:
            db.execute(
                """DELETE FROM log_records WHERE topic = ? AND seq <= ?
                   AND NOT EXISTS (SELECT 1 FROM log_claims WHERE seq BETWEEN first AND last)""",
                (self._topic, position_of(db, self._topic, WORKERS)),
            )
            db.execute("DELETE FROM log_positions WHERE topic = ?", (self._topic,))
            db.execute("DELETE FROM log_claims WHERE topic = ?", (self._topic,))

    def _stamp(self, seq: int) -> str:
        row = self._log.db.execute("SELECT written FROM log_records WHERE seq = ?", (seq,)).fetchone()
        return repr(row[0]) if row else ""
