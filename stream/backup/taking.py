"""Taking a backup while the daemons run."""

import hashlib
import os
import shutil
import sqlite3
import tarfile
import tempfile
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from classifier.errors import InputError
from stream.archive import archive_path
from stream.backup.manifest import MANIFEST, MODELS, Manifest, Member, check_models, open_backup
from stream.database import BUSY_SECONDS, transaction
from stream.home.clock import CLOCK_FILE
from stream.home.files import write_json
from stream.models.store import POINTER, ModelStore
from stream.settings import Settings
from stream.settings.kept import KEPT_FILE, read_kept
from stream.topics.place import log_path


def back_up(settings: Settings, target: Path) -> tuple[Path, Manifest]:
    """The file appears whole or not at all, and replaces nothing but an earlier backup."""
    taken = datetime.now(UTC)
    if not _databases(settings.home):
        raise InputError(f"there is nothing to back up in {settings.home}; is --home right?")
    # SQLite would take it for a new database.
    for path in (path for path in _databases(settings.home) if not path.stat().st_size):
        raise InputError(f"{path} is damaged, so no backup was made: it is empty")
    if target.is_dir():
        target /= f"sectorwire-{taken:%Y%m%d-%H%M%S}.tar.gz"
    _refuse_to_replace_other_file(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".sectorwire-backup-", dir=target.parent) as scratch:
        copies = Path(scratch)
        _copy_databases(settings.home, copies)
        _copy_models(ModelStore(settings.model_store_url), copies / MODELS)
        for copy in copies.glob("*.db"):
            _refuse_damaged(copy, settings.home)
        write_json(copies / KEPT_FILE, read_kept(settings.home))
        if (clock := settings.home / CLOCK_FILE).exists():
            shutil.copy(clock, copies)
        paths = sorted(path for path in copies.rglob("*") if path.is_file())
        manifest = Manifest(taken=taken, members={str(p.relative_to(copies)): describe(p) for p in paths})
        (copies / MANIFEST).write_bytes(msgspec.json.encode(manifest))
        _pack(copies, [MANIFEST, *manifest.members]).replace(target)
    return target, manifest


def describe(path: Path) -> Member:
    with path.open("rb") as file:
        return Member(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


def _refuse_to_replace_other_file(target: Path) -> None:
    if target.exists() and not (target.is_file() and target.stat().st_size == 0):
        try:
            with open_backup(target):
                pass
        except InputError:
            raise InputError(f"{target} exists and is not a backup; give another name") from None


def _databases(home: Path) -> list[Path]:
    """Each is filled from a later one. Other files in the home, such as a copy of one, are not ours."""
    paths = home / "evidence.db", home / "watches.db", archive_path(home), log_path(home)
    return [path for path in paths if path.exists()]


def _copy_databases(home: Path, copies: Path) -> None:
    """None may be pinned later than its source."""
    archive = archive_path(home)
    with ExitStack() as exits:
        sources = {path: exits.enter_context(_connect(path)) for path in _databases(home)}
        with ExitStack() as moment:
            # While the archive cannot move on, the log trims nothing that the archive's copy lacks.
            if archive in sources:
                moment.enter_context(transaction(moment.enter_context(_connect(archive))))
            for source in sources.values():
                source.execute("BEGIN")
                source.execute("SELECT count(*) FROM sqlite_schema").fetchall()
        # The log first: its write-ahead file grows fastest while it is pinned.
        for path, source in reversed(sources.items()):
            with _connect(copies / path.name) as copy:
                source.backup(copy)
            source.rollback()


def _refuse_damaged(copy: Path, home: Path) -> None:
    """Damage must not replace the backup that could mend it."""
    with _connect(copy) as db:
        try:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            verdict = str(error)
    if verdict != "ok":
        raise InputError(f"{home / copy.name} is damaged, so no backup was made: {verdict.splitlines()[-1]}")


def _connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None))


def _copy_models(store: ModelStore, copies: Path) -> None:
    """Model files never change, and the pointer is read first, so all that it names are there."""
    copies.mkdir()
    pointer = store.pointer()
    for entry in store.entries():
        names = f"{entry.version}.model", f"{entry.version}.json"
        # A rebuild may have pruned an old one just now.
        if None not in (contents := [store.files.read(name) for name in names]):
            for name, content in zip(names, contents, strict=True):
                (copies / name).write_bytes(content or b"")
    (copies / POINTER).write_bytes(msgspec.json.encode(pointer))
    try:
        check_models(copies)
    except InputError as error:
        raise InputError(f"{error}, so no backup was made; see `sectorwire model use`") from None


def _pack(copies: Path, names: list[str]) -> Path:
    packed = copies / "packed"
    # Feed addresses may hold secrets.
    packed.touch(mode=0o600)
    with packed.open("wb") as file:
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as tar:
            for name in names:
                tar.add(copies / name, name)
                (copies / name).unlink()
        file.flush()
        os.fsync(file.fileno())
    return packed
