"""One rebuild, from the archive to the pointer. Nothing that serves changes until the pointer does."""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import filelock
from msgspec.structs import replace

from classifier.errors import SectorwireError
from classifier.learning.bases import anchor_set
from classifier.learning.candidates import CandidateBuilder
from classifier.learning.gate import Gate
from classifier.learning.material import Choice, Material
from classifier.learning.selection import Selection, Trial, select
from classifier.learning.verdict import SetAside
from stream.archive import Archive, catch_up, open_archive
from stream.archive.removal import expire_all
from stream.database import transaction
from stream.home.clock import HomeClock
from stream.models.store import ModelStore
from stream.rebuild import pruning
from stream.rebuild.batches import LabelBatch, batches
from stream.rebuild.collecting import Collector
from stream.rebuild.current import CurrentModels
from stream.rebuild.evidence import Evidence
from stream.rebuild.gathering import gather
from stream.rebuild.observer import Observer
from stream.rebuild.operator_table import count_unclear_rows, read_operator_table
from stream.rebuild.outcome import Outcome, record, record_failure, timed
from stream.rebuild.promotion import pointer_lock
from stream.rebuild.publishing import publish
from stream.rebuild.settling import settle
from stream.topics import open_topics

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_HALF_LIVES_KEPT = 4


def rebuild(settings: "Settings") -> Outcome:
    """Its outcome goes into the home's history, and so does a failure."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(settings.home / "rebuild.lock")
    try:
        alone = lock.acquire(blocking=False)
    except filelock.Timeout:
        log.info("waiting for another rebuild of this home")
        alone = lock.acquire()
    with alone:
        started = datetime.now(UTC)
        try:
            outcome = timed(_rebuild(settings), started)
        except (SectorwireError, OSError, sqlite3.Error) as error:
            record_failure(settings.home, started, str(error))
            raise
        record(settings.home, outcome)
    return outcome


def _rebuild(settings: "Settings") -> Outcome:
    with open_archive(settings.home) as archive, Evidence(settings.home) as evidence:
        with open_topics(settings) as topics:
            catch_up(archive, topics)
        models, clock = CurrentModels(ModelStore(settings.model_store_url)), HomeClock(settings.home)
        observer = Observer(models.base, settings)
        counts = Collector(evidence, archive, observer, models.base, clock.stamp()).collect()
        del observer  # It holds spaCy.
        try:
            outcome = _learn(settings, archive, evidence, models, counts)
        finally:
            # Only once the backlog has been read, but then even on failure, or the disk would fill.
            expire_all(archive, settings.archive_retention)
            longest = _HALF_LIVES_KEPT * settings.evidence_half_life.total_seconds()
            pruning.expire(evidence.db, clock.now(), longest)
        evidence.set_state("finished", time.time())
    return outcome


def _learn(
    settings: "Settings", archive: Archive, evidence: Evidence, models: CurrentModels, counts: dict[str, int]
) -> Outcome:
    table, found = read_operator_table(settings, models), batches(evidence.db)
    choices = models.pointer.pinned, settings.promote, settings.evidence_half_life
    inputs = models.base.version, evidence.state("changes"), (table, evidence.watched()), choices
    unchanged = Outcome(
        result="unchanged", reason="there is no new evidence", live=models.live_name, counts=counts
    )
    if evidence.state("recipe") == _digest(inputs, models.live_name, found):
        return unchanged

    material = gather(evidence, archive, models, found, table, settings.evidence_half_life)
    selection = _select(models, material, withdrawn=evidence.state("withdrawn"))
    counts |= _counts(material, found, selection)
    counts["operator_rows_not_applied"] = count_unclear_rows(settings, table, models.base.knowledge)
    if models.changed_by_operator():
        return replace(unchanged, reason="the live model was changed during the rebuild", counts=counts)
    sizes = {batch.batch: batch.articles for batch in found}
    set_aside = tuple(SetAside(batch, sizes[batch], reason) for batch, reason in selection.harmful.items())
    outcome = publish(settings, models, selection, set_aside, counts)

    with transaction(evidence.db) as db:
        is_done = settle(evidence, models, found, selection, outcome)
        evidence.set_state("recipe", _digest(inputs, outcome.live, batches(db)) if is_done else None)
    with pointer_lock(settings):
        models.store.prune(settings.models_kept)
    return outcome


def _select(models: CurrentModels, material: Material, withdrawn: bool) -> Selection:
    """Build a candidate and judge it. If it fails, try with less of the evidence."""
    base, references = models.base, models.references(withdrawn)
    builder = CandidateBuilder(base, material)
    gate = Gate(references, anchor_set(base), models.comparable_live, base, material.for_swing, material.new)

    def attempt(choice: Choice) -> Trial:
        model = builder.build(choice)
        return Trial(choice, model, gate.judge(model, material.labels(choice.batches)))

    # A feed keeps sending articles, so it is always on trial.
    return select(attempt, material.accepted, [material.new, list(material.feeds)])


def _counts(material: Material, found: Sequence[LabelBatch], selection: Selection) -> dict[str, int]:
    used = (selection.best or selection.whole).choice.batches
    labels, judged = material.labels(used), used.union(selection.harmful)
    waiting = (b for b in found if b.status == "new" and b.source != "feed" and b.batch not in judged)
    return {
        "labels": sum(not article.held_out for article in labels),
        "held_out": sum(article.held_out for article in labels),
        "labels_waiting": sum(batch.articles for batch in waiting),
        "recent_articles": len(material.recent),
        "operator_companies": len(material.table),
    }


def _digest(inputs: object, live: str, batches: Sequence[LabelBatch]) -> str:
    """Of all that a rebuild's outcome depends on."""
    set_aside = [batch.batch for batch in batches if batch.status == "set aside"]
    return hashlib.sha256(repr((inputs, live, set_aside)).encode()).hexdigest()
