"""A worker in the consumer group."""

import logging
import math
import time
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition
from kafka.structs import MemberState

from classifier.errors import SectorwireError
from stream.topics.embedded.tables import transient_errors
from stream.topics.interface import Consumer, Message, Published, Record, TopicsError, batches
from stream.topics.kafka.clients import CALL_SECONDS, drop, guarded
from stream.topics.kafka.cluster import Cluster
from stream.topics.kafka.fetching import fetch, open_consumer
from stream.topics.kafka.published import PublishedIndex, memory_messages
from stream.topics.kafka.transactions import Transactor
from stream.topics.worker_id import WorkerId

log = logging.getLogger(__name__)

_JOIN_SECONDS = 3
_SECOND_LOOK_SECONDS = 10
_CATCH_UP_EVERY_SECONDS = 60


def untagged(cluster: Cluster) -> dict[str, tuple[int, int]]:
    """For each partition of the articles, the offset at which the workers go on, and its end."""
    keys = cluster.partitions([cluster.names.articles])
    committed = cluster.committed(cluster.group)
    starts, ends = cluster.starts(keys), cluster.ends(keys)
    done = {partition: _offset_in(committed.get(partition), key) or 0 for partition, key in keys.items()}
    return {
        key: (min(ends[p], max(starts[p], done[p] if done[p] <= ends[p] else 0)), ends[p])
        for p, key in keys.items()
    }


def _offset_in(committed: Any, key: str) -> int | None:
    """An offset is committed with its partition's key, since it means nothing in a topic made again."""
    return committed.offset if committed and committed.metadata in (key, "", None) else None


class GroupConsumer(Consumer):
    """Any failure ends the session. The next read starts another from the committed offsets."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._index = PublishedIndex(cluster)
        self._id = WorkerId(cluster.settings.home)
        # With its predecessor's name, a restarted worker takes over at once instead of after a time-out.
        self._name = f"{cluster.group}.{self._id.name}"
        self._session: _Session | None = None

    def read(self, limit: int, wait: float = 0) -> list[Record]:
        with self._ending_session_on_failure():
            self._session = self._session or _Session(self._cluster, self._name)
            records = self._session.read(limit, wait)
            # Copies of an article share a partition, so only a new share brings what others have published.
            if time.monotonic() >= self._session.catch_up_due:
                self._index.catch_up()
                self._session.catch_up_due = time.monotonic() + _CATCH_UP_EVERY_SECONDS
            return records

    def recall(self, ids: Collection[str]) -> dict[str, Published]:
        with transient_errors():
            return self._index.table.recall(ids)

    def commit(
        self, done: Sequence[Record], outputs: Sequence[Message], published: Mapping[str, Published] = {}
    ) -> None:
        memory = memory_messages(self._cluster.names.published, published)
        with self._ending_session_on_failure(), transient_errors():
            if not self._session:
                raise TopicsError("the connection to Kafka was lost after the batch was read")
            self._session.commit(done, [*outputs, *memory])
            self._index.table.note(published)

    def close(self) -> None:
        if self._session:
            self._session.close()
            # A named member does not leave by itself, and its partitions would wait for it.
            with suppress(SectorwireError):
                self._cluster.remove_worker(self._name)
        self._id.close()
        self._index.close()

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
    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster = cluster
        self._topic = cluster.names.articles
        self._keys = cluster.partitions([self._topic])
        #: When to read what the other workers have published: never before it has a share.
        self.catch_up_due = math.inf
        # The producer comes first: it settles the predecessor's transaction, and with it the offsets.
        self._transactor = Transactor(cluster, name)
        session_ms = int(cluster.settings.kafka_session_timeout.total_seconds() * 1000)
        try:
            self._consumer = open_consumer(
                cluster,
                group_id=cluster.group,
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
        before = dict(self._fetched)
        guarded(lambda: self._poll(wait), wait + CALL_SECONDS)
        # The client would read on at its old offsets in a topic that was deleted and made again.
        if self._fetched != before and self._cluster.partitions([self._topic]) != self._keys:
            raise TopicsError(f"{self._topic} has been made again or given more partitions")
        if not self._waiting and self._fetched != self._committed:
            # Pass markers and aborted records, which would count as lag for ever.
            self.commit([], [])
        return next(batches(self._waiting, limit), [])

    def commit(self, done: Sequence[Record], outputs: Sequence[Message]) -> None:
        for record in done:
            if not self._waiting or self._waiting.popleft() is not record:
                raise TopicsError("the batch is no longer this worker's")
        reached = self._fetched | {record.partition: record.offset for record in reversed(self._waiting)}
        offsets = {
            partition: OffsetAndMetadata(reached[partition.partition], key)
            for partition, key in self._keys.items()
            if reached.get(partition.partition) != self._committed.get(partition.partition)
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
        positions = {
            p.partition: at for p in consumer.assignment() if (at := consumer.position(p, 0)) is not None
        }
        seen = [*positions.items(), *((record.partition, record.offset) for record in records)]
        # Without a word, the client goes back in a partition that has been cut short or made again.
        if consumer.group_metadata() != self._member or any(at < self._fetched[p] for p, at in seen):
            self._rejoin()
            return
        self._waiting.extend(records)
        self._fetched |= {record.partition: record.offset + 1 for record in records} | positions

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
        committed = {
            p: _offset_in(consumer.committed(p, True, CALL_SECONDS * 1000), self._keys.get(p, ""))
            for p in consumer.assignment()
        }
        shrunk = self._past_the_end(committed)
        for partition, offset in committed.items():
            start = consumer.beginning_offsets([partition])[partition]
            self._committed[partition.partition] = offset = start if offset is None else offset
            if offset < start:
                log.error(
                    "Kafka's retention removed up to %d articles before they were tagged", start - offset
                )
            elif partition in shrunk:
                log.error(
                    "the position in partition %d is past its end; tagging it again", partition.partition
                )
            self._fetched[partition.partition] = start if partition in shrunk else max(offset, start)
            consumer.seek(partition, self._fetched[partition.partition])
        self._member, self.catch_up_due = member, 0.0

    def _past_the_end(self, committed: dict[TopicPartition, int | None]) -> list[TopicPartition]:
        """Partitions that have lost records. Staying put would skip the articles that take their offsets."""

        def look() -> list[TopicPartition]:
            return [p for p, end in self._cluster.ends(committed).items() if (committed[p] or 0) > end]

        if not any(committed.values()) or not look():
            return []
        # A broker that has just lost the lead may still give an old end. Ask again, with new metadata.
        time.sleep(_SECOND_LOOK_SECONDS)
        self._cluster.close()
        return look()
