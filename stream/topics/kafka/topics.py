"""The topic interface on Kafka."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from stream.topics.interface import Message, Topics, TopicsError
from stream.topics.kafka.cluster import Cluster
from stream.topics.kafka.consumer import GroupConsumer
from stream.topics.kafka.reader import KafkaReader
from stream.topics.kafka.transactions import Transactor

if TYPE_CHECKING:
    from stream.settings import Settings

#: Kafka forgets a producer that is idle for long, and would refuse its next transaction.
_IDLE_SECONDS = 300


class KafkaTopics(Topics):
    def __init__(self, settings: "Settings") -> None:
        self.cluster = Cluster(settings)
        self.names = self.cluster.names
        self._own_id = f"{self.names.prefix}.publish.{uuid.uuid4().hex}"
        self._own: Transactor | None = None
        self._last_published = 0.0
        self._exclusive: Transactor | None = None

    def publish(self, messages: Sequence[Message]) -> None:
        if self._exclusive:
            self._exclusive.commit(messages)
        elif messages:
            self.ensure([message.topic for message in messages])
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

    def close(self) -> None:
        self._close_own()
        self.cluster.close()

    def _close_own(self) -> None:
        if self._own:
            self._own.close()
        self._own = None
