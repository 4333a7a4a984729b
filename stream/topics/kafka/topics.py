"""The topic interface on Kafka."""

import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager

from stream.settings import Settings
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.interface import Backlog, Message, Position, Published, Topics, TopicsError
from stream.topics.kafka.cluster import Cluster
from stream.topics.kafka.consumer import GroupConsumer, untagged
from stream.topics.kafka.published import PublishedIndex, memory_messages
from stream.topics.kafka.reader import KafkaReader
from stream.topics.kafka.transactions import Transactor
from stream.topics.place import using_topics

#: Kafka forgets a producer that is idle for long, and would refuse its next transaction.
_IDLE_SECONDS = 300


class KafkaTopics(Topics):
    backend = "kafka"

    def __init__(self, settings: Settings, *, visiting: bool = False) -> None:
        with ExitStack() as exits:
            if not visiting:
                exits.enter_context(using_topics(settings))
            self.cluster = exits.enter_context(closing(Cluster(settings, visiting=visiting)))
            self._exits = exits.pop_all()
        self.names = self.cluster.names
        self._own_id = f"{self.names.prefix}.publish.{uuid.uuid4().hex}"
        self._own: Transactor | None = None
        self._last_published = 0.0
        self._exclusive: Transactor | None = None

    def publish(self, messages: Sequence[Message]) -> None:
        if self._exclusive:
            self._exclusive.commit(messages)
        elif messages:
            # In an outage this fails sooner than a transaction would, and leaves no doubt.
            self.cluster.partitions(list({message.topic for message in messages}))
            if time.monotonic() > self._last_published + _IDLE_SECONDS:
                self._close_own()
            self._last_published = time.monotonic()
            self._own = self._own or Transactor(self.cluster, self._own_id)
            try:
                self._own.commit(messages)
            except TopicsError:
                self._close_own()
                raise

    def consumer(self) -> GroupConsumer:
        return GroupConsumer(self.cluster)

    def lag(self) -> int:
        return sum(end - start for start, end in untagged(self.cluster).values())

    def backlog(self) -> Backlog:
        with EmbeddedLog(self.cluster.settings, visiting=True) as outbox:
            return Backlog(self.lag(), outbox.lag(), self.cluster.count_workers())

    def untagged_from(self) -> Position:
        return {key: start for key, (start, _) in untagged(self.cluster).items()}

    def memory(self) -> Iterator[Mapping[str, Published]]:
        with PublishedIndex(self.cluster) as index:
            index.catch_up()
            yield from index.table.everything()

    def remember(self, memory: Iterable[Mapping[str, Published]]) -> None:
        # The events of an earlier release are noted only while the memory's topic is empty.
        with PublishedIndex(self.cluster) as index:
            index.catch_up()
        for part in memory:
            self.publish(memory_messages(self.names.published, part))

    def reader(self, topics: Sequence[str], holder: str | None = None) -> KafkaReader:
        return KafkaReader(self.cluster, topics)

    @contextmanager
    def exclusive(self, task: str) -> Iterator[None]:
        self._exclusive = transactor = Transactor(self.cluster, f"{self.names.prefix}.{task}")
        try:
            yield
        finally:
            self._exclusive = None
            transactor.close()

    def max_bytes(self, topic: str) -> int:
        if topic not in self.cluster.limits:
            self.ensure([topic])
        return self.cluster.limits[topic]

    def ensure(self, topics: Sequence[str]) -> None:
        self.cluster.ensure(topics)

    def existing(self) -> list[str]:
        return self.cluster.existing()

    def close(self) -> None:
        self._close_own()
        self._exits.close()

    def _close_own(self) -> None:
        if self._own:
            self._own.close()
        self._own = None
