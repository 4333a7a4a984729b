"""Every change to articles, labels and stories."""

import json
from collections import Counter
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from stream.archive import keys
from stream.archive.interface import Writer
from stream.archive.results import Reason, Step
from stream.archive.revisions import winner
from stream.archive.sqlite.fingerprints import fingerprint_of
from stream.archive.sqlite.indexing import apply_edits
from stream.records.event import Event
from stream.records.label import Label
from stream.records.story import Relation

if TYPE_CHECKING:
    from stream.archive.sqlite.archive import SqliteArchive

_STEPS_KEPT = 20


class SqliteWriter(Writer):
    def __init__(self, archive: "SqliteArchive") -> None:
        self._archive = archive
        self._db = archive.db
        self._sequence = archive.sequence
        self._cursor = archive.last_change()
        self._purged_before: dict[str, float] = archive.recall("purged_before", {})
        self._edits: dict[int, tuple[Event | None, Event | None]] = {}
        self._changes: list[tuple[str, int | None, str | None]] = []
        self._stories: set[str | None] = set()
        self._hours: Counter[int] = Counter()

    def put(self, event: Event, value: bytes | None = None) -> None:
        if held := self._held(event.id):
            self._revise(*held, event)
        elif not self._is_purged(event.id) and not (
            keys.timestamp(event.first_seen) < self._purged_before.get(event.publisher or "", 0)
        ):
            self._add(event, value or msgspec.json.encode(event))

    def remove(self, id: str, reason: Reason = "expired") -> None:
        if reason == "purged":
            self._db.execute("REPLACE INTO purged VALUES (?)", (id,))
        if not (held := self._held(id)):
            return
        key, seq, story, event = held
        self._edit(key, event, None)
        self._db.execute("DELETE FROM articles WHERE key = ?", (key,))
        self._db.execute("DELETE FROM events WHERE key = ?", (key,))
        self._db.execute("DELETE FROM steps WHERE id = ?", (id,))
        self._db.execute("DELETE FROM changes WHERE seq = ?", (seq,))
        self.mark_settled(id)
        if story:
            self._stories.add(story)
            self._changes.append((reason, None, id))

    def put_label(self, id: str, label: Label | None) -> None:
        if label and self._is_purged(id):
            return
        held = self._archive.label(id)
        outranked = bool(held and label and held.outranks(label))
        if outranked or held == label:
            self._db.execute("UPDATE labels SET displaced = ? WHERE id = ?", (outranked, id))
            return
        record = msgspec.json.encode(self._completed(label)) if label else None
        source = label.source if label else None
        archived = self._db.execute(
            "UPDATE articles SET labelled = ? WHERE id = ?", (bool(label), id)
        ).rowcount
        self._db.execute(
            "REPLACE INTO labels (id, unsettled, source, record) VALUES (?, ?, ?, ?)",
            (id, archived and source == "correction", source, record),
        )
        self.remember("labels", self._archive.label_count() + bool(label) - bool(held))

    def put_story(self, id: str, story: str, relation: Relation, *, announced: bool) -> None:
        rows = self._db.execute("SELECT key, seq, story FROM articles WHERE id = ? AND NOT announced", (id,))
        for key, seq, earlier in rows.fetchall():
            if earlier == story:
                sql = "UPDATE articles SET relation = ?, announced = ? WHERE key = ?"
                self._db.execute(sql, (relation, announced, key))
                continue
            sql = "UPDATE articles SET story = ?, relation = ?, announced = ? WHERE key = ?"
            self._db.execute(sql, (story, relation, announced, key))
            self._stories |= {earlier, story}
            self._changes.append(("revision" if earlier else "arrival", seq, None))

    def push_step(self, id: str, step: Step) -> None:
        self._db.execute("INSERT INTO steps (id, step) VALUES (?, ?)", (id, msgspec.json.encode(step)))
        self._drop_steps(id, f"-1 OFFSET {_STEPS_KEPT}")

    def pop_step(self, id: str) -> None:
        self._drop_steps(id, "1")

    def mark_settled(self, id: str) -> None:
        self._db.execute("UPDATE labels SET unsettled = 0 WHERE id = ?", (id,))
        self._db.execute("DELETE FROM unpublished WHERE id = ?", (id,))

    def forget_history(self, before: float) -> None:
        self._db.execute(
            "DELETE FROM changes WHERE seq IS NULL AND cursor < ?", (before * keys.CURSORS_A_SECOND,)
        )
        self._db.execute("DELETE FROM hours WHERE hour < ?", (before // keys.HOUR,))

    def remember(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO state VALUES (?, ?)", (name, json.dumps(value)))

    def finish(self) -> None:
        apply_edits(self._archive, self._edits)
        stories = [(story,) for story in self._stories if story]
        self._db.executemany("DELETE FROM stories WHERE id = ?", stories)
        self._db.executemany(
            """INSERT INTO stories SELECT story, max(key), count(*) FROM articles
               WHERE story = ? GROUP BY story HAVING count(*) > 1""",
            stories,
        )
        if self._hours:
            self.remember("sequence", self._sequence)
            sql = "INSERT INTO hours VALUES (?1, ?2) ON CONFLICT DO UPDATE SET articles = articles + ?2"
            self._db.executemany(sql, self._hours.items())
        if self._changes:
            first = max(self._cursor + 1, keys.cursor_at(datetime.now(UTC)))
            self._db.executemany(
                "INSERT INTO changes VALUES (?, ?, ?, ?)",
                [(cursor, *change) for cursor, change in enumerate(self._changes, first)],
            )
            self.remember("cursor", first + len(self._changes) - 1)

    def _held(self, id: str) -> tuple[int, int, str | None, Event] | None:
        sql = "SELECT key, seq, story, event FROM articles JOIN events USING (key) WHERE id = ?"
        row = self._db.execute(sql, (id,)).fetchone()
        return (row[0], row[1], row[2], self._archive.unpack(row[3])) if row else None

    def _is_purged(self, id: str) -> bool:
        return bool(self._archive.scalar("SELECT 1 FROM purged WHERE id = ?", id))

    def _add(self, event: Event, value: bytes) -> None:
        key, self._sequence = self._free_key(keys.first_key(event)), self._sequence + 1
        # Kafka may deliver a label before its article.
        label = self._archive.label(event.id)
        times = keys.seconds(event.first_seen), int(self._archive.clock.stamp())
        self._db.execute(
            """INSERT INTO articles
               (key, id, seq, first_seen, stored, labelled, fingerprint, uncertainty, feed)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (key, event.id, self._sequence, *times, bool(label), *_columns(event)),
        )
        self._db.execute("INSERT INTO events VALUES (?, ?)", (key, self._archive.pack(value)))
        self._edit(key, None, event)
        self._hours[keys.seconds(event.tagged) // keys.HOUR] += 1
        if label:
            self._unsettle(event.id)
            self.put_label(event.id, self._completed(label))

    def _revise(self, key: int, seq: int, story: str | None, old: Event, offered: Event) -> None:
        if not (new := winner(old, offered)):
            return
        self._edit(key, old, None)
        self._db.execute("DELETE FROM events WHERE key = ?", (key,))
        # A page that comes late may bring the date.
        if keys.first_key(new) != keys.first_key(old):
            key = self._free_key(keys.first_key(new))
            self._stories.add(story)
        self._edit(key, None, new)
        self._db.execute(
            "INSERT INTO events VALUES (?, ?)", (key, self._archive.pack(msgspec.json.encode(new)))
        )
        # A labelled article keeps its place in the review queue, for whoever goes on from it.
        self._db.execute(
            """UPDATE articles SET key = ?1, fingerprint = ?2, feed = ?4,
               uncertainty = iif(labelled AND NOT ?3, uncertainty, ?3) WHERE seq = ?5""",
            (key, *_columns(new), seq),
        )
        self._unsettle(new.id)
        if new.revision != offered.revision:
            self._db.execute("REPLACE INTO unpublished VALUES (?)", (new.id,))
        if new.tagged != old.tagged:
            self._db.execute("DELETE FROM steps WHERE id = ?", (new.id,))
            self._archive.fingerprints.forget_day(key)
        if story:
            self._db.execute("DELETE FROM changes WHERE seq = ? AND kind = 'revision'", (seq,))
            self._changes.append(("revision", seq, None))

    def _unsettle(self, id: str) -> None:
        self._db.execute("UPDATE labels SET unsettled = 1 WHERE id = ? AND source = 'correction'", (id,))

    def _drop_steps(self, id: str, limit: str) -> None:
        latest = f"SELECT number FROM steps WHERE id = ? ORDER BY number DESC LIMIT {limit}"
        self._db.execute(f"DELETE FROM steps WHERE number IN ({latest})", (id,))

    def _free_key(self, start: int) -> int:
        """A full second spills into the next."""
        while True:
            end = start + keys.PER_SECOND - 1
            last = self._archive.scalar("SELECT max(key) FROM articles WHERE key BETWEEN ? AND ?", start, end)
            if last != end:
                return start if last is None else int(last) + 1
            start = end + 1

    def _completed(self, label: Label) -> Label:
        if not (label.title or label.text) and (event := self._archive.get(label.id)):
            label = replace(label, title=event.title, text=event.text)
        return label if label.time else replace(label, time=datetime.now(UTC))

    def _edit(self, key: int, old: Event | None, new: Event | None) -> None:
        self._edits[key] = self._edits.get(key, (old, None))[0], new


def _columns(event: Event) -> tuple[int | None, float, str]:
    """The fingerprint, uncertainty and feed, which a revision may change."""
    return fingerprint_of(event), event.uncertainty, event.feed.id if event.feed else ""
