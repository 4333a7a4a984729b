"""What the cluster knows: topics, their limits and their offsets."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource, MemberToRemove, OffsetSpec

from classifier.errors import InputError
from stream.topics.interface import TopicsError
from stream.topics.kafka.clients import CALL_SECONDS, Connector, drop, guarded
from stream.topics.limits import retention, usual_max_bytes
from stream.topics.names import TopicNames

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

#: What Kafka adds to a record in a batch of its own, generously.
FRAMING_BYTES = 1024
_KAFKA_DEFAULT_MAX_BYTES = 2**20


class Cluster:
    def __init__(self, settings: "Settings") -> None:
        self.settings = settings
        self.names = TopicNames(settings.topic_prefix)
        self.connector = Connector(settings)
        self._admin: Any = self.connector.open(KafkaAdminClient)
        #: The largest message of each topic that is known to exist.
        self.limits: dict[str, int] = {}

    def ensure(self, topics: Iterable[str]) -> None:
        if unknown := sorted(set(topics) - self.limits.keys()):
            self.limits |= self._ask(lambda admin: self._prepare(admin, unknown), 3 * CALL_SECONDS)

    def partitions(self, topics: Sequence[str]) -> dict[TopicPartition, str]:
        """Each partition with a name that no other has had, even in a topic deleted and made again."""

        def describe(admin: Any) -> dict[TopicPartition, str]:
            described = admin.describe_topics(list(topics))
            for topic in described:
                if topic["error_code"]:
                    raise errors.for_code(topic["error_code"])(topic["name"])
            return {
                TopicPartition(topic["name"], index): f"{topic['name']}/{topic.get('topic_id')}/{index}"
                for topic in described
                for index in range(len(topic["partitions"]))
            }

        self.ensure(topics)
        return self._ask(describe)

    def ends(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        """Past open transactions too, since committed records may lie behind one."""
        return self._offsets(partitions, OffsetSpec.LATEST)

    def starts(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        return self._offsets(partitions, OffsetSpec.EARLIEST)

    def committed(self, group: str) -> dict[TopicPartition, Any]:
        def fetch(admin: Any) -> dict[TopicPartition, Any]:
            return dict(admin.list_group_offsets(group)[group])

        return self._ask(fetch)

    def remove_member(self, group: str, instance: str) -> None:
        member = MemberToRemove(group_instance_id=instance)
        self._ask(lambda admin: admin.remove_group_members(group, [member]), 5)

    def close(self) -> None:
        drop(self._admin)
        self._admin = None

    def _ask(self, question: Callable[[Any], T], seconds: float = CALL_SECONDS) -> T:
        """The admin client neither retries nor forgets a leader that has moved, so retry with a new one."""
        deadline = time.monotonic() + seconds / 4
        while True:
            self._admin = self._admin or self.connector.open(KafkaAdminClient)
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
        if missing := [name for name in topics if codes[name] == errors.UnknownTopicOrPartitionError.errno]:
            self._create(admin, missing)
        resources = [ConfigResource("TOPIC", name) for name in topics]
        described = admin.describe_configs(resources, config_filter="all")["topic"]
        limits = {}
        for name in topics:
            # It is empty for a user who may not describe configurations.
            config = {key: entry["value"] for key, entry in described[name].items()}
            if name == self.names.labels and config.get("cleanup.policy", "compact") != "compact":
                log.warning("%s will lose labels: its cleanup.policy should be compact", name)
            usual = usual_max_bytes(self.names, name)
            fallback = usual + FRAMING_BYTES if name in missing else _KAFKA_DEFAULT_MAX_BYTES
            limits[name] = min(usual, int(config.get("max.message.bytes", fallback)) - FRAMING_BYTES)
        return limits

    def _create(self, admin: Any, topics: list[str]) -> None:
        if not self.settings.kafka_create_topics:
            raise InputError(f"kafka_create_topics is off, and Kafka lacks {', '.join(topics)}")
        replicas = self.settings.kafka_replication or min(3, len(admin.describe_cluster()["brokers"]))
        shape = {"num_partitions": self.settings.kafka_partitions, "replication_factor": replicas}
        wanted = {name: shape | {"configs": self._config(name, replicas)} for name in topics}
        for result in admin.create_topics(wanted, raise_errors=False)["topics"]:
            error = errors.for_code(result["error_code"])
            if issubclass(error, errors.RetriableError):
                raise error(result["name"])
            if error not in (errors.NoError, errors.TopicAlreadyExistsError):
                cause = result["error_message"] or error.__name__
                raise InputError(f"Kafka lacks {result['name']} and would not create it: {cause}")
        admin.wait_for_topics(topics, CALL_SECONDS * 1000)

    def _config(self, topic: str, replicas: int) -> dict[str, str]:
        kept = retention(self.names, topic, self.settings.topic_retention)
        return {
            "cleanup.policy": "delete" if kept else "compact",
            "retention.ms": str(kept // timedelta(milliseconds=1) if kept else -1),
            # An archive that was off for a weekend must still see that a label was withdrawn.
            "delete.retention.ms": str(self.settings.topic_retention // timedelta(milliseconds=1)),
            "max.message.bytes": str(usual_max_bytes(self.names, topic) + FRAMING_BYTES),
            # Kafka deletes whole segments. Read articles must not long outlast the offsets that say so.
            "segment.ms": str(6 * 3600 * 1000),
            "min.insync.replicas": "2" if replicas >= 3 else "1",
        }
