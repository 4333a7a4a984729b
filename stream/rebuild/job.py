"""One rebuild, from the archive to the pointer. Nothing that serves changes until the pointer does."""

import contextlib
import hashlib
import logging
import sqlite3
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import filelock
from msgspec.structs import replace

from classifier.errors import InputError, SectorwireError
from classifier.learning.bases import anchor_set
from classifier.learning.candidates import Builder, changes
from classifier.learning.gate import Gate
from classifier.learning.listings import read_companies
from classifier.learning.matching import Listing, match_listings
from classifier.learning.material import Choice, Material
from classifier.learning.selection import Selection, select
from classifier.learning.verdict import SetAside, Verdict
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.text.names import bare_key
from stream.archive import Archive, catch_up, open_archive
from stream.archive.removal import expire_all
from stream.database import transaction
from stream.home.clock import HomeClock
from stream.home.memory import read_memory
from stream.models.store import Entry, ModelStore, Pointer
from stream.rebuild import promotion
from stream.rebuild.batches import LabelBatch, batches, mark
from stream.rebuild.collecting import Collector
from stream.rebuild.evidence import Evidence
from stream.rebuild.material import admit, gather
from stream.rebuild.observer import Observer
from stream.rebuild.outcome import Outcome, Result, record, record_failure
from stream.topics import open_topics

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_RECENT_FOR_SWING = 500
_HALF_LIVES_KEPT = 4
_ROWS_REPORTED = 20


def rebuild(settings: "Settings") -> Outcome:
    """Its outcome goes into the home's history, and so does a failure."""
    with _alone(settings):
        started, clock = datetime.now(UTC), time.monotonic()
        try:
            outcome = _rebuild(settings, started)
        except (SectorwireError, OSError, sqlite3.Error) as error:
            record_failure(settings.home, started, str(error))
            raise
        outcome = replace(outcome, seconds=round(time.monotonic() - clock, 1))
        record(settings.home, outcome)
    return outcome


def _rebuild(settings: "Settings", started: datetime) -> Outcome:
    with open_archive(settings.home) as archive, Evidence(settings.home) as evidence:
        with open_topics(settings) as topics:
            catch_up(archive, topics)
        store, clock = ModelStore(settings.model_store_url), HomeClock(settings.home)
        job = _Rebuild(settings, archive, evidence, store, store.pointer(), started)
        job.take_in(clock.stamp())
        try:
            outcome = job.learn()
        finally:
            # Only once the backlog has been read, but then even on failure, or the disk would fill.
            expire_all(archive, settings.archive_retention)
            evidence.expire(clock.now(), _HALF_LIVES_KEPT * settings.evidence_half_life.total_seconds())
        evidence.set_state("finished", time.time())
    return outcome


@contextlib.contextmanager
def _alone(settings: "Settings") -> Iterator[None]:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(settings.home / "rebuild.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        log.info("waiting for another rebuild of this home")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@dataclass
class _Rebuild:
    settings: "Settings"
    archive: Archive
    evidence: Evidence
    store: ModelStore
    pointer: Pointer
    started: datetime

    def take_in(self, arrived: float) -> None:
        self.base = self.store.load(self.pointer.base)
        observer = Observer(self.base, self.settings)
        self.counts = Collector(self.evidence, self.archive, observer, self.base, arrived).collect()
        self.counts["read_by_spacy"] = observer.read_by_spacy

    def learn(self) -> Outcome:
        settings, evidence = self.settings, self.evidence
        is_base = self.pointer.version == self.pointer.base
        self.live_name, self.live = (
            (self.pointer.base, self.base) if is_base else self.store.load_live(self.pointer)
        )
        self.listings = self._read_table()
        self._watched = evidence.watched()
        if evidence.state("recipe") == self._recipe(self.live_name):
            return self._outcome("unchanged", "there is no new evidence")

        held = admit(batches(evidence.db))
        half_life = max(settings.evidence_half_life.total_seconds(), 1)
        material = gather(evidence, self.archive, self.base, self.live, held, self.listings, half_life)
        selection = self._select(material, held)
        sizes = {batch.batch: batch.articles for batch in held}
        aside = tuple(SetAside(batch, sizes[batch], reason) for batch, reason in selection.harmful.items())
        used = selection.choice.batches if selection.choice else frozenset(sizes)
        labels = material.labels(used)
        self.counts |= {
            "labels": sum(not article.held_out for article in labels),
            "held_out": sum(article.held_out for article in labels),
            "recent_articles": len(material.recent),
            "operator_companies": len(self.listings),
            "operator_rows_not_applied": self._report_rows(),
        }
        if self._was_overruled():
            return self._outcome("unchanged", "the live model was changed during the rebuild")
        outcome = self._publish(selection, aside)
        self._settle(selection, held, outcome)
        self.store.prune(settings.models_kept)
        return outcome

    def _read_table(self) -> list[Listing]:
        if path := self.settings.companies_file:
            return read_companies(path, self.base.taxonomy)
        # Homes of the first release did not keep the setting.
        entry, kept = self.store.entry(self.live_name), read_memory(self.settings.home).settings
        if entry and entry.counts.get("operator_companies") and "companies_file" not in kept:
            raise InputError(
                "the live model holds your table of companies, and this home does not know where that is. "
                "Give companies_file once, or drop the table with `sectorwire home unset companies_file`"
            )
        return []

    def _report_rows(self) -> int:
        """Warn of the rows of the operator's table that mean no company or several, and count them."""
        unclear = [match for match in match_listings(self.listings, self.base.knowledge) if not match.id]
        for match in unclear[:_ROWS_REPORTED]:
            path = self.settings.companies_file
            log.warning("%s, line %d: %s is %s", path, match.line, match.typed, match.describe())
        return len(unclear)

    def _recipe(self, live: str) -> str:
        """A digest of all that a rebuild's outcome depends on."""
        aside = [batch.batch for batch in batches(self.evidence.db) if batch.status == "set aside"]
        choices = self.pointer.pinned, self.settings.promote, self.settings.evidence_half_life
        companies = self.listings, self._watched
        parts = self.base.version, live, self.evidence.state("changes"), aside, companies, choices
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _select(self, material: Material, held: Sequence[LabelBatch]) -> Selection[Model]:
        # Without their origins, since a feed's history is meant to change many of its articles.
        recent = [Item(a.title, a.text) for a in material.unlabelled[1] if not a.seen.batch]
        # A feed keeps sending articles, so it is always on trial.
        feeds = [b.batch for b in held if b.source == "feed" and b.status != "set aside"]
        labels = [batch for batch in held if batch.source != "feed"]
        new = [b.batch for b in sorted(labels, key=lambda batch: batch.articles) if b.status == "new"]
        builder = Builder(self.base, material)
        live = self.live if self._is_comparable(self.live) else self.base
        gate = Gate(
            self._references(), anchor_set(self.base), live, self.base, recent[:_RECENT_FOR_SWING], new
        )

        def trial(choice: Choice) -> tuple[Model, Verdict]:
            model = builder.build(choice)
            return model, gate.judge(model, material.labels(choice.batches))

        return select(trial, [b.batch for b in labels if b.status == "accepted"], [new, feeds])

    def _references(self) -> dict[str, Model]:
        """The live model, then the best before it. Putting a refused model live starts that record anew."""
        if self.evidence.state("withdrawn"):  # They learned from labels that the operator has set aside.
            return {self.pointer.base: self.base}
        models = {self.live_name: self.live}
        loaded = models | {self.pointer.base: self.base}
        with contextlib.suppress(InputError):
            entry = self.store.entry(self.live_name)
            for name in entry.verdict.champions if entry and entry.verdict and entry.verdict.passed else ():
                with contextlib.suppress(InputError):
                    models[name] = loaded.get(name) or self.store.load(name)
        comparable = {name: model for name, model in models.items() if self._is_comparable(model)}
        return comparable or {self.pointer.base: self.base}

    def _is_comparable(self, model: Model) -> bool:
        """A new release's starter may have other sectors than the models built on the old one."""
        return model.taxonomy.ids == self.base.taxonomy.ids

    def _publish(self, selection: Selection[Model], aside: tuple[SetAside, ...]) -> Outcome:
        whole, verdict = selection.whole
        refusal = None
        if not verdict.passed and whole.version != self.live.version:
            refusal = self._outcome("refused", verdict.reason, self._add(whole, verdict, aside))
        if not selection.best or selection.best[0].version == self.live.version:
            same = self._outcome("unchanged", "the new evidence changes nothing in the model")
            return refusal or same
        entry = self._add(*selection.best, aside)
        if self.pointer.pinned or self.settings.promote == "manual":
            why = "the live model is pinned" if self.pointer.pinned else "promotion is manual"
            return self._outcome("waiting", f"it passed the gate, but {why}", entry)
        with promotion.pointer_lock(self.settings):
            if self._was_overruled():  # Storing a model can take a while.
                return self._outcome("waiting", "it passed the gate, but the live model was changed", entry)
            self.live_name = promotion.point_at(self.settings, entry.version, pinned=False).version
        return self._outcome("promoted", selection.best[1].reason, entry)

    def _was_overruled(self) -> bool:
        """Whether the operator has chosen a model since the rebuild began."""
        then, now = (
            (promotion.without_watched(self.store, pointer.version), pointer.pinned)
            for pointer in (self.pointer, self.store.pointer())
        )
        return then != now

    def _add(self, model: Model, verdict: Verdict, aside: tuple[SetAside, ...]) -> Entry:
        entry = Entry(
            version=model.version,
            created=datetime.now(UTC),
            origin="rebuild",
            base=self.pointer.base,
            parent=self.live_name,
            verdict=verdict,
            changes=changes(self.live, model),
            counts=self.counts,
            set_aside=aside,
        )
        # With all evidence withdrawn the candidate is the base, whose own record must stand.
        if model.version == self.base.version:
            return replace(entry, version=self.pointer.base)
        self.store.add(model.to_bytes(), entry)
        return entry

    def _settle(self, selection: Selection[Model], held: Sequence[LabelBatch], outcome: Outcome) -> None:
        evidence = self.evidence
        accepted = selection.choice.batches if selection.choice else frozenset()
        with transaction(evidence.db) as db:
            unchanged = _statuses(batches(db))
            for batch in (batch for batch in held if (batch.batch, batch.status) in unchanged):
                if batch.batch in selection.harmful:
                    mark(db, batch.batch, "set aside", selection.harmful[batch.batch])
                elif batch.batch in accepted:
                    mark(db, batch.batch, "accepted")
            evidence.drop_superseded()
            if selection.best and outcome.result != "waiting" and _statuses(held) <= unchanged:
                evidence.set_state("withdrawn", 0)
            companies = (selection.best or selection.whole)[0].knowledge.companies
            own = (company for company in companies if company.source != "starter")
            evidence.confirm(bare_key(text) for company in own for text in (company.name, *company.aliases))
            untried = selection.best and any(batch.status == "new" for batch in batches(db))
            evidence.set_state("recipe", "" if untried else self._recipe(outcome.live))

    def _outcome(self, result: Result, reason: str, entry: Entry | None = None) -> Outcome:
        outcome = Outcome(
            result=result, reason=reason, live=self.live_name, started=self.started, counts=self.counts
        )
        if entry is None:
            return outcome
        return replace(
            outcome,
            version=entry.version,
            verdict=entry.verdict,
            changes=entry.changes,
            set_aside=entry.set_aside,
        )


def _statuses(held: Sequence[LabelBatch]) -> set[tuple[str, str]]:
    return {(batch.batch, batch.status) for batch in held}
