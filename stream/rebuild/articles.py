"""The archive's events and labels, as articles to learn from."""

import time
from datetime import UTC, datetime

from msgspec.structs import replace

from classifier.learning.observation import MOST_CHARACTERS, Observation, ObservedArticle
from classifier.stages.batch import Origin
from classifier.text.language import detect_language
from stream.rebuild.batches import feed_batch
from stream.records.event import Event
from stream.records.fiction import is_fiction


def from_event(event: Event, language: str) -> ObservedArticle | None:
    """The event as an article to learn from, if it is one. Its predicted sectors are left behind."""
    if event.language != language or not (event.title or event.text) or is_fiction(event.url):
        return None
    seen = Observation(
        id=event.id,
        fingerprint=fingerprint_number(event.fingerprint),
        time=evidence_time(event.published, event.first_seen),
        publisher=event.publisher or "",
    )
    if event.feed and (sector := event.feed.sector):
        seen = replace(seen, source="feed", batch=feed_batch(event.feed.id, sector), sectors=(sector,))
    return ObservedArticle(seen, event.title, event.text[:MOST_CHARACTERS], origin=_origin(event))


def with_origin(labelled: ObservedArticle, event: Event | None, language: str) -> ObservedArticle:
    """With its origin and language, which a label does not state. `event` is its event, if it has one."""
    found = event.language if event else detect_language(f"{labelled.title}\n{labelled.text}")
    origin = _origin(event) if event else Origin()
    return replace(labelled, origin=origin, is_foreign=found not in (None, language))


def _origin(event: Event) -> Origin:
    return Origin(event.feed.id if event.feed else "", event.url or "", event.categories)


def evidence_time(*moments: datetime | None) -> float:
    """The earliest, since a date in the future would make all other evidence look old."""
    return min(time.time(), *((m if m.tzinfo else m.replace(tzinfo=UTC)).timestamp() for m in moments if m))


def fingerprint_number(fingerprint: str) -> int:
    try:
        return int.from_bytes(bytes.fromhex(fingerprint)[:8], signed=True)
    except ValueError:
        return 0
