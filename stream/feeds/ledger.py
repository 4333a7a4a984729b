"""The poller's writes. Each is all or nothing, and those that arrive together share one commit."""

import asyncio
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from stream.database import migrate, transaction
from stream.feeds import versions
from stream.feeds.addresses import digest, host_of
from stream.feeds.drafts import Draft
from stream.feeds.feed import Feed
from stream.feeds.identity import Face, Window
from stream.feeds.landing import Landing
from stream.feeds.schedule import DAY
from stream.feeds.subscriptions import read_feed
from stream.feeds.tables import MIGRATIONS
from stream.feeds.update import MEMORY, Candidate
from stream.feeds.versions import Sent
from stream.home.clock import HomeClock
from stream.records.article import Article, encode_article
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.interface import Message

T = TypeVar("T")
_json = msgspec.json.encode
_decode_sent = msgspec.msgpack.Decoder(Sent).decode
_GATHER_SECONDS = 0.02
#: Copies of an article come within days of it.
_MARKS_MEMORY = 30 * DAY


Outcome = Literal["published", "revised", "known", "superseded"]


class Pending(Struct, frozen=True):
    """An article whose page is to be downloaded."""

    article: Article
    link: str
    attempts: int
    feed: Feed | None
    face: Face
    #: It has been published, and its page is only being looked at again.
    late: bool


class Waiting(NamedTuple):
    id: str
    feed_host: str
    link: str
    backfill: bool
    due: float
    attempts: int
    late: bool


def _id_under_reused_link(id: str, face: Face) -> str:
    return digest(id, face.headline, face.text, str(face.published))


class Ledger:
    def __init__(self, topics: EmbeddedLog, *, patient: bool, clock: Callable[[], float] = time.time) -> None:
        """A `patient` ledger waits out a full or locked disk; another raises."""
        self._topics = topics
        self.db = topics.db
        #: What is forgotten goes by this clock, which does not follow a jump of the machine's.
        self.clock = HomeClock(topics.settings.home, clock)
        migrate(self.db, "feeds", MIGRATIONS)
        # Ids and marks are random, so one commit's pages would not fit in SQLite's usual 2 MB.
        self.db.execute("PRAGMA cache_size = -16000")
        self._patient = patient
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self.problem: str | None = None

    def window(self, feed_id: str) -> Window:
        row = self.db.execute("SELECT entries FROM feed_windows WHERE feed = ?", (feed_id,)).fetchone()
        return msgspec.json.decode(zlib.decompress(row[0]), type=Window) if row else Window()

    def today(self) -> int:
        return int(self.clock.stamp() / DAY)

    def is_seen(self, id: str) -> bool:
        return self.db.execute("SELECT 1 FROM feed_seen WHERE id = ?", (id,)).fetchone() is not None

    def pending(self, id: str) -> Pending | None:
        query = "SELECT article, link, attempts, feed, face, late FROM feed_pages WHERE id = ?"
        if (row := self.db.execute(query, (id,)).fetchone()) is None:
            return None
        article, face = msgspec.json.decode(row[0], type=Article), msgspec.json.decode(row[4], type=Face)
        return Pending(article, row[1], row[2], read_feed(self.db, row[3]), face, bool(row[5]))

    def all_pending(self) -> Iterator[Waiting]:
        query = f"SELECT {', '.join(Waiting._fields)} FROM feed_pages ORDER BY rowid"
        return map(Waiting._make, self.db.execute(query))

    async def record_poll(
        self,
        feed: Feed,
        now: float,
        found: Sequence[Candidate] = (),
        windows: tuple[Window, Window] | None = None,
    ) -> tuple[list[Candidate], list[Outcome]]:
        """Store a poll's entries together with its validators.

        Returns the entries whose pages are to be downloaded, and what became of those with no page.
        """
        state, day, host = _json(feed.state), self.today(), host_of(feed.given)
        packed = windows and zlib.compress(_json(windows[1]), 1)

        def write() -> tuple[list[Candidate], list[Outcome]]:
            update = "UPDATE feeds SET url = ?, state = ? WHERE id = ?"
            if not self.db.execute(update, (feed.url, state, feed.id)).rowcount:
                return [], []
            if windows:
                self.db.execute("REPLACE INTO feed_windows VALUES (?, ?)", (feed.id, packed))
                # From the day that an entry leaves the window, only the seen ids keep it from returning.
                self.db.executemany(
                    "INSERT INTO feed_seen (id, day, article) VALUES (?, ?, 1)"
                    " ON CONFLICT DO UPDATE SET day = max(day, excluded.day)",
                    ((id, day) for id in windows[0].marks.keys() - windows[1].marks.keys()),
                )
            taken = list(filter(None, (self._take(feed.id, candidate, day) for candidate in found)))
            queued = [candidate for candidate in taken if candidate.link]
            self.db.executemany(
                "REPLACE INTO feed_pages VALUES (?, ?, ?, ?, ?, 0, 0, ?, ?, 0)",
                (
                    (c.article.id, feed.id, host, c.link, c.article.backfill, _json(c.article), _json(c.face))
                    for c in queued
                ),
            )
            drafts = (Draft(c.article, c.face) for c in taken if not c.link)
            return queued, [self._send(draft.article.id, draft, b"", None, now) for draft in drafts]

        return await self._commit(write)

    async def publish(
        self,
        pending: Pending,
        draft: Draft,
        packed_page: bytes,
        landing: Landing | None,
        now: float,
        look_again: tuple[int, float] | None = None,
    ) -> Outcome:
        """Move a pending article to the topic, unless it is there already, under any address.

        With `look_again`, a count of attempts and a time, its page stays to be downloaded once more.
        """
        id = pending.article.id

        def write() -> Outcome:
            # An entry that was edited meanwhile has been queued again.
            row = self.db.execute("SELECT face FROM feed_pages WHERE id = ?", (id,)).fetchone()
            if row is None or msgspec.json.decode(row[0], type=Face) != pending.face:
                return "superseded"
            outcome = self._send(id, draft, packed_page, landing, now)
            if look_again and self.sent(id):
                update = "UPDATE feed_pages SET attempts = ?, due = ?, late = 1 WHERE id = ?"
                self.db.execute(update, (*look_again, id))
            else:
                self.db.execute("DELETE FROM feed_pages WHERE id = ?", (id,))
            return outcome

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

    async def forget(self, first: str = "", last: str = "g") -> None:
        """Drop the old ids in a range. Ids are random, so a range is a fair slice and needs no index."""

        def write() -> None:
            for table, key, memory in ("feed_seen", "id", MEMORY), ("feed_marks", "mark", _MARKS_MEMORY):
                delete = f"DELETE FROM {table} WHERE {key} >= ? AND {key} < ? AND day < ?"
                self.db.execute(delete, (first, last, (self.clock.now() - memory) / DAY - 2))

        await self._commit(write)

    def see(self, id: str, day: int, article: bool = True) -> bool:
        """True the first time. The id is remembered for `MEMORY` after that day."""
        insert = "INSERT OR IGNORE INTO feed_seen (id, day, article) VALUES (?, ?, ?)"
        return self.db.execute(insert, (id, day, article)).rowcount == 1

    def _take(self, feed: str, candidate: Candidate, day: int) -> Candidate | None:
        """The candidate, if it is new or may be more than what was sent."""
        id = candidate.article.id
        if candidate.change == "new" and self.see(id, day):
            return candidate
        if sent := self.sent(id):
            return candidate if versions.deserves_a_look(sent, feed, candidate.face) else None
        # With nothing to compare its text with, the entry alone has to show that the link was reused.
        if candidate.change == "reissued" and self.pending(id) is None:
            id = _id_under_reused_link(id, candidate.face)
            return (
                replace(candidate, article=replace(candidate.article, id=id)) if self.see(id, day) else None
            )
        return None

    def _send(self, id: str, draft: Draft, page: bytes, landing: Landing | None, now: float) -> Outcome:
        """`id` is the link's, which the article loses if the link is redirected or reused."""
        article, day, sent = draft.article, self.today(), self.sent(id)
        is_new_address = landing is None or self._land(landing, day)
        if sent is None or versions.is_another(sent, draft):
            if sent and article.id in (id, sent.id):
                article = replace(article, id=_id_under_reused_link(id, draft.face))
                is_new_address = self.see(article.id, day)
            if not is_new_address or self._is_copy(draft, id):
                return "known"
            sent = Sent(article.id, draft.feed, article.first_seen, article.backfill, draft.gist)
        elif versions.is_newer(sent, draft):
            sent = versions.revised(sent, draft, now)
            article = replace(
                article, id=sent.id, version=sent.version, first_seen=sent.first_seen, backfill=sent.backfill
            )
        else:
            self._remember(id, versions.unchanged(sent, draft), day)
            return "known"
        self._remember(id, sent, day)
        marks = {*draft.text_marks(), draft.canonical} - {"", None, id, sent.id}
        self.db.executemany("REPLACE INTO feed_marks VALUES (?, ?, ?)", ((m, day, sent.id) for m in marks))
        if draft.entry_mark:  # Of several notices with one entry, only the first lacks a mark of its text.
            insert = "INSERT OR IGNORE INTO feed_marks VALUES (?, ?, ?)"
            self.db.execute(insert, (draft.entry_mark, day, sent.id))
        record = encode_article(article) + page
        self._topics.append([Message(self._topics.names.articles, article.id.encode(), record)])
        return "revised" if sent.version else "published"

    def _land(self, landing: Landing, day: int) -> bool:
        """False if an article has been published under that address."""
        self.see(landing.id, day, article=False)
        claim = "UPDATE feed_seen SET article = ? WHERE id = ? AND NOT article"
        return self.db.execute(claim, (landing.confirmed, landing.id)).rowcount == 1

    def _is_copy(self, draft: Draft, id: str) -> bool:
        def copies(mark: str) -> bool:
            first = self._marked(mark)
            return first is not None and versions.is_copy(
                first, draft, mark == draft.entry_mark, lambda: first.id in self.window(first.feed).marks
            )

        if copies(draft.entry_mark) or any(map(copies, draft.text_marks())):
            return True
        others = [self._marked(draft.article.id)]
        if draft.canonical and draft.canonical not in (id, draft.article.id):
            others += self.sent(draft.canonical), self._marked(draft.canonical)
        return any(versions.is_same_page(sent, draft) for sent in others if sent)

    def _marked(self, mark: str) -> Sent | None:
        row = mark and self.db.execute("SELECT id FROM feed_marks WHERE mark = ?", (mark,)).fetchone()
        return self.sent(row[0]) if row else None

    def sent(self, id: str) -> Sent | None:
        row = self.db.execute("SELECT sent FROM feed_seen WHERE id = ?", (id,)).fetchone()
        return _decode_sent(row[0]) if row and row[0] else None

    def _remember(self, id: str, sent: Sent, day: int) -> None:
        encoded = msgspec.msgpack.encode(sent)
        self.db.executemany(
            "INSERT INTO feed_seen VALUES (?, ?, 1, ?)"
            " ON CONFLICT DO UPDATE SET day = max(day, excluded.day), sent = excluded.sent",
            ((key, day, encoded) for key in {id, sent.id}),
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
