"""What the rest of the product may ask of topics."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Literal, Self, TypeVar

from msgspec import Struct

from classifier.errors import SectorwireError
from stream.records.dead import Cause, dead_letter
from stream.records.message import Message as Message
from stream.records.message import Record as Record
from stream.records.names import TopicNames

#: A batch ends with the record that takes it past this size.
BATCH_BYTES = 16 * 2**20

#: Where a reader stands: plain JSON for the caller to store. `{}` is the start, and so is a position
#: taken from another log or cluster.
Position = dict[str, int]

_M = TypeVar("_M", bound=Message)


def batches(messages: Iterable[_M], limit: int) -> Iterator[list[_M]]:
    """Of up to `limit` messages and about `BATCH_BYTES`. None is taken before its batch is asked for."""
    batch: list[_M] = []
    size = 0
    for message in messages:
        batch.append(message)
        size += message.size
        if len(batch) >= limit or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class TopicsError(SectorwireError):
    """The topics cannot be reached or written just now. Trying again later is safe."""


class Batch(Struct, frozen=True):
    records: list[Record]
    #: Just after these records.
    position: Position
    #: At least this many records after the position that was given had expired before they were read.
    missed: int = 0


class Backlog(Struct, frozen=True):
    #: Articles that wait for a worker. Kafka counts its transactions' markers too.
    untagged: int
    #: Articles that wait in the home for Kafka.
    outbox: int = 0
    #: Workers on any machine. None for the embedded log, whose workers all run in the home.
    workers: int | None = None


class Published(Struct, frozen=True, array_like=True):
    """What the workers remember of an article's latest event."""

    #: How many revisions they have published.
    revision: int = 0
    #: The highest `version` of the article that they have read.
    version: int = 0
    has_page: bool = True
    #: Of the title and the text.
    digest: int = 0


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
    def recall(self, ids: Collection[str]) -> dict[str, Published]:
        """Of these articles in the last batch, those that any worker has published."""

    @abstractmethod
    def commit(
        self, done: Sequence[Record], outputs: Sequence[Message], published: Mapping[str, Published] = {}
    ) -> None:
        """Publish the outputs, remember `published`, and pass `done`, a leading part of the last batch.

        All of it happens or none. After a `TopicsError`, drop the batch and read on.
        """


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
    backend: Literal["log", "kafka"]

    @abstractmethod
    def publish(self, messages: Sequence[Message]) -> None:
        """All of them or none. After a `TopicsError` it is not known which."""

    @abstractmethod
    def consumer(self) -> Consumer:
        """Join the workers."""

    @abstractmethod
    def lag(self) -> int:
        """How far all the workers together are behind. Zero only when every article is committed."""

    def backlog(self) -> Backlog:
        return Backlog(self.lag())

    @abstractmethod
    def untagged_from(self) -> Position:
        """The position in the articles topic before which the workers have committed every record."""

    @abstractmethod
    def memory(self) -> Iterator[Mapping[str, Published]]:
        """All that the workers remember, in parts."""

    @abstractmethod
    def remember(self, memory: Iterable[Mapping[str, Published]]) -> None:
        """Add the memory of other topics, whose events are about to be copied here."""

    @abstractmethod
    def reader(self, topics: Sequence[str], holder: str | None = None) -> Reader:
        """Records of one key in one topic come in order.

        The embedded log keeps what a named `holder` has not released. Kafka keeps records by age alone.
        """

    def read_all(self, topic: str, position: Position | None = None) -> Iterator[Record]:
        with self.reader([topic]) as reader:
            yield from reader.until_end(position)

    @abstractmethod
    def exclusive(self, task: str) -> AbstractContextManager[None]:
        """A block in which `publish` succeeds only if no other process has since published for the task."""

    @abstractmethod
    def max_bytes(self, topic: str) -> int:
        """The largest `Message.size` that the topic takes."""

    @abstractmethod
    def ensure(self, topics: Sequence[str]) -> None:
        """Create these topics now, so that subscribers find them before their first record."""

    @abstractmethod
    def existing(self) -> list[str]:
        """The topics under our prefix."""

    def dead_letter(self, record: Record, cause: Cause, detail: str, article: str | None = None) -> Message:
        return dead_letter(record, cause, detail, article, self.names.dead, self.max_bytes(self.names.dead))
