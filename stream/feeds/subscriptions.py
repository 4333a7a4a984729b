"""The stored subscriptions. Nothing here touches the network."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from classifier.errors import InputError
from stream.database import open_database, transaction
from stream.feeds.addresses import digest, feed_address, public_link
from stream.feeds.feed import Feed, FeedListing, Options, State
from stream.feeds.options import login_in
from stream.feeds.secrets import MASK
from stream.feeds.tables import MIGRATIONS
from stream.topics.place import log_path

_FEEDS = "SELECT id, given, url, added, options, state FROM feeds"
_decode_options, _decode_state = msgspec.json.Decoder(Options).decode, msgspec.json.Decoder(State).decode


class Added(NamedTuple):
    feed: Feed
    is_new: bool
    #: The given options that a known feed did not have.
    differing: list[str]


def new_feed(address: str, options: Mapping[str, Any], now: float, found: str | None = None) -> Feed:
    """A feed that is not yet stored. `found` is its address where `address` is only the site's page."""
    given = public_link(address)
    headers = login_in(address) | options.get("headers", {})
    url = found or given
    return Feed(digest(url)[:12], given, url, now, Options(**{**options, "headers": headers}))


def read_feed(db: sqlite3.Connection, id: str) -> Feed | None:
    return next(read_feeds(db, "WHERE id = ?", id), None)


def read_feeds(db: sqlite3.Connection, clause: str = "ORDER BY rowid", *values: object) -> Iterator[Feed]:
    for id, given, url, added, options, state in db.execute(f"{_FEEDS} {clause}", values).fetchall():
        yield Feed(id, given, url, added, _decode_options(options), _decode_state(state))


def count_pages(db: sqlite3.Connection, *, late: bool = False) -> int:
    """The articles that wait for their pages, or with `late` the published ones that may be revised."""
    return int(db.execute("SELECT count(*) FROM feed_pages WHERE late = ?", (late,)).fetchone()[0])


class Subscriptions:
    def __init__(self, home: Path) -> None:
        self.db = open_database(log_path(home), "feeds", MIGRATIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def __iter__(self) -> Iterator[Feed]:
        return read_feeds(self.db)

    def count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM feeds").fetchone()[0])

    def listing(self) -> list[FeedListing]:
        now = time.time()
        return [feed.listing(now) for feed in self]

    def at(self, address: str) -> Feed | None:
        """The feed that has this address, had it before it moved, or was found from it."""
        url = public_link(address)
        clause = "WHERE url = ? OR given = ? OR id = ? ORDER BY url = ? DESC"
        return next(read_feeds(self.db, clause, url, url, digest(url)[:12], url), None)

    def find(self, typed: str) -> Feed | None:
        """By id, address or name, as `feeds list` shows them."""
        with suppress(InputError):
            if feed := read_feed(self.db, typed.strip()) or self.at(feed_address(typed)):
                return feed
        wanted = typed.strip().casefold()
        matches = [
            feed
            for feed in self
            if wanted == feed.name.casefold()
            or (MASK in wanted and wanted == feed.secrets.masked(feed.url).casefold())
        ]
        if len(matches) > 1:
            ids = ", ".join(feed.id for feed in matches[:10])
            raise InputError(f"{len(matches)} feeds are called {typed!r}; give one of their ids: {ids}")
        return matches[0] if matches else None

    def add(
        self,
        address: str,
        options: Mapping[str, Any],
        found: str | None = None,
        title: str = "",
        *,
        update: bool = True,
    ) -> Added:
        """A known feed keeps its history, and takes the given options only with `update`."""
        feed = replace(new_feed(address, options, time.time(), found), state=State(title=title))
        with transaction(self.db):
            if (known := self.at(feed.url)) is None:
                return Added(self._store(feed), True, [])
            changes = {**options, "headers": feed.options.headers} if feed.options.headers else options
            # Credentials and trust are for the server that was named with them.
            moved = feed.url == feed.given == known.url != known.given
            if moved and not known.access.headers_for(feed.given):
                changes = {"headers": {}, **changes}
            given = feed.given if moved or feed.options.headers else known.given
            feed = replace(known, given=given, options=replace(known.options, **changes))
            differing = [name for name in changes if changes[name] != getattr(known.options, name)]
            feed = feed if update else known
            if feed != known or known.state.failures:
                feed = self._store(_due_now(feed, known.state.not_before))
            return Added(feed, False, differing)

    def retry(self, typed: str) -> Feed:
        """Poll a feed at once, even if it is gone or its server has asked for a wait."""
        with transaction(self.db):
            return self._store(_due_now(self._require(typed), 0.0))

    def remove(self, typed: str) -> Feed:
        """Articles that were already found are still published."""
        feed = self._require(typed)
        self.db.execute("DELETE FROM feeds WHERE id = ?", (feed.id,))
        return feed

    def _require(self, typed: str) -> Feed:
        if (feed := self.find(typed)) is None:
            named = "that address" if "/" in typed else f"the id or name {typed!r}"
            raise InputError(f"no feed has {named}; `feeds list` shows them")
        return feed

    def _store(self, feed: Feed) -> Feed:
        (edit,) = self.db.execute("UPDATE feed_edits SET count = count + 1 RETURNING count").fetchone()
        encoded = map(msgspec.json.encode, (feed.options, feed.state))
        self.db.execute(
            "INSERT INTO feeds VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET"
            " given = excluded.given, options = excluded.options, state = excluded.state,"
            " edit = excluded.edit",
            (feed.id, feed.given, feed.url, feed.added, *encoded, edit),
        )
        return feed


def _due_now(feed: Feed, not_before: float) -> Feed:
    return replace(feed, state=replace(feed.state, gone=False, due=not_before, not_before=not_before))
