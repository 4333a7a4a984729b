"""The saved watches, and how their targets are faring."""

import difflib
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from classifier.errors import InputError
from stream.database import transaction
from stream.topics.interface import Closing
from stream.watches.tables import open_tables
from stream.watches.targets import described, new_secret
from stream.watches.watch import Watch

MOST_WATCHES = 5000
MOST_TARGETS = 20


class UnknownWatchError(InputError):
    pass


class TargetState(Struct, frozen=True):
    #: Never its address.
    shown: str
    delivered: int
    waiting: int
    #: Given up on.
    dropped: int
    #: Why the last try failed, if it did.
    error: str | None
    last_success: datetime | None
    next_try: datetime | None


class WatchState(Struct, frozen=True):
    watch: Watch
    matches: int
    targets: tuple[TargetState, ...]


class Watches(Closing):
    def __init__(self, home: Path) -> None:
        self.db = open_tables(home)

    def close(self) -> None:
        self.db.close()

    def names(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT name FROM watches ORDER BY name")]

    def get(self, name: str) -> Watch:
        return self.state(name).watch

    def state(self, name: str) -> WatchState:
        id = self._id(name)
        definition, matches = self.db.execute(
            "SELECT definition, matches FROM watches WHERE id = ?", (id,)
        ).fetchone()
        rows = self.db.execute(
            """SELECT shown, delivered, (SELECT count(*) FROM deliveries WHERE target = targets.id),
                      dropped, error, last_success, max(due, rests_until)
               FROM targets WHERE watch = ? ORDER BY id""",
            (id,),
        )
        targets = tuple(
            TargetState(shown, delivered, waiting, dropped, error, _moment(success), _moment(due))
            for shown, delivered, waiting, dropped, error, success, due in rows
        )
        return WatchState(msgspec.json.decode(definition, type=Watch), matches, targets)

    def states(self) -> list[WatchState]:
        return [self.state(name) for name in self.names()]

    def failing(self) -> list[str]:
        """Those with a target whose last try failed."""
        sql = "SELECT DISTINCT name FROM targets JOIN watches ON watches.id = watch WHERE error NOT NULL"
        return sorted(name for (name,) in self.db.execute(sql))

    def secret(self, name: str) -> str:
        """What its webhooks are signed with."""
        return str(
            self.db.execute("SELECT secret FROM watches WHERE id = ?", (self._id(name),)).fetchone()[0]
        )

    def addresses(self, name: str) -> list[str]:
        rows = self.db.execute("SELECT url FROM targets WHERE watch = ? ORDER BY id", (self._id(name),))
        return [url for (url,) in rows]

    def save(self, watch: Watch, targets: Sequence[str] | None, cursor: int, now: float) -> None:
        """A watch of the same name keeps its secret, its memory of stories and, with None, its targets."""
        shown = _told_apart({url: described(url) for url in targets or ()})
        if len(shown) > MOST_TARGETS:
            raise InputError(f"a watch has up to {MOST_TARGETS} targets")
        with transaction(self.db) as db:
            if not (names := self.names()):
                db.execute("UPDATE state SET cursor = ?", (cursor,))
            if len(names) >= MOST_WATCHES and watch.name not in names:
                raise InputError(f"a home has up to {MOST_WATCHES:,} watches")
            [(id,)] = db.execute(
                """INSERT INTO watches (name, definition, secret, start, is_briefed, briefed)
                   VALUES (?, ?, ?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET definition = excluded.definition,
                       is_briefed = excluded.is_briefed,
                       briefed = iif(is_briefed, briefed, excluded.briefed)
                   RETURNING id""",
                (watch.name, msgspec.json.encode(watch), new_secret(), cursor, bool(watch.briefing), now),
            ).fetchall()
            if targets is not None:
                db.execute(
                    "DELETE FROM targets WHERE watch = ? AND url NOT IN (SELECT value FROM json_each(?))",
                    (id, json.dumps(targets)),
                )
                db.executemany(
                    """INSERT INTO targets (watch, url, shown) VALUES (?, ?, ?)
                       ON CONFLICT DO UPDATE SET shown = excluded.shown""",
                    [(id, *pair) for pair in shown.items()],
                )
            db.execute("UPDATE state SET changes = changes + 1")

    def remove(self, name: str) -> None:
        with transaction(self.db) as db:
            db.execute("DELETE FROM told WHERE watch = ?", (id := self._id(name),))
            db.execute("DELETE FROM watches WHERE id = ?", (id,))
            db.execute("UPDATE state SET changes = changes + 1")

    def _id(self, name: str) -> int:
        if name.isascii() and (
            row := self.db.execute("SELECT id FROM watches WHERE name = ?", (name.strip(),)).fetchone()
        ):
            return int(row[0])
        near = difflib.get_close_matches(name, self.names(), 1)
        hint = f"did you mean {near[0]}?" if near else "`sectorwire watch list` shows those there are"
        raise UnknownWatchError(f"there is no watch {name}; {hint}")


def _told_apart(shown: dict[str, str]) -> dict[str, str]:
    """Targets that look alike are numbered, in the order in which they were given."""
    words = list(shown.values())
    return {
        url: f"{own} (no. {words[: at + 1].count(own)})" if words.count(own) > 1 else own
        for at, (url, own) in enumerate(shown.items())
    }


def _moment(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
