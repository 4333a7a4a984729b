"""Reading Kafka from a position that the caller keeps, in no consumer group."""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from kafka import TopicPartition

from classifier.errors import SectorwireError
from stream.records.message import Record
from stream.topics.interface import Batch, Position, Reader, TopicsError, batches
from stream.topics.kafka.clients import CALL_SECONDS, drop, guarded
from stream.topics.kafka.cluster import Cluster
from stream.topics.kafka.fetching import fetch, open_consumer


class KafkaReader(Reader):
    def __init__(self, cluster: Cluster, topics: Sequence[str]) -> None:
        self._cluster = cluster
        self._topics = topics
        self._keys: dict[TopicPartition, str] = {}
        self._consumer: Any = None
        #: The position before the waiting records, and the one after them and any markers that follow.
        self._at: Position = {}
        self._fetched: Position = {}
        self._waiting: deque[Record] = deque()
        self._missed = 0
        #: A position that had no records after it, which a caller need not replace by the one it was given.
        self._idle_at: Position | None = None

    def read(self, position: Position, limit: int = 500, wait: float = 0) -> Batch:
        try:
            while not self._fill(position, wait):
                self.close()
        except SectorwireError:
            self.close()
            raise
        records = next(batches(self._waiting, limit), [])
        for record in records:
            self._waiting.popleft()
            self._at[self._key_of(record)] = record.offset + 1
        # A position before a marker would look as if a record had been missed, once the marker has expired.
        unfinished = {self._key_of(record): record.offset for record in reversed(self._waiting)}
        self._at |= self._fetched | unfinished
        self._idle_at = None if records else dict(position)
        missed, self._missed = self._missed, 0
        return Batch(records, dict(self._at), missed)

    def end(self) -> Position:
        keys = self._cluster.partitions(self._topics)
        return {keys[partition]: end for partition, end in self._cluster.ends(keys).items()}

    def release(self, position: Position) -> None:
        """Kafka trims by age alone."""

    def close(self) -> None:
        drop(self._consumer)
        self._consumer = None

    def _fill(self, position: Position, wait: float) -> bool:
        """False if the partitions are no longer those that the offsets were taken in."""
        self._go_to(position)
        if self._waiting:
            return True
        self._fetch(wait)
        # An empty poll proves nothing: records may be on their way, or behind an open transaction.
        if not self._waiting:
            self._fetch_up_to_end()
        return self._cluster.partitions(self._topics) == self._keys

    def _go_to(self, position: Position) -> None:
        if self._consumer and position in (self._at, self._idle_at):
            return
        self._keys = self._cluster.partitions(self._topics)
        starts = self._cluster.starts(self._keys)
        self._consumer = self._consumer or open_consumer(self._cluster)
        self._consumer.assign(list(self._keys))
        self._at = {key: position.get(key, starts[partition]) for partition, key in self._keys.items()}
        self._fetched, self._missed = dict(self._at), 0
        self._waiting.clear()
        for partition, key in self._keys.items():
            # An offset that has expired falls back to the earliest.
            self._consumer.seek(partition, self._at[key])

    def _fetch(self, wait: float) -> None:
        consumer = self._consumer

        def poll() -> tuple[list[Record], dict[TopicPartition, int | None]]:
            return fetch(consumer, wait), {
                partition: consumer.position(partition, 0) for partition in self._keys
            }

        records, positions = guarded(poll, wait + CALL_SECONDS)
        fetched = {self._keys[partition]: at for partition, at in positions.items() if at is not None}
        resumed = fetched | {self._key_of(record): record.offset for record in reversed(records)}
        self._count_missed(
            [p for p, key in self._keys.items() if resumed.get(key, 0) > self._fetched[key] + 1]
        )
        self._fetched |= {self._key_of(record): record.offset + 1 for record in records} | fetched
        self._waiting.extend(records)

    def _count_missed(self, jumped: list[TopicPartition]) -> None:
        """Offsets also jump over aborted and compacted records. Only retention moves a partition's start."""
        if jumped := [partition for partition in jumped if partition.topic != self._cluster.names.labels]:
            for partition, start in self._cluster.starts(jumped).items():
                # The last offset of a transaction is its marker.
                self._missed += max(0, start - self._fetched[self._keys[partition]] - 1)

    def _fetch_up_to_end(self) -> None:
        ends = {self._keys[partition]: end for partition, end in self._cluster.ends(self._keys).items()}
        patience = CALL_SECONDS + self._cluster.settings.kafka_session_timeout.total_seconds()
        deadline = time.monotonic() + patience
        while not self._waiting and any(self._fetched[key] < end for key, end in ends.items()):
            if time.monotonic() > deadline:
                raise TopicsError(f"Kafka has held back records for {patience:.0f} s; a transaction is open")
            self._fetch(0.1)

    def _key_of(self, record: Record) -> str:
        return self._keys[TopicPartition(record.topic, record.partition)]
