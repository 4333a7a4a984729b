"""What a batch publishes: one event an article however often it arrives, and a revision for a better copy."""

import hashlib
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from stream.records.event import Event
from stream.records.message import sector_headers
from stream.topics import Message, Published, Record, Topics
from stream.worker.outcomes import Failed, Outcome, Tagged


class Output:
    def __init__(self, topics: Topics, known: Mapping[str, Published]) -> None:
        self._topics = topics
        self._known = known
        self.messages: list[Message] = []
        #: What the workers are to remember once it is committed.
        self.published: dict[str, Published] = {}
        self.events: list[Tagged] = []
        self.revisions = self.repeats = 0

    def add(self, record: Record, outcome: Outcome) -> None:
        names = self._topics.names
        if isinstance(outcome, Failed):
            self._give_up(record, outcome)
        elif (known := self.published.get(outcome.id) or self._known.get(outcome.id)) is None:
            topics = [names.tagged, *(names.sector(id) for id, _ in outcome.level_one)]
            if self._publish(record, outcome, topics, 0):
                self.events.append(outcome)
        elif _is_better(outcome, known):
            copy = replace(outcome, version=max(outcome.version, known.version))
            self.revisions += self._publish(record, copy, [names.revisions], known.revision + 1)
        else:
            self.repeats += 1
            if outcome.version > known.version:
                self.published[outcome.id] = replace(known, version=outcome.version)

    def _give_up(self, record: Record, failed: Failed) -> None:
        if (id := _letter_id(record)) in self._known or id in self.published:
            self.repeats += 1
        else:
            self.messages.append(
                self._topics.dead_letter(record, failed.cause, failed.detail, failed.article)
            )
            self.published[id] = Published()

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


def remembered_as(record: Record, outcome: Outcome) -> str:
    return outcome.id if isinstance(outcome, Tagged) else _letter_id(record)


def _letter_id(record: Record) -> str:
    """The same bytes make one dead letter. A replay has a header of its own, so it may make another."""
    content = msgspec.msgpack.encode((record.key, record.value, record.headers))
    return f"dead letter {hashlib.blake2b(content, digest_size=16).hexdigest()}"


def _is_better(copy: Tagged, known: Published) -> bool:
    """A page outranks a feed's summary, whichever home found it. Otherwise the later version does."""
    return (copy.has_page, copy.version) > (known.has_page, known.version) and copy.digest != known.digest
