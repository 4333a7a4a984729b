"""What the pages share: the archive, the live model, and one thread for corrections."""

import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Generic, TypeVar

from yarl import URL

from classifier.errors import InputError, SectorwireError
from classifier.model.file import Model
from stream.archive import Archive, correct
from stream.background import in_background
from stream.models.store import Entry, ModelFollower, ModelStore, Pointer
from stream.records.dead import DeadLetter
from stream.records.event import Event
from stream.settings import Settings
from stream.topics import Topics, open_topics
from stream.topics.interface import Closing
from stream.worker.dead import waiting_letters

_T = TypeVar("_T")
_PATIENCE_SECONDS = 0.05
#: An open status page asks every few seconds. A reading is followed by a rest this many times as long.
_REST, _LONGEST_REST_SECONDS = 10, 60


class Lately(Generic[_T]):
    """Something that may be slow to read, such as a remote store. A page shows the last that was read."""

    def __init__(self, read: Callable[[], _T]) -> None:
        self._read = read
        self._reading: Future[None] | None = None
        self._rested = 0.0
        self.value: _T | None = None
        self.problem = ""

    def refreshed(self) -> "Lately[_T]":
        if not self._reading or (self._reading.done() and time.monotonic() >= self._rested):
            self._reading = in_background(self._refresh)
        wait([self._reading], _PATIENCE_SECONDS)
        return self

    def _refresh(self) -> None:
        started = time.monotonic()
        try:
            self.value, self.problem = self._read(), ""
        except (SectorwireError, OSError, sqlite3.Error) as error:
            self.problem = str(error)
        self._rested = time.monotonic() + min(_REST * (time.monotonic() - started), _LONGEST_REST_SECONDS)


class Console(Closing):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.models = ModelFollower(settings.model_store_url)
        #: The model as last seen by the upkeep thread, so that no page waits for a new one to load.
        self.model: Model = self.models.current().model
        #: Why the archive is not following the topics, if it is not.
        self.problem = ""
        self.dead_letters = Lately(self._read_dead_letters)
        self.stored_models = Lately(self._read_models)
        self._archives: dict[int, Archive] = {}
        self._topics: Topics | None = None
        self._correcting = threading.Lock()

    @property
    def archive(self) -> Archive:
        """This thread's connection."""
        if (thread := threading.get_ident()) not in self._archives:
            self._archives[thread] = Archive(self.settings.home)
        return self._archives[thread]

    def correct(self, id: str, change: Callable[[set[str]], set[str]]) -> Event:
        """Change an article's sectors. One at a time, so that two quick clicks both count."""
        with self._correcting:
            if (event := self.archive.get(id)) is None:
                raise InputError(f"there is no article {id} in the archive")
            self._topics = self._topics or open_topics(self.settings)
            sectors = change({sector.id for sector in event.sectors})
            return correct(self.archive, self._topics, self.model.taxonomy, id, sectors)

    def give_way(self) -> None:
        """Wait for a correction under way. SQLite's own queue would let a backlog starve it."""
        with self._correcting:
            pass

    def close(self) -> None:
        for resource in filter(None, [*self._archives.values(), self._topics]):
            resource.close()

    def _read_dead_letters(self) -> list[DeadLetter]:
        with open_topics(self.settings) as topics:
            return waiting_letters(topics)

    def _read_models(self) -> tuple[Pointer, list[Entry]]:
        store = ModelStore(self.settings.model_store_url)
        return store.pointer(), store.entries()


@dataclass(frozen=True)
class Visit:
    """One request, as a page sees it."""

    console: Console
    url: URL
    #: The variable part of the path.
    id: str
    form: Mapping[str, str]
    body: bytes

    @property
    def archive(self) -> Archive:
        return self.console.archive

    def number(self, name: str, default: int, most: int) -> int:
        if not (text := self.url.query.get(name)):
            return default
        if not (text.isdecimal() and len(text) < 20 and 0 < int(text) <= most):
            raise InputError(f"{name} must be a whole number from 1 to {most}")
        return int(text)
