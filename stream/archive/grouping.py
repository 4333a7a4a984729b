"""Putting each new article into a story."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from classifier.fingerprint import REPRINT_DISTANCE
from stream.archive.keys import PER_DAY
from stream.archive.likeness import Facts, Sketch, contradict, facts, likeness, sketch
from stream.archive.store import Archive
from stream.archive.terms import facet_word
from stream.archive.writing import writing
from stream.records.story import Relation

REPRINT_DAYS, EVENT_DAYS = 3, 2
#: On each side of the article's time.
_MOST_CANDIDATES = 100
_MOST_COMPANIES = 4
_DAYS_KEPT = 30


class Grouper:
    """Articles are grouped in order of arrival, and never moved."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._sketch = lru_cache(10_000)(self._read_sketch)
        self._facts = lru_cache(500)(self._read_facts)
        #: By day, rows of key and fingerprint, for the articles up to `_sequence`.
        self._days: dict[int, NDArray[np.int64]] = {}
        self._sequence = 0

    def group(self, limit: int) -> int:
        """Give a story to the next articles that have none, and say to how many."""
        sql = """SELECT key, id, seq, fingerprint FROM articles INDEXED BY articles_to_announce
                 WHERE NOT announced AND story IS NULL ORDER BY seq LIMIT ?"""
        if not self._archive.db.execute(sql, (1,)).fetchall():
            return 0
        with writing(self._archive) as writer:
            rows = self._archive.db.execute(sql, (limit,)).fetchall()
            for key, id, seq, fingerprint in rows:
                if seq != self._sequence + 1 or len(self._days) > _DAYS_KEPT:
                    self._days.clear()
                self._sequence = seq - 1
                relation: Relation = "reprint"
                if not (story := self._reprinted(key, id, fingerprint)):
                    story, relation = self._same_event(key, id), "same_event"
                writer.put_story(id, story or id, relation if story else "first", announced=False)
                self._remember(key, fingerprint)
                self._sequence = seq
        return len(rows)

    def _reprinted(self, key: int, id: str, fingerprint: int | None) -> str | None:
        if fingerprint is None:
            return None
        day = key // PER_DAY
        near = np.concatenate([self._day(d) for d in range(day - REPRINT_DAYS, day + REPRINT_DAYS + 1)])
        distances = np.bitwise_count((near[:, 1] ^ fingerprint).view(np.uint64))
        # A purged article's key may since have gone to one that has no story yet.
        sql = "SELECT id, story FROM articles WHERE key = ? AND story NOT NULL"
        close = np.flatnonzero(distances <= REPRINT_DISTANCE)
        for other in near[close[np.argsort(distances[close], kind="stable")], 0][:_MOST_CANDIDATES].tolist():
            for twin, story in self._archive.db.execute(sql, (other,)).fetchall():
                if self._agree(id, twin):
                    return str(story)
        return None

    def _same_event(self, key: int, id: str) -> str | None:
        if not (own := self._sketch(id)) or not own.salient:
            return None
        companies = " OR ".join(facet_word(("company", c)) for c in sorted(own.salient)[:_MOST_COMPANIES])
        sql = """SELECT id, story FROM words(?) JOIN articles ON key = words.rowid
                 WHERE words.rowid BETWEEN ? AND ? AND story NOT NULL ORDER BY words.rowid {} LIMIT ?"""
        window, best, found = EVENT_DAYS * PER_DAY, 0.0, None
        for order, low, high in ("DESC", key - window, key), ("ASC", key, key + window):
            rows = self._archive.db.execute(sql.format(order), (companies, low, high, _MOST_CANDIDATES))
            for other, story in rows.fetchall():
                if (theirs := self._sketch(other)) and (score := likeness(own, theirs)) > best:
                    # Or each day's report would lead on to the next, for as long as a saga runs.
                    began = self._archive.scalar("SELECT min(key) FROM articles WHERE story = ?", story)
                    if key - began <= window and self._agree(id, other):
                        best, found = score, story
        return found

    def _agree(self, id: str, other: str) -> bool:
        own, theirs = self._facts(id), self._facts(other)
        return own is not None and theirs is not None and not contradict(own, theirs)

    def _read_facts(self, id: str) -> Facts | None:
        event = self._archive.get(id)
        return facts(event) if event else None

    def _read_sketch(self, id: str) -> Sketch | None:
        event = self._archive.get(id)
        return sketch(event) if event else None

    def _day(self, day: int) -> NDArray[np.int64]:
        if day not in self._days:
            rows = self._archive.db.execute(
                """SELECT key, fingerprint FROM articles
                   WHERE key >= ? AND key < ? AND +seq <= ? AND fingerprint NOT NULL""",
                (day * PER_DAY, (day + 1) * PER_DAY, self._sequence),
            )
            self._days[day] = np.array(rows.fetchall(), np.int64).reshape(-1, 2)
        return self._days[day]

    def _remember(self, key: int, fingerprint: int | None) -> None:
        if fingerprint is not None:
            self._days[key // PER_DAY] = np.vstack([self._day(key // PER_DAY), (key, fingerprint)])
