"""Reading Kafka from a position that the caller keeps, in no consumer group."""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from kafka import TopicPartition

from classifier.errors import SectorwireError
from stream.topics.interface import Batch, Position, Reader, Record, TopicsError
from stream.topics.kafka.clients import CALL_SECONDS, drop, guarded
from stream.topics.kafka.cluster import Cluster
from stream.topics.kafka.fetching import fetch, leading, open_consumer

_NEW_PARTITIONS_SECONDS = 60


class KafkaReader(Reader):
    def __init__(self, cluster: Cluster, topics: Sequence[str]) -> None:
        self._cluster = cluster
        self._topics = topics
        self._keys = cluster.partitions(topics)
        self._described = time.monotonic()
        self._consumer: Any = None
        #: The position before the waiting records.
        self._at: Position = {}
        self._waiting: deque[Record] = deque()

    def read(self, position: Position, limit: int = 500, wait: float = 0) -> Batch:
        try:
            self._go_to(position)
            if not self._waiting:
                self._fetch(wait)
            if not self._waiting:
                self._fetch_up_to_end()
        except SectorwireError:
            self.close()
            raise
        records = leading(self._waiting, limit)
        for record in records:
            self._waiting.popleft()
            self._at[self._keys[TopicPartition(record.topic, record.partition)]] = record.offset + 1
        return Batch(records, dict(self._at))

    def end(self) -> Position:
        return {self._keys[partition]: end for partition, end in self._cluster.ends(self._keys).items()}

    def release(self, position: Position) -> None:
        """Kafka trims by age alone."""

    def close(self) -> None:
        drop(self._consumer)
        self._consumer = None

    def _go_to(self, position: Position) -> None:
        if not self._consumer or time.monotonic() > self._described + _NEW_PARTITIONS_SECONDS:
            keys, self._described = self._cluster.partitions(self._topics), time.monotonic()
            if keys != self._keys:
                self.close()
                self._keys = keys
        wanted = {key: position[key] for key in self._keys.values() if key in position}
        if self._consumer and wanted == self._at:
            return
        if not self._consumer:
            self._consumer = open_consumer(self._cluster)
            self._consumer.assign(list(self._keys))
        for partition, key in self._keys.items():
            # An offset that has expired falls back to the earliest.
            self._consumer.seek(partition, wanted.get(key, 0))
        self._at = wanted
        self._waiting.clear()

    def _fetch(self, wait: float) -> None:
        consumer = self._consumer
        self._waiting.extend(guarded(lambda: fetch(consumer, wait), wait + CALL_SECONDS))

    def _fetch_up_to_end(self) -> None:
        """An empty poll proves nothing: records may be on their way, or behind an open transaction."""
        consumer, ends = self._consumer, self._cluster.ends(self._keys)

        def is_behind() -> bool:
            return any((consumer.position(partition, 0) or 0) < end for partition, end in ends.items())

        patience = CALL_SECONDS + self._cluster.settings.kafka_session_timeout.total_seconds()
        deadline = time.monotonic() + patience
        while not self._waiting and guarded(is_behind):
            if time.monotonic() > deadline:
                raise TopicsError(f"Kafka has held back records for {patience:.0f} s; a transaction is open")
            self._fetch(0.1)
