"""What the poller remembers of the articles that it has met. The caller holds the transaction."""

import sqlite3
import zlib

import msgspec
from msgspec.structs import replace

from stream.database import migrate
from stream.feeds.addresses import digest
from stream.feeds.identity import versions
from stream.feeds.identity.drafts import Draft
from stream.feeds.identity.versions import Sent
from stream.feeds.identity.window import Change, EntryDigest, Window
from stream.feeds.pages.redirects import Redirect
from stream.feeds.schedule import DAY, MEMORY
from stream.feeds.tables import MIGRATIONS
from stream.home.clock import HomeClock
from stream.records.article import Article

#: Copies of an article come within days of it.
_MARKS_MEMORY = 30 * DAY
_decode_sent = msgspec.msgpack.Decoder(Sent).decode


class Memory:
    def __init__(self, db: sqlite3.Connection, clock: HomeClock) -> None:
        """What is forgotten goes by the home's clock, which does not follow a jump of the machine's."""
        self._db, self.clock = db, clock
        migrate(db, "feeds", MIGRATIONS)
        # Ids and marks are random, so one commit's pages would not fit in SQLite's usual 2 MB.
        db.execute("PRAGMA cache_size = -16000")

    def today(self) -> int:
        return int(self.clock.stamp() / DAY)

    def window(self, feed_id: str) -> Window:
        row = self._db.execute("SELECT entries FROM feed_windows WHERE feed = ?", (feed_id,)).fetchone()
        return msgspec.json.decode(zlib.decompress(row[0]), type=Window) if row else Window()

    def move_window(self, feed_id: str, last: Window, window: Window, day: int) -> None:
        packed = zlib.compress(msgspec.json.encode(window), 1)
        self._db.execute("REPLACE INTO feed_windows VALUES (?, ?)", (feed_id, packed))
        # From the day that an entry leaves the window, only the seen ids keep it from returning.
        self._db.executemany(
            "INSERT INTO feed_seen (id, day, article) VALUES (?, ?, 1)"
            " ON CONFLICT DO UPDATE SET day = max(day, excluded.day)",
            ((id, day) for id in last.marks.keys() - window.marks.keys()),
        )

    def is_seen(self, id: str) -> bool:
        return self._db.execute("SELECT 1 FROM feed_seen WHERE id = ?", (id,)).fetchone() is not None

    def see(self, id: str, day: int, article: bool = True) -> bool:
        """True the first time. The id is remembered for `MEMORY` after that day."""
        insert = "INSERT OR IGNORE INTO feed_seen (id, day, article) VALUES (?, ?, ?)"
        return self._db.execute(insert, (id, day, article)).rowcount == 1

    def sent(self, id: str) -> Sent | None:
        row = self._db.execute("SELECT sent FROM feed_seen WHERE id = ?", (id,)).fetchone()
        return _decode_sent(row[0]) if row and row[0] else None

    def admit_entry(self, id: str, feed_id: str, entry: EntryDigest, change: Change, day: int) -> str | None:
        """The id to work on it under, if it is new or may be more than what was sent."""
        if change == "new" and self.see(id, day):
            return id
        if sent := self.sent(id):
            return id if versions.deserves_a_look(sent, feed_id, entry) else None
        # With nothing to compare its text with, the entry alone has to show that the link was reused.
        if change == "reissued" and self.see(id := _id_under_reused_link(id, entry), day):
            return id
        return None

    def admit_article(
        self, id: str, draft: Draft, redirect: Redirect | None, now: float, day: int
    ) -> Article | None:
        """The article to publish, as a new one or as a revision. None if it says nothing new.

        `id` is the link's, which the article loses if the link is redirected or reused.
        """
        article, sent = draft.article, self.sent(id)
        is_new_address = redirect is None or self._claim(redirect, day)
        if sent is None or versions.is_another(sent, draft):
            if sent and article.id in (id, sent.id):
                article = replace(article, id=_id_under_reused_link(id, draft.entry_digest))
                is_new_address = self.see(article.id, day)
            if not is_new_address or self._is_copy(draft, id):
                return None
            sent = Sent(article.id, draft.feed, article.first_seen, article.backfill, draft.digest)
        elif versions.is_newer(sent, draft):
            sent = versions.revised(sent, draft, now)
            article = replace(
                article, id=sent.id, version=sent.version, first_seen=sent.first_seen, backfill=sent.backfill
            )
        else:
            self._remember(id, versions.unchanged(sent, draft), day)
            return None
        self._remember(id, sent, day)
        for mark in {*draft.text_marks(), draft.canonical} - {"", None, id, sent.id}:
            self._db.execute("REPLACE INTO feed_marks VALUES (?, ?, ?)", (mark, day, sent.id))
        if draft.entry_mark:  # Of several notices with one entry, only the first lacks a mark of its text.
            insert = "INSERT OR IGNORE INTO feed_marks VALUES (?, ?, ?)"
            self._db.execute(insert, (draft.entry_mark, day, sent.id))
        return article

    def forget(self, prefix: str = "") -> None:
        """Drop the old ids that begin so. Ids are random, so those are a fair slice, and need no index."""
        for table, key, memory in ("feed_seen", "id", MEMORY), ("feed_marks", "mark", _MARKS_MEMORY):
            delete = f"DELETE FROM {table} WHERE {key} >= ? AND {key} < ? AND day < ?"
            self._db.execute(delete, (prefix, prefix + "g", (self.clock.now() - memory) / DAY - 2))

    def _claim(self, redirect: Redirect, day: int) -> bool:
        """False if an article has been published under that address."""
        self.see(redirect.id, day, article=False)
        claim = "UPDATE feed_seen SET article = ? WHERE id = ? AND NOT article"
        return self._db.execute(claim, (redirect.confirmed, redirect.id)).rowcount == 1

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
        row = mark and self._db.execute("SELECT id FROM feed_marks WHERE mark = ?", (mark,)).fetchone()
        return self.sent(row[0]) if row else None

    def _remember(self, id: str, sent: Sent, day: int) -> None:
        encoded = msgspec.msgpack.encode(sent)
        for key in {id, sent.id}:
            self._db.execute(
                "INSERT INTO feed_seen VALUES (?, ?, 1, ?)"
                " ON CONFLICT DO UPDATE SET day = max(day, excluded.day), sent = excluded.sent",
                (key, day, encoded),
            )


def _id_under_reused_link(id: str, entry: EntryDigest) -> str:
    return digest(id, entry.headline, entry.text, str(entry.published))
