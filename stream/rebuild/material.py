"""Gathering a bounded set of evidence and articles for one rebuild."""

import logging
from collections.abc import Sequence

from msgspec.structs import replace

from classifier.learning.evidence import Observation
from classifier.learning.matching import Listing
from classifier.learning.material import Material, ObservedArticle
from classifier.model.file import Model
from classifier.spellings import SectorSpellings
from classifier.text.names import bare_key
from stream.archive import Archive
from stream.rebuild.batches import LabelBatch, feed_of
from stream.rebuild.evidence import Evidence
from stream.rebuild.observer import placed, streamed

log = logging.getLogger(__name__)

RECENT_ARTICLES = 8_000
#: For the accepted labels and for the new ones, each.
MOST_LABELS, MOST_HELD_OUT = 12_000, 1_500
#: Articles times sectors, which bounds the memory of a large taxonomy.
_MOST_CELLS = 10_000_000


def admit(held: Sequence[LabelBatch]) -> list[LabelBatch]:
    """The batches of this rebuild: the smallest new ones that fit, and all the others."""
    room, late = MOST_LABELS, set()
    for batch in sorted(held, key=lambda batch: batch.articles):
        if batch.status == "new" and batch.source != "feed":
            if batch.articles > room and room < MOST_LABELS:
                late.add(batch.batch)
            room -= batch.articles
    return [batch for batch in held if batch.batch not in late]


def gather(
    evidence: Evidence,
    archive: Archive,
    base: Model,
    live: Model,
    batches: Sequence[LabelBatch],
    listings: Sequence[Listing],
    half_life: float,
) -> Material:
    spellings = SectorSpellings(base.taxonomy)

    def in_taxonomy(seen: Observation) -> Observation | None:
        ids = [id for sector in seen.sectors if (id := spellings.find(sector))]
        return replace(seen, sectors=tuple(ids)) if len(ids) == len(seen.sectors) else None

    def of_stream(seen: Observation) -> Observation:
        return in_taxonomy(seen) or replace(seen, source="stream", batch="", sectors=())

    most = min(MOST_LABELS, _MOST_CELLS // len(base.taxonomy))
    stored: list[tuple[int, ObservedArticle]] = []
    for status in ("accepted", "new"):
        names = [batch.batch for batch in batches if batch.status == status]
        stored += evidence.labelled(names, False, most) + evidence.labelled(names, True, MOST_HELD_OUT)
    stored.sort(key=lambda pair: pair[0])
    labelled = [
        placed(replace(article, seen=seen), archive.get(seen.id), base.language)
        for _, article in stored
        if (seen := in_taxonomy(article.seen))
    ]
    if others := len(stored) - len(labelled):
        log.warning("left out %d labelled articles with sectors that the model lacks", others)

    events = archive.articles(max(0, archive.sequence - RECENT_ARTICLES))
    recent = [replace(a, seen=of_stream(a.seen)) for _, e in events if (a := streamed(e, base.language))]
    feeds = {batch.batch: feed_of(batch.batch) for batch in batches if batch.source == "feed"}
    own = [company for company in live.knowledge.companies if company.source != "starter"]
    return Material(
        half_life=half_life,
        observations=list(map(of_stream, evidence.observations())),
        recent=recent[::-1],
        labelled=labelled,
        sourced=evidence.origins(),
        feeds={
            batch: (feed, id) for batch, (feed, sector) in feeds.items() if (id := spellings.find(sector))
        },
        listings=listings,
        watched=evidence.watched(),
        ids={bare_key(text): company.id for company in own for text in (company.name, *company.aliases)},
    )
