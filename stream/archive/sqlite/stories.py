"""Stories, and what grouping looks up."""

from collections.abc import Collection
from functools import cached_property

from stream.archive.interface import Stories
from stream.archive.keys import END, PER_SECOND, first_key
from stream.archive.results import Found, Neighbour, Story
from stream.archive.sqlite.database import Database
from stream.archive.sqlite.fingerprints import Fingerprints, fingerprint_of
from stream.archive.sqlite.index import PER_WEEK, any_of, either, week_word
from stream.archive.words import words_of
from stream.records.event import Event
from stream.records.story import StoryLink

_MOST_REPRINTS = 100
_NEIGHBOUR = f"""id, story, key / {PER_SECOND},
    (SELECT min(key) FROM articles AS earliest WHERE earliest.story = articles.story) / {PER_SECOND}"""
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

    def reprints(self, event: Event, window: int, distance: int) -> list[Neighbour]:
        if (fingerprint := fingerprint_of(event)) is None:
            return []
        key, reach = first_key(event), window * PER_SECOND
        sql = f"SELECT fingerprint, {_NEIGHBOUR} FROM articles WHERE key = ? AND story NOT NULL"
        close = self.fingerprints.near(fingerprint, key - reach, key + reach, distance)
        return [
            Neighbour(*neighbour)
            for other in close[:_MOST_REPRINTS]
            for theirs, *neighbour in self.db.execute(sql, (other,)).fetchall()
            # A removed article's key may have gone to another.
            if theirs is not None and ((theirs ^ fingerprint) % 2**64).bit_count() <= distance
        ]

    def naming(self, companies: Collection[str], time: int, window: int, limit: int) -> list[Neighbour]:
        return self._around(any_of("company", companies), time, window, limit) if companies else []

    def headlined(self, words: Collection[str], time: int, window: int, limit: int) -> list[Neighbour]:
        phrases = [f'{{title lead}}:"{phrase}"' for phrase in map(words_of, words) if phrase]
        first, last = (max(edge, 0) * PER_SECOND // PER_WEEK for edge in (time - window, time + window))
        weeks = either(map(week_word, range(first, last + 1)))
        return self._around(" AND ".join([*phrases, weeks]), time, window, limit) if phrases else []

    def _around(self, expression: str, time: int, window: int, limit: int) -> list[Neighbour]:
        sql = f"""SELECT {_NEIGHBOUR} FROM words(?) JOIN articles ON key = words.rowid
                  WHERE words.rowid >= ? AND words.rowid < ? AND story NOT NULL
                  ORDER BY words.rowid {{}} LIMIT ?"""
        middle, reach = (time + 1) * PER_SECOND, window * PER_SECOND
        earlier = self.db.execute(
            sql.format("DESC"), (expression, middle - reach - PER_SECOND, middle, limit)
        )
        later = self.db.execute(sql.format("ASC"), (expression, middle, middle + reach, limit))
        return [Neighbour(*row) for row in (*earlier, *later)]
