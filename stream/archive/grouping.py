"""Putting each new article into a story."""

from functools import lru_cache

from classifier.fingerprint import REPRINT_DISTANCE
from stream.archive.interface import StoryStore
from stream.archive.keys import DAY
from stream.archive.likeness import ENOUGH, contradict, likeness
from stream.archive.results import Neighbour
from stream.archive.sketch import Sketch, key_word, sketch, subjects
from stream.records.event import Event
from stream.records.story import Relation

REPRINT_DAYS, EVENT_DAYS = 3, 2
#: On each side of the article's time: articles with one of its companies, and those with its key word.
_BY_COMPANY, _BY_WORD = 30, 4
_MOST_COMPANIES = 4
#: A sketch takes about 11 kB. A run that ends can afford to keep more of them than a daemon.
FEW_SKETCHES, MANY_SKETCHES = 1500, 10_000


class Grouper:
    """Articles are grouped in order of arrival, and never moved."""

    def __init__(self, store: StoryStore, sketches_kept: int = MANY_SKETCHES) -> None:
        self._store = store
        self._sketch = lru_cache(sketches_kept)(self._read_sketch)
        self._placing: Event | None = None

    def place(self, event: Event, time: int) -> tuple[str, Relation]:
        """Its story, and how it belongs there. `time` is the article's, in Unix seconds."""
        self._placing = event
        for twin in self._store.reprints(event, REPRINT_DAYS * DAY, REPRINT_DISTANCE):
            own, theirs = self._sketch(event.id), self._sketch(twin.id)
            if own and theirs and not contradict(own, theirs):
                return twin.story, "reprint"
        story = self._likeliest_story(event.id, self._candidates(event, time))
        return (story, "same_event") if story else (event.id, "first")

    def _candidates(self, event: Event, time: int) -> list[Neighbour]:
        window, own = EVENT_DAYS * DAY, subjects(event)
        found = self._store.naming(list(own)[:_MOST_COMPANIES], time, window, _BY_COMPANY)
        # A company that is not known has an id for each way of writing it.
        is_known = any(company.known for company in event.companies if company.id in own)
        if not is_known and (word := next(iter(own.values()), None) or key_word(event)):
            found += self._store.headlined([word], time, window, _BY_WORD)
        # Or each day's report would lead on to the next, for as long as a saga runs.
        return [other for other in dict.fromkeys(found) if time - other.began <= window]

    def _likeliest_story(self, id: str, candidates: list[Neighbour]) -> str | None:
        if not candidates or not (own := self._sketch(id)):
            return None
        points: dict[str, list[float]] = {}
        for other in candidates:
            if theirs := self._sketch(other.id):
                points.setdefault(other.story, []).append(likeness(own, theirs))
        # A vague headline fits two events, and must not join them: the story's other reports have a say.
        totals = {story: max(own) + min(sum(own) / len(own), 0) for story, own in points.items()}
        best = max(totals, key=totals.__getitem__, default=None)
        return best if best and totals[best] >= ENOUGH else None

    def _read_sketch(self, id: str) -> Sketch | None:
        event = self._placing if self._placing and self._placing.id == id else self._store.get(id)
        return sketch(event) if event else None
