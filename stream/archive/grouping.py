"""Putting each new article into a story."""

from collections import OrderedDict
from collections.abc import Callable
from time import monotonic

from classifier.fingerprint import REPRINT_DISTANCE
from stream.archive.interface import Archive
from stream.archive.keys import DAY, PER_SECOND
from stream.archive.likeness import ENOUGH, contradict, likeness
from stream.archive.sketch import Sketch, key_word
from stream.records.event import Event
from stream.records.story import Relation

REPRINT_DAYS, EVENT_DAYS = 3, 2
#: On each side of the article's time: articles with one of its companies, and those with its key word.
_BY_COMPANY, _BY_WORD = 30, 4
_MOST_COMPANIES = 4
#: Each takes about 3 kB.
_SKETCHES_KEPT = 10_000
#: A batch ends at either, so that a correction never waits long for the write lock.
_GROUPED_AT_ONCE, _BATCH_SECONDS = 500, 0.5


class Grouper:
    """Articles are grouped in order of arrival, and never moved."""

    def __init__(self, archive: Archive, clock: Callable[[], float] = monotonic) -> None:
        self._archive = archive
        self._clock = clock
        #: By id, the least recently used first.
        self._sketches: OrderedDict[str, Sketch] = OrderedDict()

    def group_next(self) -> int:
        """Give a story to the next articles that have none, and say to how many."""
        if not self._archive.ungrouped(1):
            return 0
        with self._archive.writing() as writer:
            grouped, deadline = 0, self._clock() + _BATCH_SECONDS
            for found in self._archive.ungrouped(_GROUPED_AT_ONCE):
                story, relation = self._place(found.event, found.key // PER_SECOND)
                writer.put_story(found.event.id, story, relation, announced=False)
                grouped += 1
                if self._clock() > deadline:
                    break
        return grouped

    def _place(self, event: Event, time: int) -> tuple[str, Relation]:
        """Its story, and how it belongs there. `time` is the article's, in Unix seconds."""
        own = self._keep_sketch(event)
        for id, story in self._archive.reprints(event, REPRINT_DAYS * DAY, REPRINT_DISTANCE).items():
            if (theirs := self._sketch(id)) and not contradict(own, theirs):
                return story, "reprint"
        for story in self._likely_stories(own, self._candidates(event, own, time)):
            # Or each day's report would lead on to the next, for as long as a saga runs.
            if time - self._archive.story_start(story) <= EVENT_DAYS * DAY:
                return story, "same_event"
        return event.id, "first"

    def _candidates(self, event: Event, own: Sketch, time: int) -> dict[str, str]:
        window, subjects = EVENT_DAYS * DAY, dict(own.subjects)
        found = self._archive.naming(list(subjects)[:_MOST_COMPANIES], time, window, _BY_COMPANY)
        # A company that is not known has an id for each way of writing it.
        is_known = any(company.known for company in event.companies if company.id in subjects)
        if not is_known and (word := own.subjects[0][1] if subjects else key_word(event)):
            found |= self._archive.headlined(word, time, window, _BY_WORD)
        return found

    def _likely_stories(self, own: Sketch, candidates: dict[str, str]) -> list[str]:
        """The likeliest first."""
        points: dict[str, list[float]] = {}
        for id, story in candidates.items():
            if theirs := self._sketch(id):
                points.setdefault(story, []).append(likeness(own, theirs))
        totals: dict[str, float] = {}
        for story, each in points.items():
            # A vague headline fits two events, and must not join them: the story's other reports have a say.
            if (best := max(each)) >= ENOUGH and (total := best + min(sum(each) / len(each), 0.0)) >= ENOUGH:
                totals[story] = total
        return sorted(totals, key=totals.__getitem__, reverse=True)

    def _sketch(self, id: str) -> Sketch | None:
        if sketch := self._sketches.get(id):
            self._sketches.move_to_end(id)
            return sketch
        return self._keep_sketch(event) if (event := self._archive.get(id)) else None

    def _keep_sketch(self, event: Event) -> Sketch:
        if len(self._sketches) >= _SKETCHES_KEPT:
            self._sketches.popitem(last=False)
        sketch = self._sketches[event.id] = Sketch(event)
        return sketch


def group_all(archive: Archive) -> None:
    grouper = Grouper(archive)
    while grouper.group_next():
        pass
