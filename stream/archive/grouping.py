"""Putting each new article into a story."""

from functools import lru_cache

from classifier.fingerprint import REPRINT_DISTANCE
from stream.archive.interface import StoryStore
from stream.archive.keys import DAY
from stream.archive.likeness import Facts, Sketch, contradict, facts, likeness, sketch
from stream.records.event import Event
from stream.records.story import Relation

REPRINT_DAYS, EVENT_DAYS = 3, 2
#: On each side of the article's time.
_MOST_CANDIDATES = 100
_MOST_COMPANIES = 4


class Grouper:
    """Articles are grouped in order of arrival, and never moved."""

    def __init__(self, store: StoryStore) -> None:
        self._store = store
        self._sketch = lru_cache(10_000)(self._read_sketch)
        self._facts = lru_cache(500)(self._read_facts)

    def place(self, event: Event, time: int) -> tuple[str, Relation]:
        """Its story, and how it belongs there. `time` is the article's, in Unix seconds."""
        for twin in self._store.reprints(event, REPRINT_DAYS * DAY, REPRINT_DISTANCE):
            if self._agree(event.id, twin.id):
                return twin.story, "reprint"
        story = self._same_event(event.id, time)
        return (story, "same_event") if story else (event.id, "first")

    def _same_event(self, id: str, time: int) -> str | None:
        if not (own := self._sketch(id)):
            return None
        window, best, found = EVENT_DAYS * DAY, 0.0, None
        for other in self._store.naming(
            sorted(own.salient)[:_MOST_COMPANIES], time, window, _MOST_CANDIDATES
        ):
            # Or each day's report would lead on to the next, for as long as a saga runs.
            if time - other.began > window:
                continue
            score = likeness(own, theirs) if (theirs := self._sketch(other.id)) else 0
            if score > best and self._agree(id, other.id):
                best, found = score, other.story
        return found

    def _agree(self, id: str, other: str) -> bool:
        own, theirs = self._facts(id), self._facts(other)
        return own is not None and theirs is not None and not contradict(own, theirs)

    def _read_facts(self, id: str) -> Facts | None:
        event = self._store.get(id)
        return facts(event) if event else None

    def _read_sketch(self, id: str) -> Sketch | None:
        event = self._store.get(id)
        return sketch(event) if event else None
