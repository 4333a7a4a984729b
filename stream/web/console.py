"""What the pages share: connections to the archive, the live model, and the topics."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from classifier.model.file import Model
from stream.archive import Archive, open_archive
from stream.daemon.allocator import return_freed_memory
from stream.models.follower import ModelFollower
from stream.settings import Settings
from stream.topics import Topics, open_topics
from stream.topics.interface import Closing
from stream.web.readings import Readings

#: Each connection has a cache of its own, so those that a rush opened are not kept.
_IDLE_CONNECTIONS = 2
#: A person is waiting, and can try again.
LOCK_WAIT_SECONDS = 5


class Console(Closing):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.models = ModelFollower(settings.model_store_url)
        #: Replaced by `follow_model`, so that no page waits for a new one to load.
        self.model: Model = self.models.current().model
        #: Why the archive is not following the topics, if it is not.
        self.problem = ""
        self.readings = Readings(settings)
        self._idle: list[Archive] = []
        self._lending = threading.Lock()
        self._topics: Topics | None = None
        self._correcting = threading.Lock()

    def follow_model(self) -> None:
        if (live := self.models.current().model) is not self.model:
            self.model = live
            # A full collection also empties Python's free lists, which would pin the old model's memory.
            gc.collect()
            return_freed_memory()

    @contextmanager
    def archive(self) -> Iterator[Archive]:
        """A connection that nobody else uses meanwhile."""
        with self._lending:
            idle = self._idle.pop() if self._idle else None
        archive = idle or open_archive(self.settings.home, wait_seconds=LOCK_WAIT_SECONDS)
        try:
            yield archive
        finally:
            with self._lending:
                self._idle.append(archive)
                if len(self._idle) > _IDLE_CONNECTIONS:
                    self._idle.pop(0).close()

    @contextmanager
    def correcting(self) -> Iterator[Topics]:
        """The topics, for one correction at a time."""
        with self._correcting:
            self._topics = self._topics or open_topics(self.settings)
            yield self._topics

    def wait_for_correction(self) -> None:
        """Or a backlog would keep the archive's write lock from it: SQLite has no queue."""
        with self._correcting:
            pass

    def close(self) -> None:
        for resource in filter(None, [*self._idle, self._topics]):
            resource.close()
