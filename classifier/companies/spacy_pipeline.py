"""spaCy's pipeline: finding or fetching it, and the organisations that it proposes."""

import asyncio
import contextlib
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from classifier.errors import SectorwireError

if TYPE_CHECKING:
    from spacy.language import Language

#: spaCy's time and memory grow with the text, and news names its companies early.
MOST_CHARACTERS = 20_000


def load_pipeline(name: str, exclude: Iterable[str] = ()) -> "Language":
    """By path or package name. One that is not installed is fetched into the user's cache."""
    import spacy

    try:
        if not Path(name).exists() and name.isidentifier() and not find_spec(name):
            name = str(_fetched(name, spacy.about.__version__))
        return spacy.load(name, exclude=list(exclude))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise SectorwireError(
            f"cannot load the spaCy pipeline {name}: {cause}. With no network, give the path of its folder"
        ) from error


def organisations(pipeline: "Language", texts: Iterable[str]) -> list[set[str]]:
    # Outside a memory zone spaCy keeps every string that it has seen.
    with pipeline.memory_zone():
        documents = pipeline.pipe((text[:MOST_CHARACTERS] for text in texts), batch_size=16)
        return [{span.text for span in document.ents if span.label_ == "ORG"} for document in documents]


def _fetched(name: str, spacy_version: str) -> Path:
    series = spacy_version.rpartition(".")[0]
    folder = platformdirs.user_cache_path("sectorwire") / "spacy" / f"{name}-{series}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            asyncio.run(_download(f"spacy-model-{name} {series}.*", Path(scratch)))
            with contextlib.suppress(OSError):  # Another process was quicker.
                next(Path(scratch).rglob("config.cfg")).parent.rename(folder)
    return folder


async def _download(spec: str, into: Path) -> None:
    """spaCy's pipelines are not on PyPI. conda-forge has them, and rattler needs no conda."""
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache_dir=into / "index").query(
        ["conda-forge"], ["noarch"], [spec], recursive=False
    )
    records = [record for channel in found for record in channel]
    if not records:
        raise LookupError(f"conda-forge has no {spec}")
    await download_and_extract(
        Client(), max(records, key=lambda record: record.version).url, into / "package"
    )
