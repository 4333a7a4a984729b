"""Keeping the embedded log within its age, its cap and its disk, without dropping unread records."""

import shutil
import sqlite3
import time

from stream.database import transaction
from stream.home.clock import HomeClock
from stream.records.names import TopicNames
from stream.settings import Settings
from stream.terminal import spell_size
from stream.topics.embedded.tables import delete_through, finished_through, last_seq, topics_in
from stream.topics.limits import retention

#: Trimming starts at this share of the cap, so that polling pauses only for unread records.
_TRIM_FROM = 0.8
#: Workers go on writing while polling is paused, up to this share.
_OVERFULL = 1.1
#: Polling leaves this much of the disk, or a tenth of a small one, for the workers to finish with.
_DISK_RESERVE = 256 * 2**20
_ROWS_AT_ONCE = 200
_EVENT_GRACE_SECONDS = 10
_TRIM_EVERY_SECONDS = 60
#: More than a wrong clock can set the home's back at once.
_FUTURE_SECONDS = 3 * 86_400


class Space:
    def __init__(
        self, db: sqlite3.Connection, names: TopicNames, settings: Settings, clock: HomeClock
    ) -> None:
        self._clock = clock
        self._db = db
        self._names = names
        self._settings = settings
        self._next_trim = 0.0

    def used_bytes(self) -> int:
        return (self._pragma("page_count") - self._pragma("freelist_count")) * self._pragma("page_size")

    def pause_reason(self) -> str | None:
        """Why no more articles should be written now, after trimming what can be."""
        try:
            self.trim_if_due()
        except sqlite3.OperationalError as error:
            return f"the embedded log cannot be written: {error}"
        if self.used_bytes() >= self._settings.log_max_size:
            return (
                f"the embedded log is at its cap of {spell_size(self._settings.log_max_size)}"
                " (log_max_size) with records that wait to be tagged, archived, replayed or sent to Kafka"
            )
        if self._disk_is_short(1):
            return f"the disk of {self._settings.home} is nearly full"
        return None

    def trim_if_due(self) -> None:
        if time.monotonic() >= self._next_trim or self._is_crowded():
            self._next_trim = time.monotonic() + _TRIM_EVERY_SECONDS
            self.trim()

    def trim(self) -> None:
        """Drop read records that are too old, then, while room is short, the least missed."""
        for topic in self._topics_in_trimming_order():
            if (kept := retention(self._names, topic, self._settings.topic_retention)) is None:
                continue
            self._mend_future_stamps(topic)
            while self._drop_oldest(topic, self._clock.now() - kept.total_seconds()):
                pass
            # A dead letter is the only trace of its article, so it always gets its full time.
            if topic != self._names.dead:
                while self._is_crowded() and self._drop_oldest(topic, self._spared_since(topic)):
                    pass

    def _mend_future_stamps(self, topic: str) -> None:
        """Records written while the clock was far ahead would hold up all those behind them."""
        now = self._clock.stamp()
        if (self._oldest_stamp(topic) or now) > now + _FUTURE_SECONDS:
            with transaction(self._db):
                update = "UPDATE log_records SET written = ?1 WHERE topic = ?2 AND written > ?1"
                self._db.execute(update, (now, topic))

    def _spared_since(self, topic: str) -> float:
        """Subscribers get time to read events, and a backlog of pages pushes them out only at need."""
        if topic == self._names.articles:
            return float("inf")
        fresh = self._clock.stamp() - _EVENT_GRACE_SECONDS
        if self.used_bytes() > _OVERFULL * self._settings.log_max_size or self._disk_is_short(1):
            return fresh
        return min(fresh, self._oldest_stamp(self._names.articles) or fresh)

    def _oldest_stamp(self, topic: str) -> float | None:
        query = "SELECT written FROM log_records WHERE topic = ? ORDER BY seq LIMIT 1"
        return next((written for (written,) in self._db.execute(query, (topic,)).fetchall()), None)

    def _topics_in_trimming_order(self) -> list[str]:
        """Pages that have been tagged, then the sector topics' copies, then the rest."""
        # Under another prefix the names mean nothing to us, and unread articles would look read.
        ours = filter(self._names.has, topics_in(self._db))
        return sorted(ours, key=lambda topic: (topic != self._names.articles, topic in self._names.fixed))

    def _drop_oldest(self, topic: str, written_before: float) -> bool:
        oldest = self._db.execute(
            "SELECT seq, written FROM log_records WHERE topic = ? AND seq <= ? ORDER BY seq LIMIT ?",
            (topic, self._last_read(topic), _ROWS_AT_ONCE),
        ).fetchall()
        if not (expired := [seq for seq, written in oldest if written < written_before]):
            return False
        delete_through(self._db, topic, expired[-1])
        return True

    def _last_read(self, topic: str) -> int:
        is_articles = topic == self._names.articles
        limit = finished_through(self._db, topic) if is_articles else last_seq(self._db)
        held = self._db.execute("SELECT seq FROM log_positions WHERE topic = ?", (topic,))
        return int(min([limit, *(seq for (seq,) in held)]))

    def _is_crowded(self) -> bool:
        return self.used_bytes() > _TRIM_FROM * self._settings.log_max_size or self._disk_is_short(2)

    def _disk_is_short(self, reserves: int) -> bool:
        disk = shutil.disk_usage(self._settings.home)
        reusable = self._pragma("freelist_count") * self._pragma("page_size")
        return disk.free + reusable < reserves * min(_DISK_RESERVE, disk.total // 10)

    def _pragma(self, name: str) -> int:
        return int(self._db.execute(f"PRAGMA {name}").fetchone()[0])
