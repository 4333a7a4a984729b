"""Sizes and ages that hold on Kafka and in the embedded log alike."""

from datetime import timedelta

from classifier.errors import InputError
from stream.topics.interface import Message
from stream.topics.names import TopicNames

MAX_RECORD_BYTES = 8 * 2**20
#: Room for the largest record in base64, with its cause.
MAX_DEAD_BYTES = 12 * 2**20
#: Dead letters wait for a person, who may be on holiday.
DEAD_RETENTION = timedelta(days=30)


def usual_max_bytes(names: TopicNames, topic: str) -> int:
    return MAX_DEAD_BYTES if topic == names.dead else MAX_RECORD_BYTES


def retention(names: TopicNames, topic: str, usual: timedelta) -> timedelta | None:
    """None is for ever."""
    if topic == names.labels:
        return None
    return max(usual, DEAD_RETENTION) if topic == names.dead else usual


def check_size(message: Message, limit: int) -> None:
    if message.size > limit:
        raise InputError(f"a record of {message.size} bytes is too large: {message.topic} takes {limit}")
