"""Gathering a bounded set of evidence and articles for one rebuild."""

import logging
from collections.abc import Sequence

from msgspec.structs import replace

from classifier.learning.candidates import Material
from classifier.learning.evidence import Article, Observation
from classifier.learning.listings import Listing
from classifier.learning.spelling import SectorSpellings
from classifier.model import Model
from stream.archive import Archive
from stream.rebuild.batches import Batch
from stream.rebuild.evidence import Evidence
from stream.rebuild.observer import streamed

log = logging.getLogger(__name__)

RECENT_ARTICLES = 8_000
#: For the accepted labels and for the new ones, each.
MOST_LABELS, MOST_HELD_OUT = 12_000, 1_500
#: Articles times sectors, which bounds the memory of a large taxonomy.
_MOST_CELLS = 10_000_000


def gather(
    evidence: Evidence,
    archive: Archive,
    base: Model,
    batches: Sequence[Batch],
    listings: Sequence[Listing],
    half_life: float,
) -> Material:
    spellings = SectorSpellings(base.taxonomy)

    def in_taxonomy(seen: Observation) -> Observation | None:
        ids = [id for sector in seen.sectors if (id := spellings.find(sector))]
        return replace(seen, sectors=tuple(ids)) if len(ids) == len(seen.sectors) else None

    def of_stream(seen: Observation) -> Observation:
        return (seen.sectors and in_taxonomy(seen)) or replace(seen, source="stream", batch="", sectors=())

    most = min(MOST_LABELS, _MOST_CELLS // len(base.taxonomy))
    stored: list[tuple[int, Article]] = []
    for status in ("accepted", "new"):
        names = [batch.batch for batch in batches if batch.status == status]
        stored += evidence.labelled(names, False, most) + evidence.labelled(names, True, MOST_HELD_OUT)
    stored.sort(key=lambda pair: pair[0])
    labelled = [replace(article, seen=seen) for _, article in stored if (seen := in_taxonomy(article.seen))]
    if foreign := len(stored) - len(labelled):
        log.warning("left out %d labelled articles with sectors that the model lacks", foreign)

    events = archive.articles(max(0, archive.sequence - RECENT_ARTICLES))
    recent = [replace(a, seen=of_stream(a.seen)) for _, e in events if (a := streamed(e, base.language))]
    return Material(
        list(map(of_stream, evidence.observations())), recent[::-1], labelled, listings, half_life
    )
