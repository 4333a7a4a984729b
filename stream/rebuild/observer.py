"""Reading articles for evidence: all with the quick reader, and with spaCy while its time lasts."""

import logging
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from classifier.companies.spacy_pipeline import load_pipeline
from classifier.errors import SectorwireError
from classifier.fingerprint import fingerprint
from classifier.knowledge import Distribution
from classifier.learning.discovery import UNUSED_COMPONENTS, Discoverer
from classifier.learning.evidence import MOST_CHARACTERS, Observation, Sighting, lead_descriptors, sightings
from classifier.learning.material import ObservedArticle
from classifier.learning.passages import open_passages
from classifier.model.file import Model
from classifier.reading import Reading
from classifier.stages.batch import Origin
from classifier.text.language import detect_language
from stream.models.pipelines import fetch_pipeline
from stream.rebuild.batches import feed_batch
from stream.records.event import Event
from stream.records.fiction import is_fiction

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_FAINTEST_SCORE = 0.02


class Observer:
    def __init__(self, base: Model, settings: "Settings") -> None:
        self._base, self._reader = base, base.reader()
        self._pipeline = settings.rebuild_spacy
        off = self._pipeline.lower() == "none" or (self._pipeline.startswith("en_") and base.language != "en")
        self._seconds_left = 0.0 if off else settings.rebuild_spacy_budget.total_seconds()
        self.read_by_spacy = 0
        #: Whether spaCy was wanted, and could not be loaded.
        self.missed_spacy = False

    def has_spacy(self) -> bool:
        return self._seconds_left > 0 and self._discoverer is not None

    def observe(self, articles: Sequence[ObservedArticle]) -> Iterator[tuple[ObservedArticle, Distribution]]:
        """The same articles with their fingerprints, companies and descriptors, and their level-I scores."""
        waiting, taxonomy = iter(articles), self._base.taxonomy
        for batch in self._base.batches((article.item for article in articles), self._reader):
            part = list(islice(waiting, len(batch.readings)))
            found = self._enriched(batch.readings, [sightings(reading) for reading in batch.readings])
            scores = self._base.decide(batch).scores.round(2) * taxonomy.is_level_one
            for article, reading, companies, row in zip(part, batch.readings, found, scores, strict=True):
                if article.is_foreign:  # The cues and the descriptors are English.
                    companies = [replace(s, descriptors=(), aliases=()) for s in companies if s.known]
                seen = replace(
                    article.seen,
                    fingerprint=_number(fingerprint(reading.words)),
                    sightings=tuple(companies),
                    descriptors=() if article.is_foreign else lead_descriptors(reading),
                )
                sectors = {taxonomy.ids[c]: float(row[c]) for c in (row >= _FAINTEST_SCORE).nonzero()[0]}
                yield replace(article, seen=seen), sectors

    def _enriched(self, readings: Sequence[Reading], found: list[list[Sighting]]) -> list[list[Sighting]]:
        if self._seconds_left <= 0 or not self._discoverer:
            return found
        started = time.monotonic()
        passages = {row: open_passages(*pair) for row, pair in enumerate(zip(readings, found, strict=True))}
        rows = [row for row, text in passages.items() if text]
        for row, more in zip(
            rows, self._discoverer.enrich([("", passages[r], found[r]) for r in rows]), strict=True
        ):
            found[row] = more
        self._seconds_left -= time.monotonic() - started
        self.read_by_spacy += len(readings)
        return found

    @cached_property
    def _discoverer(self) -> Discoverer | None:
        try:
            fetch_pipeline(self._pipeline)
            return Discoverer(load_pipeline(self._pipeline, UNUSED_COMPONENTS), self._base.knowledge)
        except SectorwireError as error:
            log.warning("learning without spaCy, which will read these articles later: %s", error)
            self.missed_spacy = True
            return None


def streamed(event: Event, language: str) -> ObservedArticle | None:
    """The event as an article to learn from, if it is one. Its predicted sectors are left behind."""
    if event.language != language or not (event.title or event.text) or is_fiction(event.url):
        return None
    seen = Observation(
        id=event.id,
        fingerprint=_number(event.fingerprint),
        time=evidence_time(event.published, event.first_seen),
        publisher=event.publisher or "",
    )
    if event.feed and (sector := event.feed.sector):
        seen = replace(seen, source="feed", batch=feed_batch(event.feed.id, sector), sectors=(sector,))
    return ObservedArticle(seen, event.title, event.text[:MOST_CHARACTERS], origin=_origin(event))


def placed(labelled: ObservedArticle, event: Event | None, language: str) -> ObservedArticle:
    """With its origin and language, which a label does not state. `event` is its event, if it has one."""
    found = event.language if event else detect_language(f"{labelled.title}\n{labelled.text}")
    origin = _origin(event) if event else Origin()
    return replace(labelled, origin=origin, is_foreign=found not in (None, language))


def _origin(event: Event) -> Origin:
    return Origin(event.feed.id if event.feed else "", event.url or "", event.categories)


def evidence_time(*moments: datetime | None) -> float:
    """The earliest, since a date in the future would make all other evidence look old."""
    return min(time.time(), *((m if m.tzinfo else m.replace(tzinfo=UTC)).timestamp() for m in moments if m))


def _number(fingerprint: str) -> int:
    try:
        return int.from_bytes(bytes.fromhex(fingerprint)[:8], signed=True)
    except ValueError:
        return 0
