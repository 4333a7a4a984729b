"""What the rest of the product may ask of topics."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Self

from msgspec import Struct

from classifier.errors import SectorwireError
from stream.topics.names import TopicNames

#: A batch ends with the record that takes it past this size.
BATCH_BYTES = 16 * 2**20

Headers = tuple[tuple[str, bytes], ...]

#: Where a reader stands: plain JSON for the caller to store. `{}` is the start, and so is a position
#: taken from another log or cluster.
Position = dict[str, int]


class TopicsError(SectorwireError):
    """The topics cannot be reached or written just now. Trying again later is safe."""


class Message(Struct, frozen=True):
    """A record to publish. A value of None withdraws the key's earlier records."""

    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers = ()

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value) for name, value in self.headers)
        return len(self.key or b"") + len(self.value or b"") + headers


class Record(Message, frozen=True, kw_only=True):
    """A record that was read."""

    partition: int
    offset: int


class Batch(Struct, frozen=True):
    records: list[Record]
    #: Just after these records.
    position: Position


class Closing(ABC):
    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Consumer(Closing):
    """One worker's share of the articles topic."""

    @abstractmethod
    def read(self, limit: int, wait: float = 0) -> list[Record]:
        """The next records, waiting up to `wait` seconds for some. What is not committed comes again."""

    @abstractmethod
    def commit(self, done: Sequence[Record], outputs: Sequence[Message]) -> None:
        """Publish the outputs and pass `done`, a leading part of the last batch: both or neither.

        After a `TopicsError`, drop the batch and read on.
        """

    @abstractmethod
    def lag(self) -> int:
        """How far all the workers together are behind. Zero only when every record is committed."""


class Reader(Closing):
    """Reads committed records from a position that the caller keeps."""

    @abstractmethod
    def read(self, position: Position, limit: int = 500, wait: float = 0) -> Batch:
        """The records after `position`: none only if it is at the end, and still is after `wait` seconds."""

    @abstractmethod
    def end(self) -> Position:
        """The position after the last committed record."""

    @abstractmethod
    def release(self, position: Position) -> None:
        """Say that this position is safely stored, so that the records before it may be trimmed."""

    def until_end(self, position: Position | None = None) -> Iterator[Record]:
        batch = Batch([], position or {})
        while (batch := self.read(batch.position)).records:
            yield from batch.records


class Topics(Closing):
    names: TopicNames

    @abstractmethod
    def publish(self, messages: Sequence[Message]) -> None:
        """All of them or none. After a `TopicsError` it is not known which."""

    @abstractmethod
    def consumer(self) -> Consumer:
        """Join the workers."""

    @abstractmethod
    def reader(self, topics: Sequence[str], holder: str | None = None) -> Reader:
        """Records of one key in one topic come in order.

        The embedded log keeps what a named `holder` has not released. Kafka keeps records by age alone.
        """

    @abstractmethod
    def exclusive(self, task: str) -> AbstractContextManager[None]:
        """A block in which `publish` succeeds only if no other process has since published for the task."""

    @abstractmethod
    def max_bytes(self, topic: str) -> int:
        """The largest `Message.size` that the topic takes."""

    @abstractmethod
    def ensure(self, topics: Sequence[str]) -> None:
        """Create these topics now, so that subscribers find them before their first record."""
