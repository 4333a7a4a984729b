"""On Kafka the workers' memory is a topic, written with their events. Each home keeps an index of it."""

import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

import msgspec

from stream.database import open_database, transaction
from stream.records.message import Message
from stream.topics.embedded.tables import transient_errors
from stream.topics.interface import Closing, Position, Published
from stream.topics.kafka.cluster import Cluster
from stream.topics.kafka.reader import KafkaReader
from stream.topics.kafka.transactions import Transactor
from stream.topics.published import TABLE, PublishedTable

log = logging.getLogger(__name__)

_MIGRATIONS = (TABLE + "CREATE TABLE followed (position TEXT NOT NULL); INSERT INTO followed VALUES ('{}');",)
#: Even with the longest ids, these fit in a broker's usual 1 MiB.
_IN_ONE_RECORD = 900
_RECORDS_AT_ONCE = 2000
_decode = msgspec.json.Decoder(dict[str, Published]).decode


def memory_messages(topic: str, entries: Mapping[str, Published]) -> list[Message]:
    rest, messages = iter(entries.items()), []
    while part := dict(islice(rest, _IN_ONE_RECORD)):
        messages.append(Message(topic, None, msgspec.json.encode(part)))
    return messages


class PublishedIndex(Closing):
    """`published.db`, which may be deleted: it is filled again from the topic."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        with transient_errors():
            self._db = open_database(cluster.settings.home / "published.db", "published", _MIGRATIONS)
        # What a power cut takes is read again, since the position goes with it.
        self._db.execute("PRAGMA synchronous = NORMAL")
        self.table = PublishedTable(self._db, cluster.settings)

    def catch_up(self) -> None:
        """Afterwards it holds every entry that had been committed before."""
        with transient_errors(), KafkaReader(self._cluster, [self._cluster.names.published]) as reader:
            end = reader.end()
            position = json.loads(self._db.execute("SELECT position FROM followed").fetchone()[0])
            if position and position.keys().isdisjoint(end):
                position = self._start_afresh(position)
            if not position and not any(end.values()):
                self._learn_from_events()
            while any(position.get(key, 0) < offset for key, offset in end.items()):
                batch = reader.read(position, _RECORDS_AT_ONCE)
                position = batch.position
                with transaction(self._db):
                    for record in batch.records:
                        with suppress(msgspec.DecodeError):
                            self.table.note(_decode(record.value or b""))
                    self._db.execute("UPDATE followed SET position = ?", (json.dumps(position),))
                if not batch.records:
                    break

    def close(self) -> None:
        self._db.close()

    def _start_afresh(self, old: Position) -> Position:
        """The topic is another one. Of the workers that share the home, only the first empties the index."""
        with transaction(self._db):
            reset = "UPDATE followed SET position = '{}' WHERE position = ?"
            if self._db.execute(reset, (json.dumps(old),)).rowcount:
                self._db.execute("DELETE FROM published")
        return {}

    def _learn_from_events(self) -> None:
        """The memory is new, as after an upgrade, but the events that Kafka holds may not be."""
        names = self._cluster.names
        with KafkaReader(self._cluster, [names.tagged]) as reader:
            if not any(reader.end().values()):
                return
            log.info("noting the articles that already have an event")
            ids = ((record.key or b"").decode(errors="replace") for record in reader.until_end())
            entries = dict.fromkeys(ids, Published())
        with Transactor(self._cluster) as transactor:
            transactor.commit(memory_messages(names.published, entries))
        self.table.note(entries)
