"""Putting a model live. Whichever it is, it is first given the companies that watches have added."""

import contextlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import filelock
from msgspec.structs import replace

from classifier.errors import InputError
from classifier.learning.listings import overrule, read_companies
from classifier.learning.matching import Listing, match_listings
from classifier.learning.material import lacking, ordinary_words
from stream.models.store import STARTER, Entry, ModelStore, Pointer, model_file
from stream.rebuild.evidence import Evidence

if TYPE_CHECKING:
    from stream.settings import Settings

LATEST = "latest"


def put_live(settings: "Settings", choice: str, pin: bool | None = None) -> Pointer:
    """`choice` is a version, a file or `latest`. Unless `pin` says otherwise, only a version is pinned."""
    store = ModelStore(settings.model_store_url)
    if choice.lower() == LATEST:
        version, pinned = _latest(store), False
    elif (content := model_file(choice)) is not None:
        entry = store.bring(content, choice)
        version, pinned = entry.version, entry.origin != "file"
    else:
        version, pinned = store.resolve(choice), True
    store.load(version)  # Workers would refuse a damaged one.
    with pointer_lock(settings):
        return point_at(settings, version, pinned if pin is None else pin)


def roll_back(settings: "Settings") -> Pointer:
    """Pin the model that was live when the live one was made."""
    store = ModelStore(settings.model_store_url)
    pointer = store.pointer()
    entry = store.entry(pointer.version)
    if not entry or not entry.parent:
        raise InputError("no rebuild made the live model, so there is none before it")
    return put_live(settings, entry.parent if store.entry(entry.parent) else pointer.base, pin=True)


def set_watched_companies(settings: "Settings", watch: str, listings: Sequence[Listing]) -> None:
    """Workers recognise these firms from their next batch. One that is left out goes at the next rebuild."""
    store = ModelStore(settings.model_store_url)
    with pointer_lock(settings), Evidence(settings.home) as evidence:
        evidence.set_watched(watch, [listing.company for listing in listings])
        if listings:
            pointer = store.pointer()
            version = _with_watched(settings, store, store.load_live(pointer)[0])
            if version != pointer.version:
                store.point_at(version, pinned=pointer.pinned)


def pointer_lock(settings: "Settings") -> filelock.BaseFileLock:
    """Held from reading the pointer to writing it."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return filelock.FileLock(settings.home / "pointer.lock")


def point_at(settings: "Settings", version: str, pinned: bool) -> Pointer:
    """Call it with the `pointer_lock`."""
    store = ModelStore(settings.model_store_url)
    return store.point_at(_with_watched(settings, store, version), pinned=pinned)


def without_watched(store: ModelStore, version: str) -> str:
    """The model that this one is, but for companies of watches."""
    with contextlib.suppress(InputError):
        if (entry := store.entry(version)) and entry.extends:
            return entry.extends
    return version


def _with_watched(settings: "Settings", store: ModelStore, version: str) -> str:
    """This version if it has them all, or else a new one with the same record."""
    with Evidence(settings.home) as evidence:
        watched = evidence.watched()
    if not watched or not lacking((model := store.load(version)).knowledge, watched):
        return version
    # The operator's table gives a new firm its id, even before a rebuild has read the row.
    rows = read_companies(settings.companies_file, model.taxonomy) if settings.companies_file else []
    matches = zip(rows, match_listings(rows, model.knowledge), strict=True)
    new = [row for row, match in matches if match.outcome == "new"]
    taxonomy, shared, ordinary = model.taxonomy, model.combination.is_learned(), ordinary_words()
    knowledge = overrule(model.knowledge, new, taxonomy, shared, ordinary)[0]
    knowledge = overrule(knowledge, lacking(knowledge, watched), taxonomy, shared, ordinary)[0]
    model = replace(model, knowledge=knowledge)
    content = model.to_bytes()
    entry = store.entry(version) or Entry(
        version=version, created=datetime.now(UTC), origin="rebuild", base=version, parent=""
    )
    store.add(content, replace(entry, version=model.version, extends=entry.extends or version))
    return model.version


def _latest(store: ModelStore) -> str:
    """The newest that passed the gate, of those with the live model's base."""
    entries = [e for e in store.entries() if (not e.verdict or e.verdict.passed) and e.extends != e.base]
    try:
        base = store.pointer().base
    except InputError:
        base = entries[0].base if entries else STARTER
    return next((entry.version for entry in entries if entry.base == base), base)
