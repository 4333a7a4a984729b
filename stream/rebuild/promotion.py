"""Putting a model live. Whichever it is, it is first given the companies that watches have added."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import filelock
from msgspec.structs import replace

from classifier.errors import InputError
from classifier.learning.bases import has_own_labels
from classifier.learning.company_table.applying import (
    apply_rows,
    apply_watched,
    missing_rows,
    without_watched,
)
from classifier.learning.company_table.matching import CompanyRow, match_rows
from classifier.learning.company_table.reading import read_companies
from classifier.learning.material import ordinary_words
from stream.models.store import STARTER, Entry, ModelStore, Pointer, model_file
from stream.rebuild.evidence import Evidence

if TYPE_CHECKING:
    from stream.settings import Settings

LATEST, PREVIOUS = "latest", "previous"


def put_live(settings: "Settings", choice: str, pin: bool | None = None) -> Pointer:
    """`choice` is a version, `previous`, `latest` or a file. By default the first two are pinned."""
    store = ModelStore(settings.model_store_url)
    with pointer_lock(settings):
        if choice.lower() == LATEST:
            version, pinned = _latest(settings, store), False
        elif choice.lower() == PREVIOUS:
            version, pinned = _previous(store), True
        elif (content := model_file(choice)) is not None:
            entry = store.bring(content, choice)
            version, pinned = entry.version, entry.origin != "file"
        else:
            version, pinned = store.resolve(choice), True
        store.load(version)  # Workers would refuse a damaged one.
        return point_at(settings, version, pinned if pin is None else pin)


def set_watched_companies(settings: "Settings", watch: str, rows: Sequence[CompanyRow]) -> None:
    """Workers recognise these firms from their next batch, and forget those that no watch has any more."""
    store = ModelStore(settings.model_store_url)
    with pointer_lock(settings), Evidence(settings.home) as evidence:
        before = evidence.watched()
        evidence.set_watched(watch, [row.company for row in rows])
        if rows or evidence.watched() != before:
            pointer = store.pointer()
            version = _with_watched(settings, store, store.load_live(pointer)[0])
            if version != pointer.version:
                store.point_at(version, pinned=pointer.pinned)
                store.prune(settings.models_kept)


def pointer_lock(settings: "Settings") -> filelock.BaseFileLock:
    """Held from choosing a model to pointing at it, and while pruning, which might remove that model."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return filelock.FileLock(settings.home / "pointer.lock")


def point_at(settings: "Settings", version: str, pinned: bool) -> Pointer:
    """Call it with the `pointer_lock`."""
    store = ModelStore(settings.model_store_url)
    return store.point_at(_with_watched(settings, store, version), pinned=pinned)


def _with_watched(settings: "Settings", store: ModelStore, version: str) -> str:
    """This version if it has just those, or else a new one with the same record."""
    with Evidence(settings.home) as evidence:
        watched = evidence.watched()
    model = store.load(version)
    knowledge = without_watched(model.knowledge)
    if knowledge is model.knowledge and not missing_rows(knowledge, watched):
        return version
    # The operator's table gives a new firm its id, even before a rebuild has read the row.
    rows = read_companies(settings.companies_file, model.taxonomy) if settings.companies_file else []
    matches = zip(rows, match_rows(rows, knowledge), strict=True)
    new = [row for row, match in matches if match.outcome == "new"]
    ordinary = ordinary_words()
    knowledge, _ = apply_rows(knowledge, new, ordinary, has_own_labels(model))
    knowledge = apply_watched(knowledge, watched, ordinary)
    if knowledge.by_id == model.knowledge.by_id:
        return version
    model = replace(model, knowledge=knowledge)
    content = model.to_bytes()
    entry = store.entry(version) or Entry(
        version=version, created=datetime.now(UTC), origin="rebuild", base=version, parent=""
    )
    if model.version != entry.extends:
        store.add(content, replace(entry, version=model.version, extends=entry.extends or version))
    return model.version


def _latest(settings: "Settings", store: ModelStore) -> str:
    """The last candidate that passed the gate, of those with the live model's base."""
    entries = [e for e in store.entries() if (not e.verdict or e.verdict.passed) and e.extends != e.base]
    try:
        base = store.pointer().base
    except InputError:
        base = entries[0].base if entries else STARTER
    versions = [*(entry.version for entry in entries if entry.base == base), base]
    # It need not be the newest in the store: without a bad batch, a rebuild may arrive at an older model.
    with Evidence(settings.home) as evidence:
        latest: str = evidence.state("latest", "")
    return latest if latest in versions else versions[0]


def _previous(store: ModelStore) -> str:
    """The model that was live when the live one was made or brought; its base, if that one is gone."""
    pointer = store.pointer()
    entry = store.entry(pointer.version)
    if entry and entry.parent and (entry.parent == STARTER or store.entry(entry.parent)):
        return entry.parent
    if not entry or pointer.base in (entry.version, entry.extends):
        raise InputError("the store has no model from before the live one; `sectorwire model list` shows all")
    return pointer.base
