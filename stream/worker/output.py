"""What a batch publishes: one event an article however often it arrives, and a revision for a better copy."""

import hashlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from stream.records.event import Event
from stream.records.message import sector_headers
from stream.topics import Consumer, Message, Published, Record, Topics
from stream.worker.outcomes import Failed, Outcome, Tagged


class Output:
    def __init__(
        self, topics: Topics, consumer: Consumer, records: Sequence[Record], outcomes: Sequence[Outcome]
    ) -> None:
        self._topics, self._consumer = topics, consumer
        #: The events and revisions, once for each of their topics.
        self.messages: list[Message] = []
        self.dead_letters: list[Message] = []
        #: What the workers are to remember once it is committed.
        self.published: dict[str, Published] = {}
        #: Of the articles that had had no event.
        self.events: list[Tagged] = []
        self.revisions = self.repeats = 0

        known = consumer.recall({outcome.id for outcome in outcomes if isinstance(outcome, Tagged)})
        for record, outcome in zip(records, outcomes, strict=True):
            if isinstance(outcome, Failed):
                self._give_up(record, outcome)
            else:
                self._add(record, outcome, self.published.get(outcome.id) or known.get(outcome.id))

    def _add(self, record: Record, copy: Tagged, known: Published | None) -> None:
        names = self._topics.names
        if known is None:
            if self._publish(
                record, copy, [names.tagged, *(names.sector(id) for id, _ in copy.level_one)], 0
            ):
                self.events.append(copy)
        elif _is_better(copy, known):
            copy = replace(copy, version=max(copy.version, known.version))
            self.revisions += self._publish(record, copy, [names.revisions], known.revision + 1)
        else:
            self.repeats += 1
            if copy.version > known.version:
                self.published[copy.id] = replace(known, version=copy.version)

    def _publish(self, record: Record, copy: Tagged, topics: list[str], revision: int) -> bool:
        """False if it is too large for one of the topics, and so becomes a dead letter."""
        event = copy.event
        if revision:
            event = msgspec.json.encode(replace(msgspec.json.decode(event, type=Event), revision=revision))
        key, headers = copy.id.encode(), sector_headers(copy.sectors)
        messages = [Message(topic, key, event, headers) for topic in topics]
        tightest = min(topics, key=self._topics.max_bytes)
        if (size := messages[0].size) > (limit := self._topics.max_bytes(tightest)):
            detail = f"the event has {size} bytes, and {tightest} takes {limit}"
            self._give_up(record, Failed("too_large", detail, copy.id))
            return False
        self.messages += messages
        self.published[copy.id] = Published(revision, copy.version, copy.has_page, copy.digest)
        return True

    def _give_up(self, record: Record, failed: Failed) -> None:
        if (id := _letter_id(record)) in self.published or self._consumer.recall([id]):
            self.repeats += 1
        else:
            self.dead_letters.append(
                self._topics.dead_letter(record, failed.cause, failed.detail, failed.article)
            )
            self.published[id] = Published()


def _letter_id(record: Record) -> str:
    """The same bytes make one dead letter. A replay has a header of its own, so it may make another."""
    content = msgspec.msgpack.encode((record.key, record.value, record.headers))
    return f"dead letter {hashlib.blake2b(content, digest_size=16).hexdigest()}"


def _is_better(copy: Tagged, known: Published) -> bool:
    """A page outranks a feed's summary, whichever home found it. Otherwise the later version does."""
    return (copy.has_page, copy.version) > (known.has_page, known.version) and copy.digest != known.digest
