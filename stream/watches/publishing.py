"""Putting each match on its watch's topic, once.

A batch and the list of its ids are published together. That list is read back before each batch, so
neither a crash nor a restore repeats a match.
"""

import sqlite3
from typing import TYPE_CHECKING

import msgspec

from stream.database import transaction
from stream.topics import Message, Position, Topics, open_topics
from stream.topics.interface import BATCH_BYTES, Closing
from stream.watches.tables import forget_oldest

if TYPE_CHECKING:
    from stream.settings import Settings

_BATCH = 2000


class Publisher(Closing):
    def __init__(self, db: sqlite3.Connection, settings: "Settings") -> None:
        self._db, self._settings = db, settings
        self._topics: Topics | None = None

    def close(self) -> None:
        if self._topics:
            self._topics.close()

    def step(self) -> bool:
        """True if there may be more."""
        if not self._db.execute("SELECT 1 FROM outbox LIMIT 1").fetchone():
            return False
        topics = self._topics = self._topics or open_topics(self._settings)
        topics.ensure([topics.names.watches])
        with topics.exclusive("watches"):
            self._read_back(topics)
            if batch := self._waiting(topics):
                messages = [*batch.values(), Message(topics.names.watches, None, " ".join(batch).encode())]
                topics.ensure(list({message.topic for message in messages}))
                topics.publish(messages)
                self._note_published(list(batch))
        return True

    def _read_back(self, topics: Topics) -> None:
        position = msgspec.json.decode(
            self._db.execute("SELECT position FROM state").fetchone()[0], type=Position
        )
        with topics.reader([topics.names.watches]) as reader:
            while (batch := reader.read(position)).records:
                position = batch.position
                lists = ((record.value or b"").decode(errors="replace") for record in batch.records)
                with transaction(self._db) as db:
                    self._note_published(" ".join(lists).split())
                    db.execute("UPDATE state SET position = ?", (msgspec.json.encode(position),))

    def _note_published(self, ids: list[str]) -> None:
        with transaction(self._db) as db:
            db.executemany("INSERT OR IGNORE INTO published (id) VALUES (?)", [(id,) for id in ids])
            db.executemany("DELETE FROM outbox WHERE id = ?", [(id,) for id in ids])
            forget_oldest(db, "published")

    def _waiting(self, topics: Topics) -> dict[str, Message]:
        batch, repeats, size = {}, [], 0
        rows = self._db.execute(
            """SELECT id, watch, article, body, id IN (SELECT id FROM published)
               FROM outbox ORDER BY seq LIMIT ?""",
            (_BATCH,),
        )
        for id, watch, article, body, is_repeat in rows:
            if is_repeat:
                repeats.append(id)
            else:
                batch[id] = Message(topics.names.watch(watch), article.encode(), body)
            if (size := size + len(body)) > BATCH_BYTES:
                break
        rows.close()
        if repeats:
            self._note_published(repeats)
        return batch
