"""Checking a backup, and putting it into a new home."""

import hashlib
import logging
import os
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING

from classifier.errors import InputError
from stream.backup.manifest import MODELS, Manifest, Member, open_backup
from stream.models.files import open_files
from stream.models.store import POINTER

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_CHUNK_BYTES = 2**20


def restore_backup(settings: "Settings", path: Path) -> Manifest:
    """Nothing reaches the home until the whole file has been checked."""
    home = settings.home
    _refuse_used(home)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=home) as scratch:
        manifest = check_backup(path, unpacked := Path(scratch))
        _refuse_used(home)
        _restore_models(unpacked / MODELS, settings.model_store_url)
        for database in unpacked.glob("*.db"):
            database.rename(home / database.name)
    return manifest


def check_backup(path: Path, unpack_into: Path | None = None) -> Manifest:
    with open_backup(path) as (manifest, tar):
        needed = sum(member.size for member in manifest.members.values())
        if unpack_into and needed > (free := shutil.disk_usage(unpack_into).free):
            raise InputError(
                f"{path} needs {needed >> 20:,} MiB, and the home's disk has {free >> 20:,} free"
            )
        missing = dict(manifest.members)
        while info := tar.next():
            expected = missing.pop(info.name, None)
            if not (expected and info.isreg() and info.size == expected.size):
                raise InputError(f"{path} has been altered: {info.name!r} is not as its manifest says")
            if _read(tar.extractfile(info), unpack_into and unpack_into / info.name) != expected:
                raise InputError(f"{path} is damaged: {info.name} does not match its checksum")
        if missing:
            raise InputError(f"{path} is cut short: it lacks {', '.join(missing)}")
    return manifest


def _read(source: IO[bytes] | None, target: Path | None) -> Member:
    digest, size = hashlib.sha256(), 0
    if target:
        target.parent.mkdir(exist_ok=True)
        target.touch(mode=0o600)
    with target.open("wb") if target else nullcontext() as copy:
        while source and (chunk := source.read(_CHUNK_BYTES)):
            digest.update(chunk)
            size += len(chunk)
            if copy:
                copy.write(chunk)
        if copy:
            copy.flush()
            os.fsync(copy.fileno())
    return Member(size, digest.hexdigest())


def _refuse_used(home: Path) -> None:
    if found := sorted(path.name for path in [*home.glob("*.db"), *home.glob("*.db-wal")]):
        raise InputError(
            f"{home} is in use (it has {found[0]}), and nothing was restored."
            " Stop its daemons and move it aside, or give another --home"
        )


def _restore_models(unpacked: Path, url: str) -> None:
    files = open_files(url)
    if files.read(POINTER):
        log.warning("the model store has outlived the home, and is left as it is")
        return
    for path in sorted(unpacked.glob("*"), key=lambda path: path.name == POINTER):
        files.write(path.name, path.read_bytes())
