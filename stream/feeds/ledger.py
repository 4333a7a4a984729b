"""The poller's writes. Each is all or nothing, and those that arrive together share one commit."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from stream.database import transaction
from stream.feeds.addresses import host_of
from stream.feeds.candidates import Candidate
from stream.feeds.feed import Feed
from stream.feeds.http.failures import internal
from stream.feeds.identity.drafts import Draft
from stream.feeds.identity.memory import Memory
from stream.feeds.identity.window import EntryDigest, Window
from stream.feeds.pages.redirects import Redirect
from stream.feeds.subscriptions import read_feed
from stream.home.clock import HomeClock
from stream.records.article import Article, encode_article
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.interface import Message

T = TypeVar("T")
Outcome = Literal["published", "revised", "known", "superseded"]
_Write = tuple[Callable[[], Any], asyncio.Future[Any]]
_json = msgspec.json.encode
_GATHER_SECONDS = 0.02


class Pending(Struct, frozen=True):
    """An article whose page is to be downloaded."""

    article: Article
    link: str
    attempts: int
    feed: Feed | None
    entry_digest: EntryDigest
    #: It has been published, and its page is only being looked at again.
    late: bool


class Waiting(NamedTuple):
    """Enough of a `Pending` to queue it."""

    id: str
    feed_host: str
    link: str
    backfill: bool
    due: float
    attempts: int
    late: bool


class Ledger:
    def __init__(self, topics: EmbeddedLog, *, patient: bool, clock: Callable[[], float] = time.time) -> None:
        """A `patient` ledger waits out a full log, or a full or locked disk. Another gives up."""
        self.topics, self.db, self.clock, self.patient = topics, topics.db, clock, patient
        self.memory = Memory(self.db, HomeClock(topics.settings.home, clock))
        self._writes: list[_Write] = []
        self._cannot_write: str | None = None
        self._no_room: str | None = None
        self._next_look_for_room = 0.0
        #: Why a ledger that is not patient had a job left undone.
        self.cut_short: str | None = None

    def pause_reason(self) -> str | None:
        # Looking for room means trimming, and thousands of jobs may be waiting for it.
        if time.monotonic() >= self._next_look_for_room:
            self._no_room = self.topics.space.pause_reason()
            self._next_look_for_room = time.monotonic() + (0.5 if self._no_room else 0.01)
        return self._cannot_write or self._no_room

    async def has_room(self) -> bool:
        while reason := self.pause_reason():
            if not self.patient:
                self.cut_short = reason
                return False
            await asyncio.sleep(1)
        return True

    def pending(self, id: str) -> Pending | None:
        query = "SELECT article, link, attempts, feed, entry_digest, late FROM feed_pages WHERE id = ?"
        if (row := self.db.execute(query, (id,)).fetchone()) is None:
            return None
        article = msgspec.json.decode(row[0], type=Article)
        entry_digest = msgspec.json.decode(row[4], type=EntryDigest)
        return Pending(article, row[1], row[2], read_feed(self.db, row[3]), entry_digest, bool(row[5]))

    def all_pending(self) -> Iterator[Waiting]:
        query = f"SELECT {', '.join(Waiting._fields)} FROM feed_pages ORDER BY rowid"
        return map(Waiting._make, self.db.execute(query))

    async def record_poll(
        self, feed: Feed, found: Sequence[Candidate] = (), windows: tuple[Window, Window] | None = None
    ) -> tuple[list[Candidate], list[Outcome]]:
        """Store a poll's entries together with its validators. `windows` are the last and the new one.

        Returns the entries whose pages are to be downloaded, and what became of those with no page.
        """
        now, day = self.clock(), self.memory.today()

        def write() -> tuple[list[Candidate], list[Outcome]]:
            update = "UPDATE feeds SET url = ?, state = ? WHERE id = ?"
            if not self.db.execute(update, (feed.url, _json(feed.state), feed.id)).rowcount:
                return [], []
            if windows:
                self.memory.move_window(feed.id, *windows, day)
            admitted = list(filter(None, (self._admit(feed, candidate, day) for candidate in found)))
            queued = [candidate for candidate in admitted if candidate.link]
            for candidate in queued:
                self._queue(feed, candidate)
            drafts = (Draft(c.article, c.entry_digest) for c in admitted if not c.link)
            articles = [self.memory.admit_article(d.article.id, d, None, now, day) for d in drafts]
            self.topics.append([self._message(article, b"") for article in articles if article])
            return queued, list(map(_outcome, articles))

        return await self._commit(write)

    async def publish(
        self,
        pending: Pending,
        draft: Draft,
        packed_page: bytes,
        redirect: Redirect | None,
        now: float,
        look_again: tuple[int, float] | None = None,
    ) -> Outcome:
        """Move a pending article to the topic, unless it is there already, under any address.

        With `look_again`, a count of attempts and a time, its page stays to be downloaded once more.
        """
        id = pending.article.id

        def write() -> Outcome:
            # An entry that was edited meanwhile has been queued again.
            row = self.db.execute("SELECT entry_digest FROM feed_pages WHERE id = ?", (id,)).fetchone()
            if row is None or msgspec.json.decode(row[0], type=EntryDigest) != pending.entry_digest:
                return "superseded"
            if article := self.memory.admit_article(id, draft, redirect, now, self.memory.today()):
                self.topics.append([self._message(article, packed_page)])
            if look_again and self.memory.sent(id):
                update = "UPDATE feed_pages SET attempts = ?, due = ?, late = 1 WHERE id = ?"
                self.db.execute(update, (*look_again, id))
            else:
                self.db.execute("DELETE FROM feed_pages WHERE id = ?", (id,))
            return _outcome(article)

        return await self._commit(write)

    async def postpone(self, id: str, attempts: int, due: float) -> None:
        update = "UPDATE feed_pages SET attempts = ?, due = ? WHERE id = ?"
        await self._commit(lambda: self.db.execute(update, (attempts, due, id)).rowcount)

    async def drop_if_duplicate(self, feed: Feed) -> bool:
        """Unsubscribe a site's page, if the feed that was found behind it is subscribed already."""
        delete = (
            "DELETE FROM feeds WHERE id = ?1 AND EXISTS (SELECT 1 FROM feeds WHERE url = ?2 AND id != ?1)"
        )
        return await self._commit(lambda: self.db.execute(delete, (feed.id, feed.url)).rowcount > 0)

    async def forget(self, prefix: str = "") -> None:
        await self._commit(lambda: self.memory.forget(prefix))

    def _admit(self, feed: Feed, candidate: Candidate, day: int) -> Candidate | None:
        article, change = candidate.article, candidate.change
        if change == "reissued" and self.pending(article.id):  # One link has one page, which is on its way.
            change = "edited"
        id = self.memory.admit_entry(article.id, feed.id, candidate.entry_digest, change, day)
        if id is None:
            return None
        return candidate if id == article.id else replace(candidate, article=replace(article, id=id))

    def _queue(self, feed: Feed, candidate: Candidate) -> None:
        article, host = candidate.article, host_of(feed.given)
        encoded = _json(article), _json(candidate.entry_digest)
        self.db.execute(
            "REPLACE INTO feed_pages VALUES (?, ?, ?, ?, ?, 0, 0, ?, ?, 0)",
            (article.id, feed.id, host, candidate.link, article.backfill, *encoded),
        )

    def _message(self, article: Article, packed_page: bytes) -> Message:
        return Message(self.topics.names.articles, article.id.encode(), encode_article(article) + packed_page)

    async def _commit(self, write: Callable[[], T]) -> T:
        loop = asyncio.get_running_loop()
        if not self._writes:
            loop.call_later(_GATHER_SECONDS, self._flush)
        done: asyncio.Future[T] = loop.create_future()
        self._writes.append((write, done))
        return await done

    def _flush(self) -> None:
        try:
            self._write_all([(write, done) for write, done in self._writes if not done.done()])
        except (sqlite3.Error, OSError) as error:
            if self.patient and isinstance(error, sqlite3.OperationalError):
                self._cannot_write = f"the embedded log cannot be written: {error}"
                asyncio.get_running_loop().call_later(1, self._flush)
                return
            for _, done in self._writes:
                if not done.done():
                    done.set_exception(error)
        self._writes, self._cannot_write = [], None

    def _write_all(self, batch: list[_Write]) -> None:
        """A write that fails for its own content fails alone, with a `FetchError`."""
        try:
            with transaction(self.db):
                results = [write() for write, _ in batch]
        except (sqlite3.Error, OSError):
            raise
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(internal(error))
            else:
                for one in batch:
                    self._write_all([one])
        else:
            for (_, done), result in zip(batch, results, strict=True):
                done.set_result(result)


def _outcome(article: Article | None) -> Outcome:
    return "known" if article is None else "revised" if article.version else "published"
