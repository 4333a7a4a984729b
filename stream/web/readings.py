"""What Status shows from places that may be slow or away, such as a broker or a remote store."""

import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from classifier.errors import SectorwireError
from stream.background import in_background
from stream.models.store import Entry, ModelStore, Pointer
from stream.records.dead import DeadLetter
from stream.settings import Settings
from stream.topics import open_topics
from stream.topics.interface import Backlog
from stream.worker.dead import waiting_letters

_T = TypeVar("_T")
_PATIENCE_SECONDS = 0.05
#: An open status page asks every few seconds. A reading is followed by a rest this many times as long.
_REST, _LONGEST_REST_SECONDS = 10, 30


class Reading(Generic[_T]):
    """The last value that was read, or why none could be."""

    def __init__(self, read: Callable[[], _T]) -> None:
        self._read = read
        self._running: Future[None] | None = None
        self._rested = 0.0
        self.value: _T | None = None
        self.problem = ""

    def start(self) -> Future[None]:
        if not self._running or (self._running.done() and time.monotonic() >= self._rested):
            self._running = in_background(self.read_now)
        return self._running

    def read_now(self) -> None:
        started = time.monotonic()
        try:
            self.value, self.problem = self._read(), ""
        except (SectorwireError, OSError, sqlite3.Error) as error:
            self.value, self.problem = None, str(error)
        else:
            self._rested = time.monotonic() + min(_REST * (time.monotonic() - started), _LONGEST_REST_SECONDS)


class Readings:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.dead_letters = Reading(self._read_dead_letters)
        self.backlog = Reading(self._read_backlog)
        self.models = Reading(self._read_models)

    def refresh(self) -> None:
        """Waits a moment for fresh values, and no longer."""
        wait(
            [reading.start() for reading in (self.backlog, self.dead_letters, self.models)], _PATIENCE_SECONDS
        )

    def _read_backlog(self) -> Backlog:
        with open_topics(self._settings) as topics:
            return topics.backlog()

    def _read_dead_letters(self) -> list[DeadLetter]:
        with open_topics(self._settings) as topics:
            return waiting_letters(topics)

    def _read_models(self) -> tuple[Pointer, list[Entry]]:
        store = ModelStore(self._settings.model_store_url)
        return store.pointer(), store.entries()
