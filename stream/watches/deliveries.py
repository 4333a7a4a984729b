"""Each target's queue, and one round of sending from it. A message leaves the queue after it has arrived."""

import json
import logging
import sqlite3
from collections.abc import Callable, Collection
from threading import Event
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from stream.database import transaction
from stream.records.watch import WatchRecord
from stream.watches.digest import BriefingRecord, alert, without_articles
from stream.watches.targets import DeliveryError, cause_of, is_webhook, notify, send

log = logging.getLogger(__name__)

MOST_WAITING = 10_000
MOST_REFUSALS = 20
FIRST_RETRY_SECONDS, LONGEST_WAIT_SECONDS = 5, 3600
#: A new message has a failing target tried again before its time, but no more often than this.
_PAUSE_SECONDS = 30
#: People get this many messages in this time. More than that become one summary.
FLOOD_MESSAGES, FLOOD_SECONDS = 10, 600
_SUMMARISED = 30
_LISTED = "(SELECT value FROM json_each(?))"


class _Target(NamedTuple):
    id: int
    url: str
    name: str
    error: str | None
    recent: str
    due: float
    watch: str
    secret: str


class _Message(NamedTuple):
    seq: int
    id: str
    is_briefing: bool
    body: bytes


def enqueue(
    db: sqlite3.Connection, watch: int, id: str, record: WatchRecord | BriefingRecord, now: float
) -> None:
    """For each of the watch's targets."""
    article = record.event.id if isinstance(record, WatchRecord) else None
    db.execute(
        "INSERT INTO deliveries (target, id, article, body) SELECT id, ?, ?, ? FROM targets WHERE watch = ?",
        (id, article, msgspec.json.encode(record), watch),
    )
    db.execute("UPDATE targets SET due = ? WHERE watch = ?", (now, watch))


def withdraw(db: sqlite3.Connection, articles: Collection[str]) -> None:
    """Take these articles' alerts out of the queues, and their stories out of the briefings there."""
    db.execute(f"DELETE FROM deliveries WHERE article IN {_LISTED}", (json.dumps([*articles]),))
    for (seq,) in db.execute("SELECT seq FROM deliveries WHERE article IS NULL").fetchall():
        (body,) = db.execute("SELECT body FROM deliveries WHERE seq = ?", (seq,)).fetchone()
        record = msgspec.json.decode(body, type=BriefingRecord)
        if (rest := without_articles(record.briefing, articles)) != record.briefing:
            body = msgspec.json.encode(replace(record, briefing=rest))
            db.execute("UPDATE deliveries SET body = ? WHERE seq = ?", (body, seq))


def waiting_targets(db: sqlite3.Connection, due_at: float | None = None) -> dict[int, str]:
    """The addresses by id, with those that are failing last."""
    rows = db.execute(
        "SELECT id, url, max(due, not_before) FROM targets WHERE due NOT NULL ORDER BY failures"
    )
    return {id: url for id, url, due in rows if due_at is None or _has_come(due, due_at)}


def deliver(db: sqlite3.Connection, target: int, clock: Callable[[], float], stop: Event | None) -> None:
    """One round. A daemon gives `stop`, and keeps to the target's times. A run that ends tries now."""
    row = db.execute(
        """SELECT targets.id, url, targets.name, error, recent, max(due, not_before), watches.name, secret
           FROM targets JOIN watches ON watches.id = watch WHERE targets.id = ? AND due NOT NULL""",
        (target,),
    ).fetchone()
    if row and (not stop or _has_come(_Target(*row).due, clock())):
        _Round(db, _Target(*row), clock, stop).run()


def _has_come(due: float, now: float) -> bool:
    """A time too far ahead was set by a clock that has since been put back."""
    return not now < due <= now + LONGEST_WAIT_SECONDS


class _Round:
    """Sends what waits, oldest first.

    After a failure one other message is tried, to tell a dead target from a message that it refuses.
    """

    def __init__(
        self, db: sqlite3.Connection, target: _Target, clock: Callable[[], float], stop: Event | None
    ) -> None:
        self._db, self._target, self._clock, self._stop = db, target, clock, stop
        self._recent: list[float] = json.loads(target.recent)
        self._failed: list[int] = []

    def run(self) -> None:
        self._drop_oldest()
        error, failures_in_a_row, has_sent, pause = None, 0, False, 0.0
        while failures_in_a_row < 2 and not pause and not (self._stop and self._stop.is_set()):
            if not (message := self._next(least_tried=failures_in_a_row > 0)):
                break
            if pause := self._flood_pause(message):
                break
            try:
                self._send(message)
                failures_in_a_row, has_sent = 0, True
            except sqlite3.Error:
                raise
            except Exception as failure:  # One target's oddity must not stop the others.
                self._failed.append(message.seq)
                error, failures_in_a_row = cause_of(failure), failures_in_a_row + 1
                pause = failure.retry_after if isinstance(failure, DeliveryError) else 0
        if error and (error != self._target.error or not self._stop):
            watch, name = self._target.watch, self._target.name
            log.warning("watch %s cannot deliver to its %s, and will try again: %s", watch, name, error)
        with transaction(self._db):
            self._schedule(error, pause, is_alive=has_sent and not failures_in_a_row)

    def _next(self, least_tried: bool = False) -> _Message | None:
        """Of those that have not failed in this round."""
        row = self._db.execute(
            f"""SELECT seq, id, article IS NULL, body FROM deliveries WHERE seq = (
                    SELECT seq FROM deliveries WHERE target = ? AND seq NOT IN {_LISTED}
                    ORDER BY {"attempts, seq" if least_tried else "seq"} LIMIT 1)""",
            (self._target.id, json.dumps(self._failed)),
        ).fetchone()
        return _Message(*row) if row else None

    def _room(self, message: _Message) -> int | None:
        """How many more alerts a person may get just now. None if there is no limit."""
        if message.is_briefing or is_webhook(self._target.url):
            return None
        now = self._clock()
        self._recent = [time for time in self._recent if now - FLOOD_SECONDS < time <= now]
        return FLOOD_MESSAGES - len(self._recent)

    def _flood_pause(self, message: _Message) -> float:
        """A daemon lets a flood gather into one summary. A run that is about to end cannot."""
        if self._stop and self._room(message) == 0:
            return self._recent[0] + FLOOD_SECONDS - self._clock()
        return 0

    def _send(self, message: _Message) -> None:
        target, alerts = self._target, []
        if (room := self._room(message)) is not None:
            sql = "SELECT seq FROM deliveries WHERE target = ? AND article NOT NULL ORDER BY seq"
            alerts = [seq for (seq,) in self._db.execute(sql, (target.id,))]
        if len(alerts) > max(room or 0, 1):
            sql = f"SELECT body FROM deliveries WHERE seq IN {_LISTED}"
            rows = self._db.execute(sql, (json.dumps(alerts[:_SUMMARISED]),)).fetchall()
            records = [msgspec.json.decode(body, type=WatchRecord) for (body,) in rows]
            notify(target.url, alert(records, len(alerts)))
            self._note_delivered(alerts, counts_as=FLOOD_MESSAGES)
        else:
            send(target.url, target.secret, message.id, message.body, message.is_briefing)
            self._note_delivered([message.seq], counts_as=1)

    def _note_delivered(self, seqs: list[int], counts_as: int) -> None:
        now = self._clock()
        self._recent = (self._recent + [now] * counts_as)[-FLOOD_MESSAGES:]
        with transaction(self._db) as db:
            db.execute(f"DELETE FROM deliveries WHERE seq IN {_LISTED}", (json.dumps(seqs),))
            db.execute(
                """UPDATE targets SET delivered = delivered + ?, last_success = ?, recent = ?, failures = 0,
                   error = NULL WHERE id = ?""",
                (len(seqs), now, json.dumps(self._recent), self._target.id),
            )

    def _schedule(self, error: str | None, pause: float, is_alive: bool) -> None:
        """Count the failures, and set when the target is tried next."""
        db, id, wait = self._db, self._target.id, 0
        if error:
            db.executemany(
                "UPDATE deliveries SET attempts = attempts + 1, refusals = refusals + ? WHERE seq = ?",
                [(is_alive, seq) for seq in self._failed],
            )
            self._drop("refusals >= ?", MOST_REFUSALS)
            sql = "UPDATE targets SET failures = failures + 1, error = ? WHERE id = ? RETURNING failures"
            for (failures,) in db.execute(sql, (error, id)).fetchall():
                wait = min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 20), LONGEST_WAIT_SECONDS)
            if not is_alive:
                pause = max(pause, min(wait, _PAUSE_SECONDS))
        if len(self._failed) == 1 and self._next():
            wait = 0  # Another has come meanwhile, or the target asked for a pause.
        now = self._clock()
        db.execute(
            """UPDATE targets
               SET not_before = ?1, due = iif(EXISTS (SELECT 1 FROM deliveries WHERE target = ?3), ?2, NULL)
               WHERE id = ?3""",
            (now + min(pause, LONGEST_WAIT_SECONDS), now + wait, id),
        )

    def _drop_oldest(self) -> None:
        sql = "SELECT seq FROM deliveries WHERE target = ? ORDER BY seq DESC LIMIT 1 OFFSET ?"
        if self._target.error and (row := self._db.execute(sql, (self._target.id, MOST_WAITING)).fetchone()):
            self._drop("seq <= ?", row[0])

    def _drop(self, condition: str, value: int) -> None:
        with transaction(self._db) as db:
            sql = f"DELETE FROM deliveries WHERE target = ? AND {condition}"
            if count := db.execute(sql, (self._target.id, value)).rowcount:
                db.execute("UPDATE targets SET dropped = dropped + ? WHERE id = ?", (count, self._target.id))
                log.error(
                    "gave up on %d of watch %s's messages; its topic has them", count, self._target.watch
                )
