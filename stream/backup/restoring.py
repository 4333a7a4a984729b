"""Checking a backup, and putting it into a new home."""

import hashlib
import logging
import os
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from classifier.errors import InputError
from stream.backup.manifest import MODELS, Manifest, Member, check_models, open_backup
from stream.home.files import make_home
from stream.migration.upgrading import upgrade_home
from stream.models.files import open_files
from stream.models.store import POINTER
from stream.settings import Settings
from stream.settings.kept import change_settings, read_kept
from stream.terminal import spell_size

log = logging.getLogger(__name__)

_CHUNK_BYTES = 2**20


def restore_backup(settings: Settings, path: Path) -> Manifest:
    """Nothing reaches the home until the whole file has been checked."""
    home = settings.home
    _refuse_used(home)
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=make_home(home)) as scratch:
        manifest = unpack(path, unpacked := Path(scratch))
        _refuse_used(home)
        upgrade_home(unpacked)
        try:
            check_models(unpacked / MODELS)
        except InputError as error:
            # The articles and labels matter more, and a worker falls back to an earlier model.
            log.warning("%s; choose another with `sectorwire model use`", error)
        _restore_models(unpacked / MODELS, _model_store(settings, unpacked))
        # The databases come last, since they mark the home as used.
        for file in [*unpacked.glob("*.json"), *unpacked.glob("*.db")]:
            file.rename(home / file.name)
    return manifest


def check_backup(path: Path) -> Manifest:
    with tempfile.TemporaryDirectory() as scratch:
        manifest = unpack(path, Path(scratch), starting=f"{MODELS}/")
        try:
            check_models(Path(scratch, MODELS))
        except InputError as error:
            raise InputError(f"{path} is not whole: {error}. The rest of it can be restored") from None
    return manifest


def _model_store(settings: Settings, unpacked: Path) -> str:
    """The one that the backup's home kept, unless the command gives another."""
    if settings.model_store:
        change_settings(unpacked, {"model_store": settings.model_store})
    return read_kept(unpacked).as_settings().model_store or settings.model_store_url


def unpack(path: Path, folder: Path, starting: str = "") -> Manifest:
    """Check every member, and write those whose names start like this."""
    with open_backup(path) as (manifest, tar):
        needed = sum(member.size for name, member in manifest.members.items() if name.startswith(starting))
        if needed > (free := shutil.disk_usage(folder).free):
            raise InputError(
                f"{path} needs {spell_size(needed)}, and {folder.parent} has {spell_size(free)} free"
            )
        missing = dict(manifest.members)
        while info := tar.next():
            expected = missing.pop(info.name, None)
            if not (expected and info.isreg() and info.size == expected.size):
                raise InputError(f"{path} has been altered: {info.name!r} is not as its manifest says")
            target = folder / info.name if info.name.startswith(starting) else None
            if _read(tar.extractfile(info), target) != expected:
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
