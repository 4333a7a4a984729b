"""The poller's writes. Each is all or nothing, and those that arrive together share one commit."""

import asyncio
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from stream.database import migrate, transaction
from stream.feeds.addresses import host_of
from stream.feeds.feed import Feed
from stream.feeds.identity import Window
from stream.feeds.schedule import DAY
from stream.feeds.subscriptions import read_feed
from stream.feeds.tables import MIGRATIONS
from stream.feeds.update import MEMORY, Candidate
from stream.records.article import Article, encode_article
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.interface import Message

T = TypeVar("T")
_GATHER_SECONDS = 0.02


class Pending(Struct, frozen=True):
    article: Article
    link: str
    attempts: int
    feed: Feed | None


class Landing(Struct, frozen=True):
    """Another address, at which an article's link ended."""

    id: str
    #: Whether its page is evidently the article.
    confirmed: bool


class Ledger:
    def __init__(self, topics: EmbeddedLog, *, patient: bool) -> None:
        """A `patient` ledger waits out a full or locked disk; another raises."""
        self._topics = topics
        self.db = topics.db
        migrate(self.db, "feeds", MIGRATIONS)
        self._patient = patient
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self.problem: str | None = None

    def window(self, feed_id: str) -> Window:
        row = self.db.execute("SELECT entries FROM feed_windows WHERE feed = ?", (feed_id,)).fetchone()
        return msgspec.json.decode(zlib.decompress(row[0]), type=Window) if row else Window()

    def is_seen(self, id: str) -> bool:
        return self.db.execute("SELECT 1 FROM feed_seen WHERE id = ?", (id,)).fetchone() is not None

    def pending(self, id: str) -> Pending | None:
        query = "SELECT article, link, attempts, feed FROM feed_pages WHERE id = ?"
        if (row := self.db.execute(query, (id,)).fetchone()) is None:
            return None
        return Pending(msgspec.json.decode(row[0], type=Article), row[1], row[2], read_feed(self.db, row[3]))

    def all_pending(self) -> Iterator[tuple[str, str, str, bool, float]]:
        """Id, feed's host, link, backfill and due time."""
        return self.db.execute("SELECT id, feed_host, link, backfill, due FROM feed_pages ORDER BY rowid")

    async def record_poll(
        self,
        feed: Feed,
        now: float,
        found: Sequence[Candidate] = (),
        windows: tuple[Window, Window] | None = None,
    ) -> list[Candidate]:
        """Store a poll's entries together with its validators. Returns those that no feed had carried."""
        state, day, host = msgspec.json.encode(feed.state), int(now / DAY), host_of(feed.given)
        records = [msgspec.json.encode(c.article) if c.link else encode_article(c.article) for c in found]
        packed = windows and zlib.compress(msgspec.json.encode(windows[1]), 1)

        def write() -> list[Candidate]:
            update = "UPDATE feeds SET url = ?, state = ? WHERE id = ?"
            if not self.db.execute(update, (feed.url, state, feed.id)).rowcount:
                return []
            if windows:
                self.db.execute("REPLACE INTO feed_windows VALUES (?, ?)", (feed.id, packed))
                # From the day that an entry leaves the window, only the seen ids keep it from returning.
                self.db.executemany(
                    "INSERT INTO feed_seen VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET day = excluded.day",
                    ((id, day) for id in windows[0].marks.keys() - windows[1].marks.keys()),
                )
            new = [pair for pair in zip(found, records, strict=True) if self._see(pair[0].article.id, day)]
            self.db.executemany(
                "INSERT OR IGNORE INTO feed_pages VALUES (?, ?, ?, ?, ?, 0, 0, ?)",
                ((c.article.id, feed.id, host, c.link, c.article.backfill, r) for c, r in new if c.link),
            )
            self._append([(c.article.id, record) for c, record in new if not c.link])
            return [candidate for candidate, _ in new]

        return await self._commit(write)

    async def publish(
        self, id: str, article: Article, record: bytes, landing: Landing | None, now: float
    ) -> bool:
        """Move the pending article `id` to the topic. False if it is there already, under any address."""

        def write() -> bool:
            if not self.db.execute("DELETE FROM feed_pages WHERE id = ?", (id,)).rowcount:
                return False
            if landing and not self._see(landing.id, int(now / DAY), landing.confirmed):
                query = "SELECT article FROM feed_seen WHERE id = ?"
                if self.db.execute(query, (landing.id,)).fetchone()[0]:
                    return False
                self.db.execute(
                    "UPDATE feed_seen SET article = ? WHERE id = ?", (landing.confirmed, landing.id)
                )
            self._append([(article.id, record)])
            return True

        return await self._commit(write)

    async def postpone(self, id: str, attempts: int, due: float) -> None:
        update = "UPDATE feed_pages SET attempts = ?, due = ? WHERE id = ?"
        await self._commit(lambda: self.db.execute(update, (attempts, due, id)).rowcount)

    async def forget(self, now: float, first: str = "", last: str = "g") -> None:
        """Drop the old ids in a range. Ids are random, so a range is a fair slice and needs no index."""
        delete = "DELETE FROM feed_seen WHERE id >= ? AND id < ? AND day < ?"
        await self._commit(lambda: self.db.execute(delete, (first, last, (now - MEMORY) / DAY - 2)).rowcount)

    def _see(self, id: str, day: int, article: bool = True) -> bool:
        """True the first time."""
        insert = "INSERT OR IGNORE INTO feed_seen VALUES (?, ?, ?)"
        return self.db.execute(insert, (id, day, article)).rowcount == 1

    def _append(self, records: Sequence[tuple[str, bytes]]) -> None:
        self._topics.append(
            [Message(self._topics.names.articles, id.encode(), value) for id, value in records]
        )

    async def _commit(self, write: Callable[[], T]) -> T:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_later(_GATHER_SECONDS, self._flush)
        done: asyncio.Future[T] = loop.create_future()
        self._waiting.append((write, done))
        return await done

    def _flush(self) -> None:
        batch = [(write, done) for write, done in self._waiting if not done.cancelled()]
        try:
            with transaction(self.db):
                results = [write() for write, _ in batch]
        except Exception as error:
            if self._patient and isinstance(error, sqlite3.OperationalError):
                self.problem = f"the embedded log cannot be written: {error}"
                asyncio.get_running_loop().call_later(1, self._flush)
                return
            for _, done in batch:
                done.set_exception(error)
        else:
            for (_, done), result in zip(batch, results, strict=True):
                done.set_result(result)
        self._waiting, self.problem = [], None
