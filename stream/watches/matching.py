"""From the archive's changes to each watch's matches. A batch's matches are stored with its cursor."""

import hashlib
import sqlite3
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

import msgspec

from stream.archive import Archive
from stream.archive.matching import FilterIndex, Match
from stream.archive.results import Change, Found
from stream.database import transaction
from stream.records.event import Event
from stream.records.watch import WatchRecord
from stream.watches import deliveries, publishing
from stream.watches.tables import forget_oldest
from stream.watches.watch import Watch

_BATCH = 500
#: A page that arrives late may match where its summary did not. Old articles tagged again are no news.
_FRESH_REVISION = timedelta(days=3)


class _Saved(NamedTuple):
    id: int
    watch: Watch
    #: The archive's cursor when it was saved.
    start: int
    sends_alerts: bool


class Matching:
    def __init__(self, db: sqlite3.Connection, archive: Archive) -> None:
        self._db, self._archive = db, archive
        self._edits = -1
        self._watches: dict[str, _Saved] = {}
        self._index = FilterIndex({})

    def step(self, now: float) -> bool:
        """True if there may be more."""
        edits, cursor = state = self._state()
        if edits != self._edits:
            self._load_watches()
            self._edits = edits
        if not self._watches or not (changes := self._archive.changes(cursor, _BATCH)):
            return False
        matched = [(change.found, self._matches(change)) for change in changes]
        with transaction(self._db) as db:
            # Another process may have done this batch, or changed the watches.
            if self._state() != state:
                return True
            for found, matches in matched:
                if found and matches:
                    self._queue_if_new(found, matches, now)
            if purged := {change.id for change in changes if change.reason == "purged"}:
                publishing.withdraw(db, purged)
                deliveries.withdraw(db, purged)
            db.execute("UPDATE state SET cursor = ?", (changes[-1].cursor,))
            forget_oldest(db, "carried")
        return len(changes) == _BATCH

    def _state(self) -> tuple[int, int]:
        edits, cursor = self._db.execute("SELECT edits, cursor FROM state").fetchone()
        return edits, cursor

    def _load_watches(self) -> None:
        sql = """SELECT id, definition, start, id IN (SELECT watch FROM targets)
                 FROM watches JOIN definitions ON watch = id"""
        self._watches = {}
        for id, definition, start, has_targets in self._db.execute(sql).fetchall():
            watch = msgspec.json.decode(definition, type=Watch)
            self._watches[watch.name] = _Saved(id, watch, start, watch.alerts and has_targets)
        self._index = FilterIndex({name: saved.watch.filter for name, saved in self._watches.items()})

    def _matches(self, change: Change) -> list[tuple[_Saved, Match]]:
        if not (found := change.found):
            return []
        event = found.event
        if change.kind == "revision" and event.tagged - event.first_seen > _FRESH_REVISION:
            return []
        return [
            (saved, match)
            for name, match in self._index.matching(event, found.relation).items()
            if change.cursor > (saved := self._watches[name]).start
            and (saved.watch.backfill or not event.backfill)
        ]

    def _queue_if_new(self, found: Found, matches: list[tuple[_Saved, Match]], now: float) -> None:
        event, story, new = found.event, found.story or found.event.id, []
        for saved, match in matches:
            if not self._note_carried(saved, event, story, match):
                continue
            name, matched = saved.watch.name, matched_names(event, match)
            # The same after a restore, or in another home, so that neither publishes it again.
            id = "msg_" + hashlib.sha256(f"{name} {event.id} {event.revision}".encode()).hexdigest()[:24]
            new.append(publishing.Waiting(id, name, matched))
            self._db.execute("UPDATE watches SET matches = matches + 1 WHERE id = ?", (saved.id,))
            if saved.sends_alerts:
                record = WatchRecord(watch=name, story=story, matched=matched, event=event)
                deliveries.enqueue(self._db, saved.id, id, record, now)
        if new:
            publishing.enqueue(self._db, event, story, new)

    def _note_carried(self, saved: _Saved, event: Event, story: str, match: Match) -> bool:
        """True if the article is news to this watch."""
        key = saved.id, event.id if saved.watch.every_article else story
        row = self._db.execute("SELECT states FROM carried WHERE watch = ? AND story = ?", key).fetchone()
        earlier, states = set(row[0].split() if row else ()), _states(event, match.companies)
        if not row or states - earlier:
            sql = "REPLACE INTO carried (watch, story, states) VALUES (?, ?, ?)"
            self._db.execute(sql, (*key, " ".join(sorted(earlier | states))))
        return not row or (not saved.watch.every_article and _is_development(earlier, states))


def matched_names(event: Event, match: Match) -> tuple[str, ...]:
    return *(company.name for company in event.companies if company.id in match.companies), *match.words


def _states(event: Event, companies: Collection[str]) -> set[str]:
    """Such as `acquisition:possible`, for each activity of these companies or, with none, of anyone."""
    return {
        f"{activity.type}:{activity.status}"
        for activity in event.activities
        if activity.status and (not companies or any(party in companies for party in activity.companies))
    }


def _is_development(earlier: set[str], states: set[str]) -> bool:
    """An activity that the first report merely did not show is none, nor is a slower paper's "may"."""
    kinds = {state.partition(":")[0] for state in earlier}
    new = (state.partition(":") for state in states - earlier)
    return any(status == "abandoned" or (status == "announced" and kind in kinds) for kind, _, status in new)
