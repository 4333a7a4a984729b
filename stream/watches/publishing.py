"""Putting each match on its watch's topic, once.

A batch and the list of its ids are published together. That list is read back before each batch, so
neither a crash nor a restore repeats a match.
"""

import json
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, cast

import msgspec

from stream.database import transaction
from stream.records.event import Event
from stream.records.watch import WatchRecord
from stream.topics import Message, Position, Topics, open_topics
from stream.topics.interface import BATCH_BYTES, Closing
from stream.watches.tables import forget_oldest

if TYPE_CHECKING:
    from stream.settings import Settings

_BATCH = 2000


class Waiting(NamedTuple):
    """One watch's match of an article in the outbox."""

    id: str
    watch: str
    matched: tuple[str, ...]


def enqueue(db: sqlite3.Connection, event: Event, story: str, matches: Sequence[Waiting]) -> None:
    db.execute(
        "INSERT INTO outbox (article, story, matches, event) VALUES (?, ?, ?, ?)",
        (event.id, story, msgspec.json.encode(matches), msgspec.json.encode(event)),
    )


def withdraw(db: sqlite3.Connection, articles: Collection[str]) -> None:
    db.execute(
        "DELETE FROM outbox WHERE article IN (SELECT value FROM json_each(?))", (json.dumps([*articles]),)
    )


class Publisher(Closing):
    def __init__(self, db: sqlite3.Connection, settings: "Settings") -> None:
        self._db, self._settings = db, settings
        self._topics: Topics | None = None

    def close(self) -> None:
        if self._topics:
            self._topics.close()

    def step(self) -> bool:
        """True if there may be more."""
        if self._settings.kafka and not self._topics:
            self._create_topics()
        if not self._db.execute("SELECT 1 FROM outbox LIMIT 1").fetchone():
            return False
        topics = self._topics = self._topics or open_topics(self._settings)
        topics.ensure([topics.names.watches])
        with topics.exclusive("watches"):
            self._read_published_ids(topics)
            batch, last_finished = self._next_batch(topics)
            if batch:
                messages = [*batch.values(), Message(topics.names.watches, None, " ".join(batch).encode())]
                topics.ensure(list({message.topic for message in messages}))
                topics.publish(messages)
            self._finish(batch, last_finished)
        return True

    def _create_topics(self) -> None:
        """The watches may have been saved before the home came to this cluster."""
        if names := self._db.execute("SELECT name FROM watches").fetchall():
            self._topics = open_topics(self._settings)
            self._topics.ensure([self._topics.names.watch(name) for (name,) in names])

    def _read_published_ids(self, topics: Topics) -> None:
        (stored,) = self._db.execute("SELECT position FROM state").fetchone()
        position = msgspec.json.decode(stored, type=Position)
        with topics.reader([topics.names.watches]) as reader:
            while (batch := reader.read(position)).records:
                position = batch.position
                ids = b" ".join(record.value or b"" for record in batch.records).decode(errors="replace")
                with transaction(self._db) as db:
                    self._note_published(ids.split())
                    db.execute("UPDATE state SET position = ?", (msgspec.json.encode(position),))

    def _next_batch(self, topics: Topics) -> tuple[dict[str, Message], int]:
        """Unpublished matches by their ids, and the last row of the outbox that has no more of them."""
        batch, size, last_finished = dict[str, Message](), 0, 0
        sql = "SELECT seq, article, story, matches, event FROM outbox ORDER BY seq LIMIT ?"
        with closing(self._db.execute(sql, (_BATCH,))) as rows:
            for seq, article, story, matches, event in rows:
                as_stored = cast(Event, msgspec.Raw(event))
                for id, watch, matched in msgspec.json.decode(matches, type=list[Waiting]):
                    if len(batch) == _BATCH or size > BATCH_BYTES:
                        return batch, last_finished
                    if not self._db.execute("SELECT 1 FROM published WHERE id = ?", (id,)).fetchone():
                        record = WatchRecord(watch=watch, story=story, matched=matched, event=as_stored)
                        body = msgspec.json.encode(record)
                        batch[id] = Message(topics.names.watch(watch), article.encode(), body)
                        size += len(body)
                last_finished = seq
        return batch, last_finished

    def _finish(self, ids: Collection[str], last_finished: int) -> None:
        with transaction(self._db) as db:
            self._note_published(ids)
            db.execute("DELETE FROM outbox WHERE seq <= ?", (last_finished,))

    def _note_published(self, ids: Collection[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO published (id) VALUES (?)", [(id,) for id in ids])
        forget_oldest(self._db, "published")
