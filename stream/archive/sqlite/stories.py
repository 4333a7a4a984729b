"""Stories, and what grouping looks up."""

from collections.abc import Collection
from functools import cached_property

from stream.archive.interface import Stories
from stream.archive.keys import END, PER_SECOND, first_key
from stream.archive.results import Found, Story
from stream.archive.sqlite.database import Database
from stream.archive.sqlite.fingerprints import Fingerprints, fingerprint_of
from stream.archive.sqlite.index import any_of
from stream.archive.words import words_of
from stream.records.event import Event
from stream.records.story import StoryLink

_MOST_REPRINTS = 100
_GROUPED = "articles INDEXED BY articles_grouped WHERE story NOT NULL"
_GROUPED_RANGE = f"""SELECT (SELECT min(key) FROM {_GROUPED} AND key >= ?),
                            (SELECT max(key) FROM {_GROUPED} AND key < ?)"""
_MATCHING = """SELECT id, story FROM words(?) JOIN articles ON key = words.rowid
    WHERE words.rowid BETWEEN ? AND ? AND story NOT NULL ORDER BY words.rowid {} LIMIT ?"""
_LATEST_MATCHING, _EARLIEST_MATCHING = _MATCHING.format("DESC"), _MATCHING.format("ASC")
UNGROUPED = "articles INDEXED BY articles_to_group WHERE story IS NULL"


class SqliteStories(Database, Stories):
    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self)

    def ungrouped(self, limit: int) -> list[Found]:
        return self.load(self.column(f"SELECT key FROM {UNGROUPED} ORDER BY seq LIMIT ?", limit))

    def unannounced(self, limit: int) -> list[StoryLink]:
        sql = """SELECT id, story, relation FROM articles INDEXED BY articles_to_announce
                 WHERE NOT announced ORDER BY seq LIMIT ?"""
        rows = self.db.execute(sql, (limit,))
        return [StoryLink(id=id, story=story, relation=relation) for id, story, relation in rows if story]

    def story(self, id: str, limit: int) -> Story | None:
        keys = self.column("SELECT key FROM articles WHERE story = ? ORDER BY key LIMIT ?", id, limit)
        if not (reports := self.load(keys)):
            return None
        latest = self.scalar("SELECT max(key) FROM articles WHERE story = ?", id)
        return Story(id, reports[0].story_size, latest, reports)

    def latest_stories(self, limit: int, reports: int, before: int = END) -> list[Story]:
        ids = self.column(
            "SELECT id FROM stories WHERE latest < ? ORDER BY latest DESC LIMIT ?", before, limit
        )
        return [story for id in ids if (story := self.story(id, reports))]

    def story_start(self, story: str) -> int:
        return (self.scalar("SELECT min(key) FROM articles WHERE story = ?", story) or 0) // PER_SECOND

    def reprints(self, event: Event, window: int, distance: int) -> dict[str, str]:
        if (fingerprint := fingerprint_of(event)) is None:
            return {}
        key, reach = first_key(event), window * PER_SECOND
        sql = "SELECT id, story, fingerprint FROM articles WHERE key = ? AND story NOT NULL"
        close = self.fingerprints.near(fingerprint, key - reach, key + reach, distance)
        return {
            id: story
            for other in close[:_MOST_REPRINTS]
            for id, story, theirs in self.db.execute(sql, (other,)).fetchall()
            # A removed article's key may have gone to another.
            if theirs is not None and ((theirs ^ fingerprint) % 2**64).bit_count() <= distance
        }

    def naming(self, companies: Collection[str], time: int, window: int, limit: int) -> dict[str, str]:
        return self._around(any_of("company", companies), time, window, limit) if companies else {}

    def headlined(self, phrase: str, time: int, window: int, limit: int) -> dict[str, str]:
        words = words_of(phrase)
        return self._around(f'{{title lead}}:"{words}"', time, window, limit) if words else {}

    def _around(self, expression: str, time: int, window: int, limit: int) -> dict[str, str]:
        low, middle, high = ((time + offset) * PER_SECOND for offset in (-window, 1, window + 1))
        # Or in a backlog, each article would walk through all those that still wait for their stories.
        first, last = self.db.execute(_GROUPED_RANGE, (low, high)).fetchone()
        found: dict[str, str] = {}
        if first is None or last is None:
            return found
        if first < middle:
            found.update(self.db.execute(_LATEST_MATCHING, (expression, first, min(last, middle - 1), limit)))
        if last >= middle:
            found.update(self.db.execute(_EARLIEST_MATCHING, (expression, max(first, middle), last, limit)))
        return found
