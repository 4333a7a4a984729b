"""Fetching a spaCy pipeline. They are not on PyPI; conda-forge has them, and rattler needs no conda."""

import asyncio
import contextlib
import hashlib
import tempfile
from pathlib import Path

from classifier.companies.spacy_pipeline import missing_folder
from classifier.errors import SectorwireError

CHANNEL = "conda-forge"
#: Before each try after the first.
PAUSES = (1.0, 4.0)
_LONGEST_TRY_SECONDS = 300


def fetch_pipeline(name: str | None) -> None:
    """Put it into the user's cache, unless it is there, is installed, or is a path."""
    if not name or name == "none" or not (folder := missing_folder(name)):
        return
    series = folder.name.rpartition("-")[2]
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        asyncio.run(_fetch(f"spacy-model-{name} {series}.*", folder))
    except Exception as error:  # rattler has no common base for its errors.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SectorwireError(
            f"cannot fetch the spaCy pipeline {name}: {cause}. With no network, give the path of its folder"
        ) from error


async def _fetch(spec: str, folder: Path) -> None:
    for pause in (*PAUSES, None):
        try:
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                unpacked = await asyncio.wait_for(_download(spec, Path(scratch)), _LONGEST_TRY_SECONDS)
                with contextlib.suppress(OSError):  # Another process was quicker.
                    unpacked.rename(folder)
            return
        except Exception as error:
            if pause is None or isinstance(error, LookupError):
                raise
            await asyncio.sleep(pause)


async def _download(spec: str, into: Path) -> Path:
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_to_path, extract

    found = await Gateway(cache_dir=into / "index").query([CHANNEL], ["noarch"], [spec], recursive=False)
    records = [record for channel in found for record in channel]
    if not records:
        raise LookupError(f"conda-forge has no {spec}")
    record = max(records, key=lambda record: record.version)
    package = into / Path(record.file_name).name
    await download_to_path(Client(), record.url, package)
    # rattler's own `expected_sha` accepts a wrong digest.
    with package.open("rb") as file:
        if hashlib.file_digest(file, "sha256").digest() != record.sha256:
            raise ValueError("the download does not have the SHA-256 that the channel lists")
    extract(package, into / "package")
    return next((into / "package").rglob("config.cfg")).parent
