"""Topics: one small interface, on Apache Kafka or in an embedded SQLite log."""

from stream.records.message import Message, Record
from stream.records.names import TopicNames
from stream.settings import Settings
from stream.topics.interface import Backlog, Batch, Consumer, Position, Published, Reader, Topics, TopicsError

__all__ = [
    "Backlog",
    "Batch",
    "Consumer",
    "Message",
    "Position",
    "Published",
    "Reader",
    "Record",
    "TopicNames",
    "Topics",
    "TopicsError",
    "open_topics",
]


def open_topics(settings: Settings, *, visiting: bool = False) -> Topics:
    """Kafka when it is set, otherwise the log in the home. One thread at a time may use the result.

    The settings must agree with the home's, which keeps them, unless the caller is only `visiting`.
    """
    if settings.kafka:
        from stream.topics.kafka.topics import KafkaTopics

        return KafkaTopics(settings, visiting=visiting)

    from stream.topics.embedded.log import EmbeddedLog

    return EmbeddedLog(settings, visiting=visiting)
