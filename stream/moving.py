"""Moving a home to other topics: to Kafka, back to the embedded log, or under another prefix.

The home changes over only when all is copied, and nothing is copied twice, so a move can be run again.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from classifier.errors import InputError
from stream.archive import Archive, catch_up, open_archive
from stream.daemon.presence import running_daemons
from stream.home.memory import has_used_log, read_memory
from stream.kept_settings import change_settings
from stream.records.label import label_message, withdrawal_message
from stream.settings import Settings
from stream.topics import Message, Topics, open_topics
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.interface import BATCH_BYTES
from stream.topics.relay import drain_outbox

_AT_ONCE = 1000


@dataclass(frozen=True)
class Moved:
    settings: Settings
    carried: Counter[str]

    def __str__(self) -> str:
        place = f"on Kafka at {self.settings.kafka}" if self.settings.kafka else "in the embedded log"
        kinds = "events", "labels", "dead letters", "untagged articles"
        counts = ", ".join(f"{kind} {self.carried[kind]:,}" for kind in kinds)
        return f"The home's topics, {self.settings.topic_prefix}.*, are now {place}. Carried over: {counts}."


def is_first_run_on_kafka(settings: Settings) -> bool:
    """The home has run on the embedded log, has never been moved, and is now given Kafka."""
    memory = read_memory(settings.home)
    never_moved = "kafka" not in memory.settings and not memory.lacks_servers
    return bool(settings.kafka) and never_moved and has_used_log(settings.home)


def move_home(settings: Settings, kafka: str | None, prefix: str, *, carry: bool = True) -> Moved:
    """Without `carry`, the old Kafka cluster is not read."""
    memory = read_memory(settings.home)
    servers = memory.settings.get("kafka") or (settings.kafka if memory.lacks_servers else None)
    if memory.lacks_servers and not servers and carry:
        raise InputError(f"{settings.home} keeps its topics on Kafka: name its servers with --kafka")
    old = settings.model_copy(update={"topic_prefix": memory.settings.get("topic_prefix") or prefix})
    new = settings.model_copy(update={"kafka": kafka, "topic_prefix": prefix})
    if (None, old.topic_prefix) == (kafka, prefix) and not (servers or memory.lacks_servers):
        raise InputError(f"{settings.home} already keeps its topics in the embedded log")
    is_on_kafka = carry and (memory.cluster or memory.lacks_servers)

    with _alone(settings.home), ExitStack() as exits:
        target = exits.enter_context(open_topics(new, visiting=True))
        outbox = exits.enter_context(EmbeddedLog(new, visiting=True))
        log = exits.enter_context(EmbeddedLog(old, visiting=True))
        # Even on Kafka, the log may hold what a command of release 0.1 left there.
        sources: list[Topics] = [log] if kafka or prefix != old.topic_prefix else []
        if is_on_kafka and (servers, old.topic_prefix) != (kafka, prefix):
            sources.append(
                exits.enter_context(open_topics(old.model_copy(update={"kafka": servers}), visiting=True))
            )
        move = _Move(exits.enter_context(open_archive(settings.home)), target, outbox)
        for source in sources:
            move.carry(source)
        move.carry_labels()
        change_settings(settings.home, {"kafka": kafka, "topic_prefix": prefix})
        if log in sources:
            log.empty([topic for topic in log.existing() if topic != outbox.names.articles])
        for place in settings.home.glob("*.position"):
            place.unlink()
    drain_outbox(new)
    return Moved(new, move.carried)


@contextmanager
def _alone(home: Path) -> Iterator[None]:
    with ExitStack() as exits:
        running = sorted({daemon.name for daemon in running_daemons(home)})
        for name, command in ("run", "run"), ("once", "run --once"), ("rebuild", "rebuild"):
            try:
                exits.enter_context(FileLock(home / f"{name}.lock", blocking=False))
            except Timeout:
                running = [command]
        if running:
            raise InputError(f"{home} cannot move while it is in use: stop `{'`, `'.join(running)}` first")
        yield


class _Move:
    def __init__(self, archive: Archive, target: Topics, outbox: EmbeddedLog) -> None:
        self._archive, self._target, self._outbox = archive, target, outbox
        self.carried = Counter[str]()

    def carry(self, source: Topics) -> None:
        """In this order, what a worker elsewhere tags meanwhile is carried as an article or as an event."""
        old, new = source.names, self._target.names
        untagged = source.untagged_from()
        for part in source.memory():
            self._target.remember(part)
        catch_up(self._archive, source)

        for topic in set(source.existing()) - {old.articles, old.labels, old.dead, old.published}:
            count = self._publish(self._missing(source, topic, new.prefix + topic.removeprefix(old.prefix)))
            self.carried["events"] += count if topic == old.tagged else 0
        self.carried["dead letters"] += self._publish(
            self._differing(_latest(source, old.dead, new.dead), new.dead)
        )

        if source.backend == "log" and old.prefix == new.prefix:
            # The log is about to be their outbox.
            self.carried["untagged articles"] += source.lag()
            return
        with source.reader([old.articles]) as reader:
            waiting = (Message(new.articles, r.key, r.value, r.headers) for r in reader.until_end(untagged))
            for batch in _batches(waiting):
                self._outbox.append(batch)
                self.carried["untagged articles"] += len(batch)

    def carry_labels(self) -> None:
        names = self._target.names
        labels = (
            label_message(names, stored.label) if stored.label else withdrawal_message(names, stored.id)
            for stored in self._archive.labels()
        )
        self.carried["labels"] += self._publish(self._differing(labels, names.labels))

    def _missing(self, source: Topics, topic: str, renamed: str) -> Iterator[Message]:
        """The records that the target lacks, but for those of articles that have been purged."""
        names = source.names
        once_an_article = topic in (names.tagged, names.stories) or topic.startswith(
            f"{names.prefix}.sector."
        )
        is_archived = once_an_article or topic == names.revisions

        def identity(message: Message) -> bytes | None:
            return message.key if once_an_article else _digest((message.key or b"") + (message.value or b""))

        held = set(map(identity, _records(self._target, renamed)))
        for record in _records(source, topic):
            id = (record.key or b"").decode(errors="replace")
            if identity(record) not in held and (not is_archived or self._archive.get(id)):
                yield Message(renamed, record.key, record.value, record.headers)

    def _differing(self, latest: Iterable[Message], topic: str) -> Iterator[Message]:
        """On a topic where only each key's last record counts."""
        held = {record.key: _digest(record.value) for record in _records(self._target, topic)}
        return (message for message in latest if held.get(message.key) != _digest(message.value))

    def _publish(self, messages: Iterable[Message]) -> int:
        count = 0
        for batch in _batches(messages):
            self._target.publish(batch)
            count += sum(message.value is not None for message in batch)
        return count


def _records(topics: Topics, topic: str) -> Iterator[Message]:
    with topics.reader([topic]) as reader:
        yield from reader.until_end()


def _latest(source: Topics, topic: str, renamed: str) -> Iterator[Message]:
    last = {record.key: _digest(record.value) for record in _records(source, topic)}
    for record in _records(source, topic):
        if last.get(record.key) == _digest(record.value):
            yield Message(renamed, record.key, record.value, record.headers)


def _digest(value: bytes | None) -> bytes | None:
    return None if value is None else hashlib.blake2b(value, digest_size=16).digest()


def _batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    size = 0
    for message in messages:
        batch.append(message)
        if len(batch) >= _AT_ONCE or (size := size + message.size) >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
