"""Sizes and ages that hold on Kafka and in the embedded log alike."""

from datetime import timedelta

from classifier.errors import InputError
from stream.records.message import Message
from stream.records.names import TopicNames

MAX_RECORD_BYTES = 8 * 2**20
#: Room for the largest record in base64, with its cause.
MAX_DEAD_BYTES = 12 * 2**20
#: Dead letters wait for a person, who may be on holiday.
DEAD_RETENTION = timedelta(days=30)
_LEAST_MEMORY = timedelta(days=30)


def memory_span(usual: timedelta) -> timedelta:
    """How long the workers remember an article. Kafka deletes whole segments, up to a week late."""
    return max(_LEAST_MEMORY, usual + timedelta(days=14))


def usual_max_bytes(names: TopicNames, topic: str) -> int:
    return MAX_DEAD_BYTES if topic == names.dead else MAX_RECORD_BYTES


def retention(names: TopicNames, topic: str, usual: timedelta) -> timedelta | None:
    """None is for ever."""
    if topic == names.labels:
        return None
    if topic == names.published:
        return memory_span(usual)
    return max(usual, DEAD_RETENTION) if topic == names.dead else usual


def check_size(message: Message, limit: int) -> None:
    if message.size > limit:
        raise InputError(f"a record of {message.size} bytes is too large: {message.topic} takes {limit}")
