"""Reading articles for evidence: all with the quick reader, and with spaCy while its time lasts."""

import logging
import threading
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from classifier.companies.spacy_pipeline import load_pipeline
from classifier.errors import SectorwireError
from classifier.fingerprint import fingerprint
from classifier.learning.discovery import UNUSED_COMPONENTS, Discoverer
from classifier.learning.evidence import MOST_CHARACTERS, Article, Observation, lead_descriptors, sightings
from classifier.model.file import Model
from stream.demo import is_fiction
from stream.records.event import Event

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_SPACY_BATCH = 64
_FETCH_SECONDS = 120


class Observer:
    def __init__(self, base: Model, settings: "Settings") -> None:
        self._base, self._reader = base, base.reader()
        self._pipeline = settings.rebuild_spacy
        off = self._pipeline.lower() == "none" or (self._pipeline.startswith("en_") and base.language != "en")
        self._seconds_left = 0.0 if off else settings.rebuild_spacy_budget.total_seconds()
        self.read_by_spacy = 0

    def observe(self, articles: Sequence[Article]) -> list[Article]:
        """The same articles with their fingerprints, companies and descriptors."""
        observed = []
        for start in range(0, len(articles), _SPACY_BATCH):
            part = articles[start : start + _SPACY_BATCH]
            readings = [self._reader.read(article.title, article.text) for article in part]
            found = [sightings(reading) for reading in readings]
            if self._seconds_left > 0 and self._discoverer:
                started = time.monotonic()
                found = self._discoverer.enrich(
                    [(a.title, a.text, s) for a, s in zip(part, found, strict=True)]
                )
                self._seconds_left -= time.monotonic() - started
                self.read_by_spacy += len(part)
            for article, reading, companies in zip(part, readings, found, strict=True):
                seen = replace(
                    article.seen,
                    fingerprint=_number(fingerprint(reading.words)),
                    sightings=tuple(companies),
                    descriptors=lead_descriptors(reading),
                )
                observed.append(replace(article, seen=seen))
        return observed

    @cached_property
    def _discoverer(self) -> Discoverer | None:
        loaded: list[Discoverer | SectorwireError] = []

        def load() -> None:
            try:
                loaded.append(
                    Discoverer(load_pipeline(self._pipeline, UNUSED_COMPONENTS), self._base.knowledge)
                )
            except SectorwireError as error:
                loaded.append(error)

        # A firewall that drops packets would hold the download for ever.
        thread = threading.Thread(target=load, daemon=True)
        thread.start()
        thread.join(_FETCH_SECONDS)
        result = loaded[0] if loaded else f"{self._pipeline} took over {_FETCH_SECONDS} s to fetch and load"
        if isinstance(result, Discoverer):
            return result
        log.warning("learning without spaCy: %s", result)
        return None


def streamed(event: Event, language: str) -> Article | None:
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
        seen = replace(seen, source="feed", batch=f"feed {event.feed.id} {sector}", sectors=(sector,))
    return Article(seen, event.title, event.text[:MOST_CHARACTERS])


def evidence_time(*moments: datetime | None) -> float:
    """The earliest, since a date in the future would make all other evidence look old."""
    return min(time.time(), *((m if m.tzinfo else m.replace(tzinfo=UTC)).timestamp() for m in moments if m))


def _number(fingerprint: str) -> int:
    try:
        return int.from_bytes(bytes.fromhex(fingerprint)[:8], signed=True)
    except ValueError:
        return 0
