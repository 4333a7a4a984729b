"""A worker in the consumer group."""

import logging
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition
from kafka.structs import MemberState

from classifier.errors import SectorwireError
from stream.topics.interface import Consumer, Message, Record, TopicsError
from stream.topics.kafka.clients import CALL_SECONDS, drop, guarded
from stream.topics.kafka.cluster import Cluster
from stream.topics.kafka.fetching import fetch, leading, open_consumer
from stream.topics.kafka.transactions import Transactor
from stream.topics.seat import Seat

log = logging.getLogger(__name__)

_JOIN_SECONDS = 3


class GroupConsumer(Consumer):
    """Any failure ends the session. The next read starts another from the committed offsets."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._group = f"{cluster.names.prefix}.tag"
        self._seat = Seat(cluster.settings.home)
        # With its predecessor's name, a restarted worker takes over at once instead of after a time-out.
        self._name = f"{self._group}.{self._seat.id}"
        self._session: _Session | None = None

    def read(self, limit: int, wait: float = 0) -> list[Record]:
        with self._ending_session_on_failure():
            self._session = self._session or _Session(self._cluster, self._group, self._name)
            return self._session.read(limit, wait)

    def commit(self, done: Sequence[Record], outputs: Sequence[Message]) -> None:
        with self._ending_session_on_failure():
            if not self._session:
                raise TopicsError("the connection to Kafka was lost after the batch was read")
            self._session.commit(done, outputs)

    def lag(self) -> int:
        with self._ending_session_on_failure():
            partitions = self._cluster.partitions([self._cluster.names.articles])
            done = {partition: at.offset for partition, at in self._cluster.committed(self._group).items()}
            starts, ends = self._cluster.starts(partitions), self._cluster.ends(partitions)
            return sum(max(0, ends[p] - max(starts[p], done.get(p, 0))) for p in partitions)

    def close(self) -> None:
        if self._session:
            self._session.close()
            # A named member does not leave by itself, and its partitions would wait for it.
            with suppress(SectorwireError):
                self._cluster.remove_member(self._group, self._name)
        self._seat.close()

    @contextmanager
    def _ending_session_on_failure(self) -> Iterator[None]:
        try:
            yield
        except SectorwireError:
            if self._session:
                self._session.close()
            self._session = None
            raise


class _Session:
    def __init__(self, cluster: Cluster, group: str, name: str) -> None:
        self._topic = cluster.names.articles
        cluster.ensure([self._topic])
        # The producer comes first: it settles the predecessor's transaction, and with it the offsets.
        self._transactor = Transactor(cluster, name)
        session_ms = int(cluster.settings.kafka_session_timeout.total_seconds() * 1000)
        try:
            self._consumer = open_consumer(
                cluster,
                group_id=group,
                group_instance_id=name,
                session_timeout_ms=session_ms,
                heartbeat_interval_ms=min(3000, session_ms // 4),
                max_poll_interval_ms=int(1000 * (240 + 3 * cluster.settings.article_timeout.total_seconds())),
            )
        except SectorwireError:
            self._transactor.close()
            raise
        # Longer than this, a rebalance is no longer waiting for a dead worker: the client is stuck.
        self._join_patience = session_ms / 1000 + 15
        self._last_member_at = time.monotonic()
        #: The generation in which the waiting records were read. The group refuses their commit in any other.
        self._member: Any = None
        self._waiting: deque[Record] = deque()
        self._fetched: dict[int, int] = {}
        self._committed: dict[int, int] = {}

    def read(self, limit: int, wait: float) -> list[Record]:
        guarded(lambda: self._poll(wait), wait + CALL_SECONDS)
        if not self._waiting and self._fetched != self._committed:
            # Pass markers and aborted records, which would count as lag for ever.
            self.commit([], [])
        return leading(self._waiting, limit)

    def commit(self, done: Sequence[Record], outputs: Sequence[Message]) -> None:
        for record in done:
            if not self._waiting or self._waiting.popleft() is not record:
                raise TopicsError("the batch is no longer this worker's")
        reached = self._fetched | {record.partition: record.offset for record in reversed(self._waiting)}
        offsets = {
            TopicPartition(self._topic, partition): OffsetAndMetadata(offset)
            for partition, offset in reached.items()
            if offset != self._committed.get(partition)
        }
        self._transactor.commit(outputs, offsets, self._member)
        self._committed = reached

    def close(self) -> None:
        self._transactor.close()
        drop(self._consumer)

    def _poll(self, wait: float) -> None:
        consumer = self._consumer
        if not consumer.subscription():
            consumer.subscribe([self._topic])
            # A leader that joins before it knows the partitions gives nobody any.
            while not consumer.partitions_for_topic(self._topic):
                time.sleep(0.1)
        if self._waiting:
            # Only to take part in the group.
            consumer.pause(*consumer.assignment())
        records = fetch(consumer, 0 if self._waiting else wait)
        consumer.resume(*consumer.paused())
        if consumer.group_metadata() != self._member:
            self._rejoin()
            return
        for record in records:
            if record.offset >= self._fetched[record.partition]:
                self._waiting.append(record)
                self._fetched[record.partition] = record.offset + 1
        for partition in consumer.assignment():
            position = consumer.position(partition, 0) or 0
            self._fetched[partition.partition] = max(self._fetched[partition.partition], position)

    def _rejoin(self) -> None:
        """Forget what was read in an earlier generation, and go back to the committed offsets."""
        consumer = self._consumer
        if self._member:
            self._last_member_at = time.monotonic()
        elif time.monotonic() > self._last_member_at + self._join_patience:
            raise TopicsError("Kafka has not yet admitted this worker to its group")
        self._member, self._fetched, self._committed = None, {}, {}
        self._waiting.clear()
        # The client throws away a join that ends between two polls, so poll without a pause.
        deadline = time.monotonic() + _JOIN_SECONDS
        while (member := consumer.group_metadata()).state != MemberState.STABLE:
            if time.monotonic() > deadline:
                return
            fetch(consumer, 0.25)
        # It also keeps its old position in a partition that another worker may have had meanwhile.
        for partition in consumer.assignment():
            offset = consumer.committed(partition, timeout_ms=CALL_SECONDS * 1000)
            start = consumer.beginning_offsets([partition])[partition]
            if offset is not None and offset < start:
                log.error(
                    "Kafka's retention removed up to %d articles before they were tagged", start - offset
                )
            offset = max(offset or 0, start)
            consumer.seek(partition, offset)
            self._fetched[partition.partition] = self._committed[partition.partition] = offset
        self._member = member
