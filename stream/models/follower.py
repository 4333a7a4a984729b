"""How a daemon keeps up with the live model."""

import logging
import threading
import time

from classifier.errors import SectorwireError
from classifier.tagger import Tagger
from stream.models.store import ModelStore, Pointer, tagger_of

log = logging.getLogger(__name__)

_REMOTE_CHECK_SECONDS = 5.0
_RETRY_SECONDS = 30.0
_LONGEST_WAIT_SECONDS = 3.0


class ModelFollower:
    """The live model's tagger. While the store is away or its model is damaged, the one in hand serves."""

    def __init__(self, url: str, spacy: str | None = None) -> None:
        self._store, self._spacy = ModelStore(url), spacy
        self._interval = _REMOTE_CHECK_SECONDS if "://" in url else 0.0
        pointer = self._store.pointer()
        self._version, model = self._store.load_live(pointer)
        self._tagger = tagger_of(model, spacy)
        #: When the model in use was made; None for the starter.
        self.created = pointer.created
        #: Whether the model in use may not be the live one, which is damaged or out of reach.
        self.is_stale = self._version != pointer.version
        self._refused = self._problem = ""
        self._due = self._retry_due = 0.0
        self._check: threading.Thread | None = None

    def current(self) -> Tagger:
        if time.monotonic() >= self._due and not (self._check and self._check.is_alive()):
            # In a thread, so that a store that hangs does not stop the tagging.
            self._check = threading.Thread(target=self._follow, daemon=True)
            self._check.start()
            self._check.join(_LONGEST_WAIT_SECONDS)
        return self._tagger

    def _follow(self) -> None:
        try:
            # A store that has vanished, as an unmounted one does, is no order to go back to the starter.
            pointer = self._store.written_pointer() or Pointer(version=self._version)
            resting = pointer.version == self._refused and time.monotonic() < self._retry_due
            self.is_stale = pointer.version != self._version and resting
            if pointer.version != self._version and not resting:
                self._refused, self._retry_due = pointer.version, time.monotonic() + _RETRY_SECONDS
                self._tagger = tagger_of(self._store.load(pointer.version), self._spacy)
                self._version, self.created = pointer.version, pointer.created
                self._refused = self._problem = ""
        except (SectorwireError, OSError) as error:
            if str(error) != self._problem:
                log.error("keeping the model in use: %s", error, extra={"model": self._tagger.version})
            self._problem, self.is_stale = str(error), True
        self._due = time.monotonic() + self._interval
