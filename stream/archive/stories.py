"""Publishing each article's story once, and reading stories for the console."""

import json
import logging
from collections.abc import Callable

import msgspec
from msgspec import Struct

from classifier.errors import InputError
from stream.archive.intake import Intake
from stream.archive.keys import END
from stream.archive.search import Found, load
from stream.archive.store import Archive
from stream.archive.writing import writing
from stream.records.story import Relation, StoryLink, decode_story_link
from stream.topics.interface import Closing, Message, Topics

log = logging.getLogger(__name__)

_BATCH = 2000


class Announcer(Closing):
    """An article counts as announced when its record is read back, so a crash repeats and loses none."""

    def __init__(self, archive: Archive, topics: Topics, intake: Intake) -> None:
        self._archive = archive
        self._topics = topics
        self._intake = intake
        self._reader = topics.reader([topics.names.stories])

    def close(self) -> None:
        self._reader.close()

    def announce(self, go_on: Callable[[], bool]) -> None:
        if not self._waiting(1):
            return
        with self._topics.exclusive("stories"):
            if self.read_back(go_on) and (links := self._waiting(_BATCH)):
                topic = self._topics.names.stories
                self._topics.publish([Message(topic, x.id.encode(), msgspec.json.encode(x)) for x in links])
                self.read_back(go_on)

    def read_back(self, go_on: Callable[[], bool]) -> bool:
        """Adopt the stories on the topic, whoever put them there. False if told to stop first."""
        while True:
            batch = self._reader.read(json.loads(self._archive.state("story_position", "{}")), _BATCH)
            if not batch.records:
                return True
            # A story record is written after its article, which is therefore there to be read by now.
            self._intake.catch_up(go_on)
            if not go_on():
                return False
            with writing(self._archive) as writer:
                for record in batch.records:
                    try:
                        link = decode_story_link(record.value or b"")
                    except InputError as error:
                        log.warning("the archive skipped a record: %s", error, extra={"topic": record.topic})
                    else:
                        writer.put_story(link.id, link.story, link.relation, announced=True)
                self._archive.set_state("story_position", json.dumps(batch.position))

    def _waiting(self, limit: int) -> list[StoryLink]:
        rows = self._archive.db.execute(
            """SELECT id, story, relation FROM (
                   SELECT * FROM articles INDEXED BY articles_to_announce
                   WHERE NOT announced ORDER BY seq LIMIT ?
               ) WHERE story NOT NULL""",
            (limit,),
        )
        return [StoryLink(id=id, story=story, relation=relation) for id, story, relation in rows]


class Story(Struct, frozen=True):
    id: str
    size: int
    #: The key of its newest article.
    latest: int
    #: Oldest first.
    reports: list[tuple[Found, Relation]]


def story(archive: Archive, id: str, limit: int) -> Story | None:
    sql = "SELECT key, relation FROM articles WHERE story = ? ORDER BY key LIMIT ?"
    relations = dict(archive.db.execute(sql, (id, limit)))
    if not (found := load(archive, list(relations))):
        return None
    latest = archive.scalar("SELECT max(key) FROM articles WHERE story = ?", id)
    return Story(id, found[0].story_size, latest, [(report, relations[report.key]) for report in found])


def latest_stories(archive: Archive, limit: int, reports: int, before: int = END) -> list[Story]:
    """Those with more than one article."""
    sql = "SELECT id FROM stories WHERE latest < ? ORDER BY latest DESC LIMIT ?"
    ids = archive.db.execute(sql, (before, limit)).fetchall()
    return [found for (id,) in ids if (found := story(archive, id, reports))]
