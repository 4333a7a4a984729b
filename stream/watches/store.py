"""The saved watches, and how their targets are faring."""

import difflib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from classifier.errors import InputError
from stream.archive.keys import DAY
from stream.database import transaction
from stream.topics.interface import Closing
from stream.watches.tables import open_tables, target_lock_path
from stream.watches.targets import Target, new_secret
from stream.watches.watch import Watch, by_name


class UnknownWatchError(InputError):
    pass


class TargetState(Struct, frozen=True):
    name: Annotated[str, Meta(description="Such as Slack. Never its address.")]
    delivered: int
    waiting: int
    dropped: Annotated[int, Meta(description="Messages that were given up on.")]
    error: Annotated[str | None, Meta(description="Why the last try failed, if it did.")]
    last_success: datetime | None
    next_try: datetime | None


class WatchState(Struct, frozen=True, kw_only=True):
    """A watch as it is shown."""

    name: str
    filter: Annotated[dict[str, list[str]], Meta(description="As the parameters of /api/articles.")]
    every_article: bool
    backfill: bool
    alerts: bool
    briefing: str | None
    matches: int = 0
    targets: tuple[TargetState, ...] = ()


class Watches(Closing):
    def __init__(self, home: Path) -> None:
        self._home, self._db = home, open_tables(home)

    def close(self) -> None:
        self._db.close()

    def names(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM watches ORDER BY name")]

    def get(self, name: str) -> Watch:
        sql = "SELECT definition FROM definitions WHERE watch = ?"
        return msgspec.json.decode(self._db.execute(sql, (self._id(name),)).fetchone()[0], type=Watch)

    def state(self, name: str) -> WatchState:
        id, watch = self._id(name), self.get(name)
        rows = self._db.execute(
            """SELECT name, delivered, (SELECT count(*) FROM deliveries WHERE target = targets.id),
                      dropped, error, last_success, max(due, not_before)
               FROM targets WHERE watch = ? ORDER BY id""",
            (id,),
        )
        return WatchState(
            name=watch.name,
            filter=by_name(watch.filter.pairs()),
            every_article=watch.every_article,
            backfill=watch.backfill,
            alerts=watch.alerts,
            briefing=str(watch.briefing) if watch.briefing else None,
            matches=self._db.execute("SELECT matches FROM watches WHERE id = ?", (id,)).fetchone()[0],
            targets=tuple(
                TargetState(target, delivered, waiting, dropped, error, _moment(success), _moment(due))
                for target, delivered, waiting, dropped, error, success, due in rows
            ),
        )

    def failing(self) -> list[str]:
        """Those with a target whose last try failed."""
        sql = "SELECT name FROM watches WHERE id IN (SELECT watch FROM targets WHERE error NOT NULL)"
        return sorted(name for (name,) in self._db.execute(sql))

    def secret(self, name: str) -> str:
        """What its webhooks are signed with."""
        sql = "SELECT secret FROM watches WHERE id = ?"
        return str(self._db.execute(sql, (self._id(name),)).fetchone()[0])

    def targets(self, name: str) -> list[Target]:
        sql = "SELECT url, name FROM targets WHERE watch = ? ORDER BY id"
        return [Target(*row) for row in self._db.execute(sql, (self._id(name),))]

    def save(self, watch: Watch, targets: Sequence[Target], cursor: int, now: float) -> None:
        """A watch of the same name keeps its secret, its memory of stories, and these targets' queues."""
        with self._editing():
            self._db.execute(
                "UPDATE state SET cursor = ? WHERE NOT EXISTS (SELECT 1 FROM watches)", (cursor,)
            )
            self._db.execute(
                "INSERT OR IGNORE INTO watches (name, secret, start) VALUES (?, ?, ?)",
                (watch.name, new_secret(), cursor),
            )
            id = self._id(watch.name)
            self._db.execute("REPLACE INTO definitions VALUES (?, ?)", (id, msgspec.json.encode(watch)))
            self._schedule_briefing(id, watch, now)
            self._set_targets(id, targets)

    def remove(self, name: str) -> None:
        with self._editing():
            id = self._id(name)
            self._set_targets(id, ())
            self._db.execute("DELETE FROM carried WHERE watch = ?", (id,))
            self._db.execute("DELETE FROM watches WHERE id = ?", (id,))

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with transaction(self._db):
            yield
            self._db.execute("UPDATE state SET edits = edits + 1")

    def _schedule_briefing(self, id: int, watch: Watch, now: float) -> None:
        """From the last one, so that changing a watch loses no briefing that is due."""
        last = self._db.execute("SELECT last_briefing FROM watches WHERE id = ?", (id,)).fetchone()[0]
        times: tuple[float | None, float | None] = None, None
        if daily := watch.briefing:
            # The first covers a whole day, as if there had been one before it.
            times = last or min(daily.next_after(now - DAY), now), daily.next_after(last or now)
        self._db.execute("UPDATE watches SET last_briefing = ?, next_briefing = ? WHERE id = ?", (*times, id))

    def _set_targets(self, id: int, targets: Sequence[Target]) -> None:
        removed = self._db.execute(
            """DELETE FROM targets WHERE watch = ? AND url NOT IN (SELECT value FROM json_each(?))
               RETURNING id""",
            (id, json.dumps([target.url for target in targets])),
        )
        for (target,) in removed.fetchall():
            target_lock_path(self._home, target).unlink(missing_ok=True)
        self._db.executemany(
            "INSERT INTO targets (watch, url, name) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET name = ?3",
            [(id, *target) for target in targets],
        )

    def _id(self, name: str) -> int:
        sql = "SELECT id FROM watches WHERE name = ?"
        if name.isascii() and (row := self._db.execute(sql, (name.strip(),)).fetchone()):
            return int(row[0])
        near = difflib.get_close_matches(name, self.names(), 1)
        hint = f"did you mean {near[0]}?" if near else "`sectorwire watch list` shows those there are"
        raise UnknownWatchError(f"there is no watch {name}; {hint}")


def _moment(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
