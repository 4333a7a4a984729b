"""Gathering a bounded set of evidence and articles for one rebuild."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from classifier.knowledge import Knowledge
from classifier.learning.company_table.matching import CompanyRow
from classifier.learning.material import Material
from classifier.learning.observation import Observation, ObservedArticle
from classifier.spellings import SectorSpellings
from classifier.text.names import bare_key
from stream.archive import Archive
from stream.rebuild.articles import from_event, with_origin
from stream.rebuild.batches import LabelBatch, feed_of
from stream.rebuild.current import CurrentModels
from stream.rebuild.evidence import Evidence

log = logging.getLogger(__name__)

_RECENT_ARTICLES = 8_000
#: For the accepted labels and for the new ones, each.
_MOST_LABELS, _MOST_HELD_OUT = 12_000, 1_500
#: Articles times sectors, which bounds the memory of a large taxonomy.
_MOST_CELLS = 10_000_000


def gather(
    evidence: Evidence,
    archive: Archive,
    models: CurrentModels,
    batches: Sequence[LabelBatch],
    table: Sequence[CompanyRow],
    half_life: timedelta,
) -> Material:
    """The sectors of labels and feeds become the base's ids. What has others loses them, or is left out."""
    base, spellings = models.base, SectorSpellings(models.base.taxonomy)

    def respelled(seen: Observation) -> Observation | None:
        ids = [id for sector in seen.sectors if (id := spellings.find(sector))]
        return replace(seen, sectors=tuple(ids)) if len(ids) == len(seen.sectors) else None

    def of_stream(seen: Observation) -> Observation:
        return respelled(seen) or replace(seen, source="stream", batch="", sectors=())

    labels = [batch for batch in batches if batch.source != "feed"]
    accepted, new = [batch.batch for batch in labels if batch.status == "accepted"], _new_that_fit(labels)
    stored = _labelled(evidence, (accepted, new), min(_MOST_LABELS, _MOST_CELLS // len(base.taxonomy)))
    labelled = [
        with_origin(replace(article, seen=seen), archive.get(seen.id), base.language)
        for article in stored
        if (seen := respelled(article.seen))
    ]
    if others := len(stored) - len(labelled):
        log.warning("left out %d labelled articles with sectors that the model lacks", others)

    events = archive.articles(max(0, archive.sequence - _RECENT_ARTICLES))
    recent = [replace(a, seen=of_stream(a.seen)) for _, e in events if (a := from_event(e, base.language))]
    feeds = {b.batch: feed_of(b.batch) for b in batches if b.source == "feed" and b.status != "set aside"}
    return Material(
        half_life=max(half_life.total_seconds(), 1),
        accepted=accepted,
        new=new,
        observations=list(map(of_stream, evidence.observations())),
        recent=recent[::-1],
        labelled=labelled,
        sourced=evidence.origins(),
        feeds={batch: (feed, id) for batch, (feed, own) in feeds.items() if (id := spellings.find(own))},
        table=table,
        watched=evidence.watched(),
        ids=added_names(models.live.knowledge),
    )


def added_names(knowledge: Knowledge) -> dict[str, str]:
    """By the key of each spelling, the id of each company that is not the starter's."""
    added = (company for company in knowledge.companies if company.source != "starter")
    return {bare_key(text): company.id for company in added for text in (company.name, *company.aliases)}


def _new_that_fit(batches: Sequence[LabelBatch]) -> list[str]:
    """The smallest first, and always one. The others wait for the next rebuild."""
    room, names = _MOST_LABELS, list[str]()
    for batch in sorted((b for b in batches if b.status == "new"), key=lambda batch: batch.articles):
        room -= batch.articles
        if room >= 0 or not names:
            names.append(batch.batch)
    return names


def _labelled(evidence: Evidence, groups: Sequence[Sequence[str]], most: int) -> list[ObservedArticle]:
    """Of each group of batches, the `most` to train on and some to judge on. Oldest first."""
    stored = []
    for names in groups:
        stored += evidence.labelled(names, False, most) + evidence.labelled(names, True, _MOST_HELD_OUT)
    return [article for _, article in sorted(stored, key=lambda pair: pair[0])]
