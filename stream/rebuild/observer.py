"""Reading articles for evidence: all with the base model, and with spaCy while its time lasts."""

import logging
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from classifier.errors import SectorwireError
from classifier.fingerprint import fingerprint
from classifier.knowledge import Distribution
from classifier.learning.observation import ObservedArticle, Sighting
from classifier.learning.observing.sightings import lead_descriptors, sightings
from classifier.learning.observing.spacy_reader import SpacyReader
from classifier.model.file import Model
from classifier.reading import Reader, Reading
from stream.models.pipelines import fetch_pipeline
from stream.rebuild.articles import fingerprint_number

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_FAINTEST_SCORE = 0.02


class Observer:
    def __init__(self, base: Model, settings: "Settings") -> None:
        self._base = base
        self._pipeline = settings.rebuild_spacy
        off = self._pipeline.lower() == "none" or (self._pipeline.startswith("en_") and base.language != "en")
        self._seconds_left = 0.0 if off else settings.rebuild_spacy_budget.total_seconds()
        self.read_by_spacy = 0
        #: Whether spaCy was wanted, and could not be loaded.
        self.missed_spacy = False

    def has_spacy(self) -> bool:
        return self._seconds_left > 0 and self._spacy is not None

    def observe(self, articles: Sequence[ObservedArticle]) -> Iterator[tuple[ObservedArticle, Distribution]]:
        """The same articles with their fingerprints, companies and descriptors, and their level-I scores."""
        if not articles:
            return
        waiting, taxonomy = iter(articles), self._base.taxonomy
        for batch in self._base.batches((article.item for article in articles), self._reader):
            part = list(islice(waiting, len(batch.readings)))
            found = self._sightings(batch.readings)
            scores = self._base.decide(batch).scores.round(2) * taxonomy.is_level_one
            for article, reading, companies, row in zip(part, batch.readings, found, scores, strict=True):
                if article.is_foreign:  # The cues and the descriptors are English.
                    companies = [replace(s, descriptors=(), aliases=()) for s in companies if s.known]
                seen = replace(
                    article.seen,
                    fingerprint=fingerprint_number(fingerprint(reading.words)),
                    sightings=tuple(companies),
                    descriptors=() if article.is_foreign else lead_descriptors(reading),
                )
                sectors = {taxonomy.ids[c]: float(row[c]) for c in (row >= _FAINTEST_SCORE).nonzero()[0]}
                yield replace(article, seen=seen), sectors

    def _sightings(self, readings: Sequence[Reading]) -> list[list[Sighting]]:
        found = list(map(sightings, readings))
        if self._seconds_left > 0 and self._spacy:
            started = time.monotonic()
            found = self._spacy.revise(readings, found)
            self._seconds_left -= time.monotonic() - started
            self.read_by_spacy += len(readings)
        return found

    @cached_property
    def _reader(self) -> Reader:
        return self._base.reader()

    @cached_property
    def _spacy(self) -> SpacyReader | None:
        try:
            fetch_pipeline(self._pipeline)
            return SpacyReader(self._pipeline, self._base.knowledge)
        except SectorwireError as error:
            log.warning("learning without spaCy, which will read these articles later: %s", error)
            self.missed_spacy = True
            return None
