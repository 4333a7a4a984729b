"""A model: all that decides an article's tags, in one immutable file that runs no code."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct, field

from classifier.activities.finder import ActivityModel, bundled_activities
from classifier.companies.recogniser import Recogniser, bundled_recogniser
from classifier.errors import InputError
from classifier.features.terms import Vocabulary
from classifier.formats.writing import replacing
from classifier.knowledge import Distribution, Knowledge
from classifier.places import Gazetteer, gazetteer
from classifier.reading import Reader, Reading
from classifier.stages.batch import ArticleBatch, Item, Origin
from classifier.stages.interface import Decision, Thresholds
from classifier.stages.kinds import AnyCombination, AnyStage
from classifier.stages.packing import pack, unpack, version_of
from classifier.taxonomy import Taxonomy

_ARTICLES_A_BATCH = 128
_TRIAL = Item("Acme sells more", "The maker Acme Ltd said that sales rose."), Item(""), Item("News")


class Model(Struct, frozen=True, dict=True, kw_only=True):
    taxonomy: Taxonomy
    knowledge: Knowledge
    vocabulary: Vocabulary
    stages: dict[str, AnyStage]
    combination: AnyCombination
    language: str = "en"
    # A file of format 1 lacks these three, and takes this release's.
    recogniser: Recogniser = field(default_factory=bundled_recogniser)
    activities: ActivityModel = field(default_factory=bundled_activities)
    places: Gazetteer = field(default_factory=gazetteer)
    #: What serving does not need, such as the anchor set and the training articles, each packed by its user.
    attachments: dict[str, bytes] = {}

    def reader(self) -> Reader:
        """A new one. It gets faster as it meets words, so keep it, and give each thread its own."""
        return Reader(self.knowledge, self.recogniser, self.places)

    def batch(self, readings: Sequence[Reading], origins: Sequence[Origin] = ()) -> ArticleBatch:
        return ArticleBatch(readings, self.taxonomy, self.knowledge, self.vocabulary, origins)

    def batches(self, items: Iterable[Item], reader: Reader | None = None) -> Iterator[ArticleBatch]:
        """Reads a few articles at a time."""
        waiting = iter(items)
        while part := list(islice(waiting, _ARTICLES_A_BATCH)):
            reader = reader or self.reader()
            yield self.batch(reader.read_many([item[:2] for item in part]), [item.origin for item in part])

    def decide(self, batch: ArticleBatch) -> Decision:
        return self.combination.decide(self.stages, batch)

    @cached_property
    def thresholds(self) -> Thresholds:
        return self.combination.sector_thresholds(self.stages, self.taxonomy)

    @cached_property
    def taught_companies(self) -> dict[str, Distribution]:
        """By company id, the sectors that labels or the operator's table gave it."""
        return {id: own for stage in self.stages.values() for id, own in stage.taught_companies().items()}

    @cached_property
    def version(self) -> str:
        """Derived from the content, so the same on every machine that holds the file."""
        return version_of(self.to_bytes())

    def to_bytes(self) -> bytes:
        content = pack(self)
        vars(self).setdefault("version", version_of(content))
        return content

    @classmethod
    def from_bytes(cls, content: bytes, source: str = "the model") -> "Model":
        model = unpack(content, cls, source, cls._check)
        vars(model)["version"] = version_of(content)
        return model

    def _check(self) -> None:
        """A worker must refuse a model that would fail on its articles."""
        names = self.knowledge.names
        numbers = {found.company for found in names.spellings.values() if found}
        if not numbers <= set(range(len(self.knowledge.companies))):
            raise ValueError("a name points to no company")
        self.activities.check()
        for stage in self.stages.values():
            stage.check(self.taxonomy, self.knowledge)
        decision = self.decide(next(self.batches(_TRIAL)))
        shapes = {part.shape for part in (decision.scores, *decision.backing.values())}
        if shapes != {(len(_TRIAL), len(self.taxonomy))}:
            raise ValueError("its stages do not fit its sectors")


def check_destination(path: Path) -> None:
    """Never replace a file that is no model. Call it before the long work."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; a model is one file")
    if path.exists() and path.stat().st_size:
        try:
            Model.from_bytes(path.read_bytes(), str(path))
        except InputError as error:
            raise InputError(f"{error}, so it is not replaced; choose another name") from error
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write in {path.parent}")


def save_model(model: Model, path: Path) -> None:
    """A worker that reads the path sees the old model or the new, never a part."""
    with replacing(path) as file:
        file.write(model.to_bytes())
