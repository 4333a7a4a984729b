"""Topics: one small interface, on Apache Kafka or in an embedded SQLite log."""

from typing import TYPE_CHECKING

from stream.topics.interface import Batch, Consumer, Message, Position, Reader, Record, Topics, TopicsError
from stream.topics.names import TopicNames

if TYPE_CHECKING:
    from stream.settings import Settings

__all__ = [
    "Batch",
    "Consumer",
    "Message",
    "Position",
    "Reader",
    "Record",
    "TopicNames",
    "Topics",
    "TopicsError",
    "open_topics",
]


def open_topics(settings: "Settings") -> Topics:
    """Kafka when it is set, otherwise the log in the home. One thread at a time may use the result."""
    if settings.kafka:
        from stream.topics.kafka.topics import KafkaTopics

        return KafkaTopics(settings)

    from stream.topics.embedded.log import EmbeddedLog

    return EmbeddedLog(settings)
