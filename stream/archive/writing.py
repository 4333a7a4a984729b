"""Every change to articles and labels, with the index and the counts kept in step."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from classifier.text.tokens import fold
from stream.archive import keys
from stream.archive.store import Archive
from stream.archive.terms import ALL, Facet, facets, index_row
from stream.database import transaction
from stream.records.event import Event
from stream.records.label import Label

_COUNTED_BY_DAY = {ALL[0], "sector", "company"}
_FINGERPRINT = re.compile(r"(?!0{16})[0-9a-f]{16}")
#: Texts this short are alike by chance: "Read the full story on our site."
_SHORTEST_REPRINT = 120


@contextmanager
def writing(archive: Archive) -> Iterator["Writer"]:
    """One transaction."""
    with transaction(archive.db):
        writer = Writer(archive)
        yield writer
        writer.finish()


class Writer:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._db = archive.db
        self._sequence = archive.sequence
        #: For each article touched: what the index held before, and what it is to hold.
        self._changes: dict[int, tuple[Event | None, Event | None]] = {}
        self._stories: set[str] = set()

    def put(self, event: Event, value: bytes | None = None) -> None:
        """Keep the highest revision, and the later of two equal ones. `value` is its JSON, if at hand."""
        key, old = self._archive.scalar("SELECT key FROM articles WHERE id = ?", event.id), None
        if key is None:
            key = self._add(event)
        elif (old := self._archive.at(key)) and event.revision >= max(old.revision, 1) and event != old:
            self._db.execute("UPDATE articles SET uncertainty = ? WHERE key = ?", (event.uncertainty, key))
        else:
            return
        blob = self._archive.pack(value or msgspec.json.encode(event))
        self._db.execute("REPLACE INTO events VALUES (?, ?)", (key, blob))
        self._db.execute(
            "UPDATE labels SET unsettled = 1 WHERE id = ? AND source = 'correction'", (event.id,)
        )
        self._note(key, old, event)
        # Kafka may deliver a label before its article.
        if old is None and (label := self._archive.label(event.id)):
            self.put_label(event.id, self._completed(label))

    def remove(self, key: int) -> None:
        self._note(key, self._archive.at(key), None)
        self._stories.add(self._archive.scalar("SELECT story FROM articles WHERE key = ?", key))
        self._db.execute("DELETE FROM articles WHERE key = ?", (key,))
        self._db.execute("DELETE FROM events WHERE key = ?", (key,))

    def put_label(self, id: str, label: Label | None) -> None:
        """None withdraws the article's label."""
        held = self._archive.label(id)
        outranked = bool(held and label and held.outranks(label))
        if outranked or held == label:
            self._db.execute("UPDATE labels SET displaced = ? WHERE id = ?", (outranked, id))
            return
        record = msgspec.json.encode(self._completed(label)) if label else None
        source = label.source if label else None
        self._db.execute(
            "REPLACE INTO labels (id, unsettled, source, record) VALUES (?, ?, ?, ?)",
            (id, source == "correction", source, record),
        )
        self._db.execute("UPDATE articles SET labelled = ? WHERE id = ?", (label is not None, id))
        self._archive.set_state("labels", self._archive.label_count() + bool(label) - bool(held))

    def put_story(self, id: str, story: str, relation: str, *, announced: bool) -> None:
        """The story that was announced first stands."""
        row = self._db.execute("SELECT key, story FROM articles WHERE id = ? AND NOT announced", (id,))
        for key, earlier in row.fetchall():
            sql = "UPDATE articles SET story = ?, relation = ?, announced = ? WHERE key = ?"
            self._db.execute(sql, (story, relation, announced, key))
            if earlier != story:
                self._stories |= {earlier, story}

    def finish(self) -> None:
        self._update_index_and_counts()
        for story in filter(None, self._stories):
            self._db.execute("DELETE FROM stories WHERE id = ?", (story,))
            self._db.execute(
                """INSERT INTO stories SELECT story, max(key), count(*) FROM articles
                   WHERE story = ? GROUP BY story HAVING count(*) > 1""",
                (story,),
            )
        self._archive.set_state("sequence", self._sequence)

    def _add(self, event: Event) -> int:
        key, self._sequence = self._free_key(keys.first_key(event)), self._sequence + 1
        telling = len(event.text) >= _SHORTEST_REPRINT and _FINGERPRINT.fullmatch(event.fingerprint)
        fingerprint = int.from_bytes(bytes.fromhex(event.fingerprint), signed=True) if telling else None
        self._db.execute(
            """INSERT INTO articles (key, id, seq, first_seen, fingerprint, uncertainty, labelled) VALUES
               (?1, ?2, ?3, ?4, ?5, ?6, EXISTS (SELECT 1 FROM labels WHERE id = ?2 AND source NOT NULL))""",
            (key, event.id, self._sequence, keys.seconds(event.first_seen), fingerprint, event.uncertainty),
        )
        return key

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

    def _note(self, key: int, old: Event | None, new: Event | None) -> None:
        self._changes[key] = self._changes.get(key, (old, None))[0], new

    def _update_index_and_counts(self) -> None:
        totals: Counter[Facet] = Counter()
        days: Counter[tuple[str, int, str]] = Counter()
        names: dict[Facet, str] = {}
        forget = "INSERT INTO words (words, rowid, title, text, filters) VALUES ('delete', ?, ?, ?, ?)"
        learn = "INSERT INTO words (rowid, title, text, filters) VALUES (?, ?, ?, ?)"
        # The index starts a new segment whenever a key is lower than the one before.
        for key, (old, new) in sorted(self._changes.items()):
            for event, sql, step in (old, forget, -1), (new, learn, 1):
                if event is None:
                    continue
                passed = facets(event)
                self._db.execute(sql, index_row(key, event, passed))
                names |= passed
                for facet in passed:
                    totals[facet] += step
                    if facet[0] in _COUNTED_BY_DAY:
                        days[facet[0], key // keys.PER_DAY, facet[1]] += step
        self._db.executemany(
            """INSERT INTO totals VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
               SET articles = articles + ?5,
                   name = iif(?5 > 0, ?3, name), folded = iif(?5 > 0, ?4, folded)""",
            [(*facet, names[facet], fold(names[facet]), n) for facet, n in totals.items() if n],
        )
        self._db.executemany(
            "INSERT INTO days VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET articles = articles + ?4",
            [(*day, n) for day, n in days.items() if n],
        )
        self._db.executemany(
            "DELETE FROM totals WHERE kind = ? AND value = ? AND NOT articles",
            [facet for facet, n in totals.items() if n < 0],
        )
        self._db.executemany(
            "DELETE FROM days WHERE kind = ? AND day = ? AND value = ? AND NOT articles",
            [day for day, n in days.items() if n < 0],
        )
