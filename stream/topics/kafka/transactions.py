"""Writing records and a read position to Kafka in one transaction."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from kafka import KafkaProducer, TopicPartition

from classifier.errors import SectorwireError
from stream.topics.interface import Closing, Message
from stream.topics.kafka.clients import CALL_SECONDS, drop, guarded
from stream.topics.kafka.cluster import FRAMING_BYTES, Cluster
from stream.topics.kafka.patches import set_batch_size
from stream.topics.limits import MAX_DEAD_BYTES, check_size

_BATCH_BYTES = 512 * 2**10
_LEAST_TRANSACTION_SECONDS = 20
#: Brokers refuse more than `transaction.max.timeout.ms`, and the watchdog gives up sooner than this.
_MOST_TRANSACTION_SECONDS = 60


class Transactor(Closing):
    """Opening one ends any transaction left under its id, and fences the producer that left it."""

    def __init__(self, cluster: Cluster, id: str | None = None) -> None:
        self._cluster = cluster
        # An open transaction holds up every subscriber, so a dead worker's must not outlast its session.
        seconds = max(cluster.settings.kafka_session_timeout.total_seconds(), _LEAST_TRANSACTION_SECONDS)
        self._producer = cluster.connector.open(
            KafkaProducer,
            transactional_id=id or f"{cluster.names.prefix}.publish.{uuid.uuid4().hex}",
            transaction_timeout_ms=int(min(seconds, _MOST_TRANSACTION_SECONDS) * 1000),
            allow_auto_create_topics=False,
            max_request_size=MAX_DEAD_BYTES + FRAMING_BYTES,
            # Records wait for the flush, so that each partition gets one batch.
            linger_ms=5000,
            max_block_ms=int(CALL_SECONDS * 1000),
            # Also the wait while the previous transaction's markers are being written.
            retry_backoff_ms=10,
            metrics_enabled=False,
        )
        try:
            guarded(self._producer.init_transactions)
        except SectorwireError:
            self.close()
            raise

    def commit(
        self,
        messages: Sequence[Message],
        offsets: Mapping[TopicPartition, Any] | None = None,
        group: Any = None,
    ) -> None:
        """After a failure the outcome is unknown: close this, open another and read the position again."""
        self._cluster.ensure(message.topic for message in messages)
        for message in messages:
            check_size(message, self._cluster.limits[message.topic])
        # A topic's limit holds for a whole batch, and may be known only now.
        tightest = min([_BATCH_BYTES, *self._cluster.limits.values()])
        set_batch_size(self._producer, tightest)

        def transact() -> None:
            producer = self._producer
            producer.begin_transaction()
            sends = [producer.send(m.topic, m.value, m.key, list(m.headers)) for m in messages]
            if offsets:
                producer.send_offsets_to_transaction(offsets, group)
            producer.flush(CALL_SECONDS)
            # Neither the flush nor the commit fails for a record that was not written.
            for send in sends:
                send.get(0)
            producer.commit_transaction()

        try:
            guarded(transact)
        except SectorwireError:
            # A topic may have been deleted, or its limit lowered.
            self._cluster.limits.clear()
            raise

    def close(self) -> None:
        drop(self._producer)
