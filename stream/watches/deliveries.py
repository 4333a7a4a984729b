"""Each target's queue, and one round of sending from it. A message leaves the queue after it has arrived."""

import json
import logging
import sqlite3
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from classifier.errors import SectorwireError
from stream.database import transaction
from stream.records.watch import WatchRecord
from stream.watches.digest import BriefingRecord, alert
from stream.watches.targets import DeliveryError, is_webhook, notify, post

log = logging.getLogger(__name__)

MOST_WAITING = 10_000
MOST_REFUSALS = 20
FIRST_RETRY_SECONDS, LONGEST_WAIT_SECONDS = 5, 3600
#: A new message has a failing target tried again before its time, but no more often than this.
_REST_SECONDS = 30
#: People get this many messages in this time. More than that become one summary.
FLOOD_MESSAGES, FLOOD_SECONDS = 10, 600
_SUMMARISED = 30


class _Delivery(NamedTuple):
    seq: int
    id: str
    is_briefing: bool
    body: bytes


def enqueue(
    db: sqlite3.Connection, watch: int, id: str, body: bytes, now: float, briefing: bool = False
) -> None:
    db.execute(
        """INSERT INTO deliveries (target, id, is_briefing, body)
           SELECT id, ?, ?, ? FROM targets WHERE watch = ?""",
        (id, briefing, body, watch),
    )
    db.execute("UPDATE targets SET due = ? WHERE watch = ?", (now, watch))


def due_targets(db: sqlite3.Connection, now: float) -> list[int]:
    """A time too far ahead was set by a clock that has since been put back."""
    sql = "SELECT id FROM targets WHERE due NOT NULL AND max(due, rests_until) NOT BETWEEN ? AND ?"
    return [id for (id,) in db.execute(sql, (now + 0.001, now + LONGEST_WAIT_SECONDS))]


def send(url: str, secret: str, id: str, body: bytes, is_briefing: bool = False) -> None:
    if is_webhook(url):
        post(url, secret, id, body)
    elif is_briefing:
        notify(url, msgspec.json.decode(body, type=BriefingRecord).briefing)
    else:
        notify(url, alert([msgspec.json.decode(body, type=WatchRecord)], 1))


class Round:
    """Sends what waits for one target, oldest first.

    After a failure one other message is tried, to tell a dead target from a message that it refuses.
    """

    def __init__(
        self, db: sqlite3.Connection, target: int, clock: Callable[[], float], hurried: bool
    ) -> None:
        self._db, self._target, self._clock = db, target, clock
        #: The process is about to end, so a flood is not left to gather.
        self._hurried = hurried

    def run(self, go_on: Callable[[], bool]) -> None:
        row = self._db.execute(
            """SELECT url, secret, name, shown, error, recent FROM targets JOIN watches ON watches.id = watch
               WHERE targets.id = ?""",
            (self._target,),
        ).fetchone()
        if not row:
            return
        self._url, self._secret, watch, shown, old_error, recent = row
        self._recent: list[float] = json.loads(recent)
        self._drop_oldest()
        failed: list[int] = []
        error, in_a_row, sent, rest = None, 0, 0, 0.0
        while in_a_row < 2 and not rest and go_on() and (delivery := self._next(failed, bool(in_a_row))):
            try:
                rest = self._send(delivery)
                in_a_row, sent = 0, sent + (not rest)
            except SectorwireError as failure:
                failed.append(delivery.seq)
                error, in_a_row = str(failure), in_a_row + 1
                rest = failure.retry_after if isinstance(failure, DeliveryError) else 0
        if error and (error != old_error or self._hurried):
            log.warning("watch %s cannot deliver to its %s, and will try again: %s", watch, shown, error)
        self._finish(failed, error, others_arrived=bool(sent and not in_a_row), rest=rest)

    def _next(self, failed: list[int], least_tried: bool) -> _Delivery | None:
        row = self._db.execute(
            f"""SELECT seq, id, is_briefing, body FROM deliveries WHERE seq = (
                    SELECT seq FROM deliveries WHERE target = ?
                    AND seq NOT IN (SELECT value FROM json_each(?))
                    ORDER BY {"attempts, " * least_tried} seq LIMIT 1)""",
            (self._target, json.dumps(failed)),
        ).fetchone()
        return _Delivery(*row) if row else None

    def _send(self, delivery: _Delivery) -> float:
        """The seconds to wait, if nothing may be sent yet."""
        now, seqs = self._clock(), [delivery.seq]
        if not (delivery.is_briefing or is_webhook(self._url)):
            self._recent = [time for time in self._recent if now - FLOOD_SECONDS < time <= now]
            room = FLOOD_MESSAGES - len(self._recent)
            if room <= 0 and not self._hurried:
                return self._recent[0] + FLOOD_SECONDS - now
            sql = "SELECT seq FROM deliveries WHERE target = ? AND NOT is_briefing ORDER BY seq"
            if len(waiting := [seq for (seq,) in self._db.execute(sql, (self._target,))]) > max(room, 1):
                seqs = waiting
        if len(seqs) > 1:
            sql = "SELECT body FROM deliveries WHERE seq IN (SELECT value FROM json_each(?))"
            bodies = self._db.execute(sql, (json.dumps(seqs[:_SUMMARISED]),)).fetchall()
            notify(self._url, alert([msgspec.json.decode(b, type=WatchRecord) for (b,) in bodies], len(seqs)))
        else:
            send(self._url, self._secret, delivery.id, delivery.body, delivery.is_briefing)
        self._recent = [*self._recent, *[now] * (FLOOD_MESSAGES if seqs[1:] else 1)][-FLOOD_MESSAGES:]
        with transaction(self._db) as db:
            db.executemany("DELETE FROM deliveries WHERE seq = ?", [(seq,) for seq in seqs])
            db.execute(
                """UPDATE targets SET delivered = delivered + ?, last_success = ?, recent = ?, failures = 0,
                   error = NULL WHERE id = ?""",
                (len(seqs), now, json.dumps(self._recent), self._target),
            )
        return 0

    def _drop_oldest(self) -> None:
        beyond = "SELECT seq FROM deliveries WHERE target = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2"
        if self._db.execute(beyond, (self._target, MOST_WAITING)).fetchone():
            self._drop(f"seq <= ({beyond}) AND (SELECT failures FROM targets WHERE id = ?1)", MOST_WAITING)

    def _drop(self, condition: str, limit: int) -> None:
        with transaction(self._db) as db:
            sql = f"DELETE FROM deliveries WHERE target = ?1 AND {condition}"
            if count := db.execute(sql, (self._target, limit)).rowcount:
                db.execute("UPDATE targets SET dropped = dropped + ? WHERE id = ?", (count, self._target))
                log.error("gave up on %d of a watch's messages; its topic has them", count)

    def _finish(self, failed: list[int], error: str | None, others_arrived: bool, rest: float) -> None:
        now = self._clock()
        with transaction(self._db) as db:
            db.executemany(
                "UPDATE deliveries SET attempts = attempts + 1, refusals = refusals + ? WHERE seq = ?",
                [(others_arrived, seq) for seq in failed],
            )
            due: float | None = now
            if error:
                self._drop("refusals >= ?2", MOST_REFUSALS)
                sql = "UPDATE targets SET failures = failures + 1, error = ? WHERE id = ? RETURNING failures"
                for (failures,) in db.execute(sql, (error, self._target)).fetchall():
                    wait = min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 20), LONGEST_WAIT_SECONDS)
                    due, rest = now + wait, max(rest, 0 if others_arrived else min(wait, _REST_SECONDS))
            if not self._next([], False):
                due = None
            elif len(failed) == 1 and self._next(failed, False):
                due = now  # Another has come meanwhile, or the target asked for a pause.
            db.execute(
                "UPDATE targets SET due = ?, rests_until = ? WHERE id = ?",
                (due, now + min(rest, LONGEST_WAIT_SECONDS), self._target),
            )
