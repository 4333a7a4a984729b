"""Publishing each article's story, once."""

import logging
from collections.abc import Callable

import msgspec

from classifier.errors import InputError
from stream.archive.intake import Bookmark, Intake
from stream.archive.interface import Archive
from stream.records.story import decode_story_link
from stream.topics.interface import Closing, Message, Topics

log = logging.getLogger(__name__)

_BATCH = 2000


class Announcer(Closing):
    """An article counts as announced when its record is read back, so a crash repeats and loses none."""

    def __init__(self, archive: Archive, topics: Topics, intake: Intake) -> None:
        self._archive = archive
        self._topics = topics
        self._intake = intake
        self._bookmark = Bookmark(archive, topics, "story_position")
        self._reader = topics.reader([topics.names.stories])

    def close(self) -> None:
        self._reader.close()

    def announce(self, go_on: Callable[[], bool]) -> int:
        """Publish a batch of the stories that wait, and say how many."""
        if not self._archive.unannounced(1):
            return 0
        with self._topics.exclusive("stories"):
            links = self._archive.unannounced(_BATCH) if self.read_back(go_on) else []
            if links:
                topic = self._topics.names.stories
                self._topics.publish([Message(topic, x.id.encode(), msgspec.json.encode(x)) for x in links])
                self.read_back(go_on)
        return len(links)

    def read_back(self, go_on: Callable[[], bool]) -> bool:
        """Adopt the stories on the topic, whoever put them there. False if told to stop first."""
        while True:
            batch = self._reader.read(self._bookmark.read(), _BATCH)
            if not batch.records:
                return True
            # A story record is written after its article, which is therefore there to be read by now.
            self._intake.catch_up(go_on)
            if not go_on():
                return False
            with self._archive.writing() as writer:
                for record in batch.records:
                    try:
                        link = decode_story_link(record.value or b"")
                    except InputError as error:
                        log.warning("the archive skipped a record: %s", error, extra={"topic": record.topic})
                    else:
                        writer.put_story(link.id, link.story, link.relation, announced=True)
                self._bookmark.move(writer, batch.position)
