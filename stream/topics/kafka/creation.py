"""Creating topics, with as many of the settings that we want as the brokers allow."""

import logging
from datetime import timedelta
from typing import Any

from kafka import errors

from classifier.errors import InputError
from stream.records.names import TopicNames
from stream.settings import Settings
from stream.topics.kafka.clients import CALL_SECONDS
from stream.topics.limits import retention

log = logging.getLogger(__name__)

#: The most that managed brokers commonly allow.
MAX_MESSAGE_BYTES = 8 * 2**20
#: What is left to the brokers at each further try, if they refuse the one before.
_GIVEN_UP = (
    (),
    ("max.message.bytes",),
    ("message.timestamp.type", "delete.retention.ms", "min.insync.replicas"),
    ("retention.ms",),
)
_REFUSALS = errors.PolicyViolationError, errors.InvalidConfigurationError, errors.InvalidRequestError


def create_topics(admin: Any, settings: Settings, topics: list[str]) -> dict[str, int]:
    """Gives the `max.message.bytes` of those that were created with it."""
    if not settings.kafka_create_topics:
        raise InputError(f"kafka_create_topics is off, and Kafka lacks {', '.join(topics)}")
    replicas = settings.kafka_replication or min(3, len(admin.describe_cluster()["brokers"]))
    wanted, sizes = {topic: _shape(settings, topic, replicas) for topic in topics}, {}
    for tries, given_up in enumerate(_GIVEN_UP, 1):
        for shape in wanted.values():
            shape["configs"] = {key: value for key, value in shape["configs"].items() if key not in given_up}
        for result in admin.create_topics(wanted, raise_errors=False)["topics"]:
            topic, error = result["name"], errors.for_code(result["error_code"])
            cause = result["error_message"] or error.__name__
            if issubclass(error, errors.RetriableError):
                raise error(topic)
            if error in _REFUSALS and tries < len(_GIVEN_UP):
                log.warning("Kafka refused the settings of %s, so it gets fewer: %s", topic, cause)
                continue
            if error not in (errors.NoError, errors.TopicAlreadyExistsError):
                raise InputError(f"Kafka lacks {topic} and would not create it: {cause}")
            if "max.message.bytes" in wanted.pop(topic)["configs"]:
                sizes[topic] = MAX_MESSAGE_BYTES
        if not wanted:
            break
    admin.wait_for_topics(topics, CALL_SECONDS * 1000)
    return sizes


def _shape(settings: Settings, topic: str, replicas: int) -> dict[str, Any]:
    names = TopicNames(settings.topic_prefix)
    kept = retention(names, topic, settings.topic_retention)
    configs = {
        "cleanup.policy": "delete" if kept else "compact",
        "retention.ms": kept // timedelta(milliseconds=1) if kept else -1,
        # An archive that was off for a weekend must still see that a label was withdrawn.
        "delete.retention.ms": settings.topic_retention // timedelta(milliseconds=1),
        "max.message.bytes": MAX_MESSAGE_BYTES,
        # By a producer's clock that is behind, records would expire as they arrive.
        "message.timestamp.type": "LogAppendTime",
        "min.insync.replicas": 2 if replicas >= 3 else 1,
    }
    # These carry little, and there may be a thousand watches.
    is_small = topic in (names.published, names.watches) or names.is_watch(topic)
    return {
        "num_partitions": 1 if is_small else settings.kafka_partitions,
        "replication_factor": replicas,
        "configs": {key: str(value) for key, value in configs.items()},
    }
