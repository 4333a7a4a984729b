"""From the archive's arrivals to each watch's matches. A batch's matches are stored with its cursor."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta

import msgspec

from stream.archive import Archive
from stream.archive.matching import FilterIndex, Match
from stream.archive.results import Change, Found
from stream.database import transaction
from stream.records.event import Event
from stream.records.watch import WatchRecord
from stream.watches.deliveries import enqueue
from stream.watches.tables import forget_oldest
from stream.watches.watch import Watch

_BATCH = 500
#: A page that arrives late may match where its summary did not. Old articles tagged again are no news.
_FRESH_REVISION = timedelta(days=3)


@dataclass(frozen=True)
class _Saved:
    id: int
    watch: Watch
    start: int
    has_targets: bool


class Matching:
    def __init__(self, db: sqlite3.Connection, archive: Archive) -> None:
        self._db, self._archive = db, archive
        self._changes = -1
        self._watches: dict[str, _Saved] = {}
        self._index = FilterIndex({})

    def step(self, now: float) -> bool:
        """True if there may be more."""
        state = self._state()
        if state[0] != self._changes:
            self._changes, self._watches = state[0], {saved.watch.name: saved for saved in self._saved()}
            self._index = FilterIndex({name: saved.watch.filter for name, saved in self._watches.items()})
        if not self._watches or not (changes := self._archive.changes(state[1], _BATCH)):
            return False
        matches = [match for change in changes for match in self._matches(change)]
        with transaction(self._db) as db:
            # Another process may have done this batch, or changed the watches.
            if self._state() == state:
                for saved, found, match in matches:
                    self._tell(saved, found, match, now)
                db.execute("UPDATE state SET cursor = ?", (changes[-1].cursor,))
                forget_oldest(db, "told")
        return True

    def _state(self) -> tuple[int, int]:
        changes, cursor = self._db.execute("SELECT changes, cursor FROM state").fetchone()
        return changes, cursor

    def _saved(self) -> Iterable[_Saved]:
        sql = """SELECT id, definition, start, EXISTS (SELECT 1 FROM targets WHERE watch = watches.id)
                 FROM watches"""
        for id, definition, start, has_targets in self._db.execute(sql).fetchall():
            watch = msgspec.json.decode(definition, type=Watch)
            yield _Saved(id, watch, start, has_targets)

    def _matches(self, change: Change) -> Iterable[tuple[_Saved, Found, Match]]:
        if not (found := change.found):
            return
        event = found.event
        if change.kind == "revision" and event.tagged - event.first_seen > _FRESH_REVISION:
            return
        for name, match in self._index.matching(event, found.relation).items():
            saved = self._watches[name]
            if change.cursor > saved.start and (saved.watch.backfill or not event.backfill):
                yield saved, found, match

    def _tell(self, saved: _Saved, found: Found, match: Match, now: float) -> None:
        event, watch, db = found.event, saved.watch, self._db
        story = found.story or event.id
        subject = event.id if watch.every_article else story
        row = db.execute(
            "SELECT states FROM told WHERE watch = ? AND story = ?", (saved.id, subject)
        ).fetchone()
        told, states = set(row[0].split() if row else ()), _states(event, match.companies)
        if not row or states - told:
            values = (saved.id, subject, " ".join(sorted(told | states)))
            db.execute("REPLACE INTO told (watch, story, states) VALUES (?, ?, ?)", values)
        if row and (watch.every_article or not is_development(told, states)):
            return
        record = WatchRecord(watch=watch.name, story=story, matched=matched_names(event, match), event=event)
        body = msgspec.json.encode(record)
        # The same after a restore, or in another home, so that neither publishes it again.
        id = "msg_" + hashlib.sha256(f"{watch.name} {event.id} {event.revision}".encode()).hexdigest()[:24]
        db.execute(
            "INSERT OR IGNORE INTO outbox (id, watch, article, body) VALUES (?, ?, ?, ?)",
            (id, watch.name, event.id, body),
        )
        db.execute("UPDATE watches SET matches = matches + 1 WHERE id = ?", (saved.id,))
        if watch.alerts and saved.has_targets:
            enqueue(db, saved.id, id, body, now)


def is_development(told: Collection[str], states: Collection[str]) -> bool:
    """Whether a story has moved on. States are written `acquisition:possible`.

    An activity that the first report merely did not show is none, nor is a slower paper's "may".
    """
    kinds = {state.partition(":")[0] for state in told}
    for kind, _, status in (state.partition(":") for state in states if state not in told):
        if status == "abandoned" or (status == "announced" and kind in kinds):
            return True
    return False


def matched_names(event: Event, match: Match) -> tuple[str, ...]:
    return *(company.name for company in event.companies if company.id in match.companies), *match.words


def _states(event: Event, companies: Collection[str]) -> set[str]:
    return {
        f"{activity.type}:{activity.status}"
        for activity in event.activities
        if activity.status and (not companies or any(party in companies for party in activity.companies))
    }
