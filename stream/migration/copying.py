"""Copying records to other topics. Only what the target lacks is sent, so a copy can be run again."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from stream.archive import Archive, catch_up
from stream.records.label import label_message, withdrawal_message
from stream.topics import Message, Topics
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.interface import batches

_AT_ONCE = 1000


class Copier:
    def __init__(self, archive: Archive, target: Topics, outbox: EmbeddedLog) -> None:
        self._archive, self._target, self._outbox = archive, target, outbox
        self.copied = Counter(dict.fromkeys(("events", "labels", "dead letters", "untagged articles"), 0))

    def copy(self, source: Topics) -> None:
        """In this order, what a worker elsewhere tags meanwhile is copied as an article or as an event."""
        old, new = source.names, self._target.names
        untagged = source.untagged_from()
        self._target.remember(source.memory())
        catch_up(self._archive, source)

        for topic in set(source.existing()) - {old.articles, old.labels, old.dead, old.published}:
            count = self._publish(self._missing(source, topic, new.prefix + topic.removeprefix(old.prefix)))
            self.copied["events"] += count if topic == old.tagged else 0
        letters = _latest(source, old.dead, new.dead)
        self.copied["dead letters"] += self._publish(self._differing(letters, new.dead))

        if source.backend == "log" and old.prefix == new.prefix:
            # The log is about to be their outbox.
            self.copied["untagged articles"] += source.lag()
            return
        for batch in batches(_renamed(source.read_all(old.articles, untagged), new.articles), _AT_ONCE):
            self._outbox.append(batch)
            self.copied["untagged articles"] += len(batch)

    def copy_labels(self) -> None:
        """From the archive, which has settled which label of each article counts."""
        names = self._target.names
        labels = (
            label_message(names, stored.label) if stored.label else withdrawal_message(names, stored.id)
            for stored in self._archive.labels()
        )
        self.copied["labels"] += self._publish(self._differing(labels, names.labels))

    def _missing(self, source: Topics, topic: str, renamed: str) -> Iterator[Message]:
        """The records that the target lacks, but for those of articles that have been purged."""
        names = source.names
        is_one_an_article = topic in (names.tagged, names.stories) or names.is_sector(topic)

        def identity(message: Message) -> bytes | None:
            return (
                message.key if is_one_an_article else _digest((message.key or b"") + (message.value or b""))
            )

        held = set(map(identity, self._target.read_all(renamed)))
        for message in _renamed(source.read_all(topic), renamed):
            id = (message.key or b"").decode(errors="replace")
            if identity(message) not in held and (topic == names.watches or self._archive.get(id)):
                yield message

    def _differing(self, latest: Iterable[Message], topic: str) -> Iterator[Message]:
        """On a topic where only each key's last record counts."""
        held = _last_digests(self._target, topic)
        return (message for message in latest if held.get(message.key) != _digest(message.value))

    def _publish(self, messages: Iterable[Message]) -> int:
        count = 0
        for batch in batches(messages, _AT_ONCE):
            self._target.publish(batch)
            count += sum(message.value is not None for message in batch)
        return count


def _renamed(messages: Iterable[Message], topic: str) -> Iterator[Message]:
    return (Message(topic, message.key, message.value, message.headers) for message in messages)


def _latest(source: Topics, topic: str, renamed: str) -> Iterator[Message]:
    last = _last_digests(source, topic)
    return _renamed((r for r in source.read_all(topic) if last.get(r.key) == _digest(r.value)), renamed)


def _last_digests(topics: Topics, topic: str) -> dict[bytes | None, bytes | None]:
    return {record.key: _digest(record.value) for record in topics.read_all(topic)}


def _digest(value: bytes | None) -> bytes | None:
    return None if value is None else hashlib.blake2b(value, digest_size=16).digest()
