"""What the cluster knows: topics, their limits and their offsets."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource, MemberToRemove, OffsetSpec

from classifier.errors import InputError, SectorwireError
from stream.records.names import TopicNames
from stream.settings import Settings
from stream.topics.interface import TopicsError
from stream.topics.kafka.clients import CALL_SECONDS, Connector, drop, guarded
from stream.topics.kafka.creation import create_topics
from stream.topics.limits import usual_max_bytes
from stream.topics.place import keep_cluster, knows_cluster

log = logging.getLogger(__name__)
T = TypeVar("T")

#: What Kafka adds to a record in a batch of its own, generously.
FRAMING_BYTES = 1024
_KAFKA_DEFAULT_MAX_BYTES = 2**20


class Cluster:
    def __init__(self, settings: Settings, *, visiting: bool = False) -> None:
        self.settings = settings
        self.names = TopicNames(settings.topic_prefix)
        self.group = f"{self.names.prefix}.tag"
        self.connector = Connector(settings)
        #: The largest message of each topic that is known to exist.
        self.limits: dict[str, int] = {}
        self._admin: Any = None
        self._must_identify = not visiting
        # An address that has never answered is probably wrong. At one that has, an outage can be waited out.
        if visiting or not knows_cluster(settings):
            self._connect()

    def ensure(self, topics: Iterable[str]) -> None:
        if unknown := sorted(set(topics) - self.limits.keys()):
            self.limits |= self._ask(lambda admin: self._prepare(admin, unknown), 3 * CALL_SECONDS)

    def partitions(self, topics: Sequence[str]) -> dict[TopicPartition, str]:
        """Each partition with a name that no other has had, even in a topic deleted and made again."""

        def describe(admin: Any) -> dict[TopicPartition, str]:
            # One that has been deleted is made again at the next try.
            if unknown := sorted(set(topics) - self.limits.keys()):
                self.limits |= self._prepare(admin, unknown)
            described = admin.describe_topics(list(topics))
            for topic in described:
                if topic["error_code"]:
                    self.limits.pop(topic["name"], None)
                    raise errors.for_code(topic["error_code"])(topic["name"])
            return {
                TopicPartition(topic["name"], index): f"{topic['name']}/{topic.get('topic_id')}/{index}"
                for topic in described
                for index in range(len(topic["partitions"]))
            }

        self.ensure(topics)
        return self._ask(describe)

    def existing(self) -> list[str]:
        return sorted(filter(self.names.has, self._ask(lambda admin: list(admin.list_topics()))))

    def ends(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        """Past open transactions too, since committed records may lie behind one."""
        return self._offsets(partitions, OffsetSpec.LATEST)

    def starts(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        return self._offsets(partitions, OffsetSpec.EARLIEST)

    def committed(self, group: str) -> dict[TopicPartition, Any]:
        def fetch(admin: Any) -> dict[TopicPartition, Any]:
            return dict(admin.list_group_offsets(group)[group])

        return self._ask(fetch)

    def count_workers(self) -> int:
        return len(self._ask(lambda admin: admin.describe_groups([self.group]))[self.group]["members"])

    def remove_worker(self, instance: str) -> None:
        member = MemberToRemove(group_instance_id=instance)
        self._ask(lambda admin: admin.remove_group_members(self.group, [member]), 5)

    def close(self) -> None:
        drop(self._admin)
        self._admin = None

    def _connect(self) -> None:
        self._admin = admin = self._admin or self.connector.open(KafkaAdminClient)
        if self._must_identify:
            try:
                keep_cluster(self.settings, str(guarded(admin.describe_cluster)["cluster_id"]))
            except SectorwireError:
                self.close()
                raise
            self._must_identify = False

    def _ask(self, question: Callable[[Any], T], seconds: float = CALL_SECONDS) -> T:
        """The admin client neither retries nor forgets a leader that has moved, so retry with a new one."""
        deadline = time.monotonic() + seconds / 4
        while True:
            self._connect()
            try:
                return guarded(partial(question, self._admin), seconds)
            except TopicsError as error:
                self.close()
                if not isinstance(error.__cause__, errors.RetriableError) or time.monotonic() > deadline:
                    # A topic may have been deleted.
                    self.limits.clear()
                    raise
            time.sleep(0.2)

    def _offsets(self, partitions: Iterable[TopicPartition], which: int) -> dict[TopicPartition, int]:
        found = self._ask(lambda admin: admin.list_partition_offsets(dict.fromkeys(partitions, which)))
        return {partition: at.offset for partition, at in found.items()}

    def _prepare(self, admin: Any, topics: list[str]) -> dict[str, int]:
        codes = {topic["name"]: topic["error_code"] for topic in admin.describe_topics(topics)}
        if hidden := [name for name in topics if codes[name] == errors.TopicAuthorizationFailedError.errno]:
            raise InputError(f"Kafka does not allow this user to see {', '.join(hidden)}")
        missing = [name for name in topics if codes[name] == errors.UnknownTopicOrPartitionError.errno]
        created = create_topics(admin, self.settings, missing) if missing else {}
        resources = [ConfigResource("TOPIC", name) for name in topics]
        described = admin.describe_configs(resources, config_filter="all")["topic"]
        limits = {}
        for name in topics:
            # It is empty for a user who may not describe configurations.
            config = {key: entry["value"] for key, entry in described[name].items()}
            if name == self.names.labels and config.get("cleanup.policy", "compact") != "compact":
                log.warning("%s will lose labels: its cleanup.policy should be compact", name)
            usual = usual_max_bytes(self.names, name)
            most = config.get("max.message.bytes", created.get(name, _KAFKA_DEFAULT_MAX_BYTES))
            limits[name] = min(usual, int(most) - FRAMING_BYTES)
        return limits
