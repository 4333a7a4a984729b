"""spaCy's pipeline: finding it, and the organisations that it proposes."""

from collections.abc import Iterable
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from classifier.errors import SectorwireError

if TYPE_CHECKING:
    from spacy.language import Language

#: spaCy's time and memory grow with the text, and news names its companies early.
MOST_CHARACTERS = 20_000


class MissingPipelineError(SectorwireError):
    """It can be fetched by this name."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return f"the spaCy pipeline {self.name} is not installed; install it, or give the path of its folder"


def load_pipeline(name: str, exclude: Iterable[str] = ()) -> "Language":
    """By path, by package name, or from the user's cache."""
    if missing_folder(name):
        raise MissingPipelineError(name)
    import spacy

    try:
        return spacy.load(_cached(name) or name, exclude=list(exclude))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise SectorwireError(f"cannot load the spaCy pipeline {name}: {cause}") from error


def organisations(pipeline: "Language", texts: Iterable[str]) -> list[set[str]]:
    # Outside a memory zone spaCy keeps every string that it has seen.
    with pipeline.memory_zone():
        documents = pipeline.pipe((text[:MOST_CHARACTERS] for text in texts), batch_size=16)
        return [{span.text for span in document.ents if span.label_ == "ORG"} for document in documents]


def missing_folder(name: str) -> Path | None:
    """Where this pipeline must be put before it can be loaded, if anywhere."""
    folder = _cached(name)
    return folder if folder and not folder.exists() else None


def _cached(name: str) -> Path | None:
    if Path(name).exists() or not name.isidentifier() or find_spec(name):
        return None
    series = ".".join(version("spacy").split(".")[:2])
    return platformdirs.user_cache_path("sectorwire") / "spacy" / f"{name}-{series}"
