"""The model store: immutable model files, a record of each, and one pointer to the live one."""

import logging
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from classifier.companies.spacy_pipeline import MissingPipelineError
from classifier.errors import InputError
from classifier.learning.verdict import Changes, ModelName, SetAside, Verdict
from classifier.model.file import Model
from classifier.starter.cache import starter_model
from classifier.tagger import Tagger
from stream.models.files import open_files
from stream.models.pipelines import fetch_pipeline

FORMAT = 1
STARTER = "starter"
POINTER = "live.json"
_VERSION = re.compile("[0-9a-f]{4,12}")
_FALLBACKS = 5

log = logging.getLogger(__name__)
_Record = TypeVar("_Record", "Pointer", "Entry")
_Moment = Annotated[datetime, Meta(tz=True)]


class Pointer(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    version: ModelName = STARTER
    #: The model that rebuilds start from: the starter, or one that the operator brought.
    base: ModelName = STARTER
    #: No rebuild replaces a pinned model.
    pinned: bool = False
    created: _Moment | None = None
    #: What was live before, latest first. A process that starts on a damaged model takes one of these.
    earlier: tuple[ModelName, ...] = ()


class Entry(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    version: ModelName
    created: _Moment
    origin: Literal["rebuild", "file"]
    base: ModelName
    #: The live model when this one was made or brought.
    parent: str
    verdict: Verdict | None = None
    changes: Changes = Changes()
    #: What it learned from, such as `labels` and `articles`.
    counts: dict[str, int] = {}
    set_aside: tuple[SetAside, ...] = ()
    #: If it is another model with only the companies of watches added, that model.
    extends: ModelName | None = None


class ModelStore:
    def __init__(self, url: str) -> None:
        self.files = open_files(url)

    def pointer(self) -> Pointer:
        return self.written_pointer() or Pointer()

    def written_pointer(self) -> Pointer | None:
        return self._record(POINTER, Pointer)

    def entry(self, version: str) -> Entry | None:
        entry = self._record(f"{version}.json", Entry)
        if entry and entry.version != version:
            raise InputError(f"{version}.json in the model store is the record of {entry.version}")
        return entry

    def entries(self) -> list[Entry]:
        """Newest first."""
        entries = []
        for version in self._versions():
            try:
                entries.append(self.entry(version))
            except InputError as error:
                log.warning("%s", error)
        return sorted(filter(None, entries), key=lambda entry: entry.created, reverse=True)

    def resolve(self, choice: str) -> str:
        """The version that begins like this."""
        typed = choice.strip().lower()
        if typed == STARTER:
            return STARTER
        found = [v for v in self._versions() if v.startswith(typed)] if _VERSION.fullmatch(typed) else []
        if len(found) > 1:
            raise InputError(f"{choice} could be {' or '.join(sorted(found))}")
        if not found and typed == starter_model().version:
            return STARTER
        if not found:
            raise InputError(f"{choice} is neither a model file nor a version in `sectorwire model list`")
        return found[0]

    def load(self, version: str) -> Model:
        if version == STARTER:
            return starter_model()
        content = self.files.read(f"{version}.model")
        if content is None:
            raise InputError(f"model {version} is missing from the store")
        return _opened(content, f"model {version}")

    def load_live(self, pointer: Pointer) -> tuple[str, Model]:
        """The live model and its name in the store, or else the latest sound one that was live before it."""
        refusals = []
        for version in (pointer.version, *pointer.earlier):
            try:
                return version, self.load(version)
            except InputError as error:
                log.error("refused a model: %s", error)
                refusals.append(error)
        raise refusals[0]

    def add(self, content: bytes, entry: Entry) -> None:
        self.files.write(f"{entry.version}.model", content)
        self.files.write(f"{entry.version}.json", msgspec.json.encode(entry))

    def point_at(self, version: str, *, pinned: bool = False) -> Pointer:
        entry = self.entry(version)
        base = entry.base if entry else version
        try:
            before = self.pointer()
        except InputError:
            before = Pointer(base="")
        # A model of another base may speak another taxonomy, so it is no fallback.
        earlier = (before.version, *before.earlier) if before.base == base else ()
        pointer = Pointer(
            version=version,
            base=base,
            pinned=pinned,
            created=entry.created if entry else None,
            earlier=tuple(v for v in dict.fromkeys((*earlier[:_FALLBACKS], base)) if v != version),
        )
        self.files.write(POINTER, msgspec.json.encode(pointer))
        return pointer

    def bring(self, content: bytes, source: str = "the model") -> Entry:
        """Store a model file as a base for rebuilds. Encoded anew, it might get another version."""
        version = _opened(content, source).version
        entry = self.entry(version) or Entry(
            version=version,
            created=datetime.now(UTC),
            origin="file",
            base=version,
            parent=self._live_version(),
        )
        self.add(content, entry)
        return entry

    def prune(self, keep: int) -> list[str]:
        """Keep the live model, its parent, the best so far, `keep` others, the last refused, their bases."""
        pointer, entries = self.pointer(), self.entries()
        others, needed = [e for e in entries if e.version != pointer.version], {pointer.version, pointer.base}
        if live := next((entry for entry in entries if entry.version == pointer.version), None):
            needed.update(
                (live.parent, live.extends or "", *(live.verdict.champions if live.verdict else ()))
            )
            # The live model with the companies of fewer watches is no model to go back to.
            others = [entry for entry in others if not (live.extends and entry.extends == live.extends)]
        refused = [entry for entry in others if entry.verdict and not entry.verdict.passed]
        kept = [entry for entry in others if entry not in refused][:keep] + refused[:1]
        needed.update(entry.version for entry in kept)
        needed.update([entry.base for entry in entries if entry.version in needed])
        removed = [entry.version for entry in entries if entry.version not in needed]
        for version in removed:
            self.files.remove(f"{version}.model")
            self.files.remove(f"{version}.json")
        self.files.sweep()
        return removed

    def _live_version(self) -> str:
        try:
            return self.pointer().version
        except InputError:  # Bringing a file is one way to mend a damaged pointer.
            return ""

    def _versions(self) -> Iterator[str]:
        stems = (name.removesuffix(".json") for name in self.files.names() if name.endswith(".json"))
        return filter(_VERSION.fullmatch, stems)

    def _record(self, name: str, kind: type[_Record]) -> _Record | None:
        content = self.files.read(name)
        if content is None:
            return None
        try:
            if msgspec.json.decode(content, type=_Formatted).format <= FORMAT:
                record = msgspec.json.decode(content, type=kind)
                if record.created and not 1970 < record.created.year < 9999:
                    raise ValueError(f"it is dated {record.created}")
                return record
        except (ValueError, RecursionError) as error:
            remedy = "; `sectorwire model use` writes it anew" if name == POINTER else ""
            raise InputError(f"{name} in the model store is damaged ({error}){remedy}") from None
        raise InputError(f"{name} in the model store comes from a later release: upgrade")


class _Formatted(Struct):
    format: int


def model_file(choice: str) -> bytes | None:
    """The content, if the operator's choice of a model is a file."""
    path = Path(choice).expanduser()
    return path.read_bytes() if choice != STARTER and path.is_file() else None


def load_model(url: str, choice: str | None = None) -> Model:
    """A model file, a stored version, `starter`, or with None the live model."""
    if choice and (content := model_file(choice)) is not None:
        return _opened(content, choice)
    store = ModelStore(url)
    return store.load(store.resolve(choice)) if choice else store.load_live(store.pointer())[1]


def _opened(content: bytes, source: str) -> Model:
    """A model of lemmas needs spaCy's pipeline."""
    try:
        return Model.from_bytes(content, source)
    except MissingPipelineError as error:
        fetch_pipeline(error.name)
        return Model.from_bytes(content, source)


def tagger_of(model: Model, spacy: str | None = None) -> Tagger:
    """With the spaCy pipeline fetched first, if one is wanted."""
    fetch_pipeline(spacy)
    return Tagger(model, spacy)
