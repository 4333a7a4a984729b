"""The operator's hand on the pointer."""

from classifier.errors import InputError
from stream.models.store import STARTER, ModelStore, Pointer, model_file

LATEST = "latest"


def use(store: ModelStore, choice: str, pin: bool | None) -> Pointer:
    """A version is pinned unless told otherwise. A new file, or the latest, is not."""
    if choice.lower() == LATEST:
        return store.point_at(_latest(store), pinned=bool(pin))
    if (content := model_file(choice)) is not None:
        entry = store.bring(content, choice)
        return store.point_at(entry.version, pinned=entry.origin != "file" if pin is None else pin)
    version = store.resolve(choice)
    store.load(version)  # Workers would refuse a damaged one.
    return store.point_at(version, pinned=pin is not False)


def _latest(store: ModelStore) -> str:
    """The newest that passed the gate, of those with the live model's base."""
    entries = [entry for entry in store.entries() if not entry.verdict or entry.verdict.passed]
    try:
        base = store.pointer().base
    except InputError:
        base = entries[0].base if entries else STARTER
    version = next((entry.version for entry in entries if entry.base == base), base)
    store.load(version)
    return version
