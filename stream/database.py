"""How every SQLite database of the product is opened, migrated and written."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from classifier.errors import InputError

BUSY_SECONDS = 30.0
_WAL_KEPT_BYTES = 16 * 2**20
#: SQLite's own checkpoint is only a last resort, at 1 GiB: see `_checkpoint`.
_WAL_LAST_RESORT_PAGES = 2**18


def open_database(path: Path, part: str, migrations: Sequence[str]) -> sqlite3.Connection:
    """Open or create a database. Write in a `transaction`, which keeps the write-ahead log short."""
    if sqlite3.sqlite_version_info < (3, 35):
        raise InputError(f"this Python has SQLite {sqlite3.sqlite_version}, and Sectorwire needs 3.35")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A home holds feed addresses, which may hold secrets. Closing any descriptor of an open
    # database would drop this process's locks on it, so an existing file is left alone.
    if not path.exists():
        path.touch(mode=0o600)
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        _use_write_ahead_log(db)
        # Kafka and the archive remember positions in the log, so a power cut must not rewind it.
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")
        db.execute("PRAGMA foreign_keys = ON")
        db.execute(f"PRAGMA journal_size_limit = {_WAL_KEPT_BYTES}")
        db.execute(f"PRAGMA wal_autocheckpoint = {_WAL_LAST_RESORT_PAGES}")
        migrate(db, part, migrations)
    except (sqlite3.Error, InputError) as error:
        db.close()
        raise type(error)(f"{path}: {error}") from None
    return db


def peek(path: Path, query: str) -> list[Any]:
    """Rows of a database that is neither created nor migrated. It may lack the table, or not exist."""
    if path.is_file():
        # Damage is for the database's own reader to report.
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as db:
            return db.execute(query).fetchall()
    return []


def migrate(db: sqlite3.Connection, part: str, migrations: Sequence[str]) -> None:
    """Run the SQL scripts that this part of the database has not had. Scripts are only ever appended."""
    db.execute("CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)")
    if _version(db, part) == len(migrations):
        return
    with transaction(db):
        if (version := _version(db, part)) > len(migrations):
            raise InputError(
                f"a later release wrote it ({part} version {version}; this one reads up to {len(migrations)})"
            )
        for script in migrations[version:]:
            for statement in _statements(script):
                db.execute(statement)
        db.execute("REPLACE INTO versions VALUES (?, ?)", (part, len(migrations)))


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """All or nothing, holding the write lock from the start. An inner block joins the outer one."""
    if db.in_transaction:
        yield db
        return
    _checkpoint(db)
    db.execute("BEGIN IMMEDIATE")
    try:
        yield db
        db.commit()
    except BaseException:
        db.rollback()
        raise


def _checkpoint(db: sqlite3.Connection) -> None:
    """Move a full write-ahead log into the database, while no one can write.

    Before SQLite 3.51.3, a commit during another connection's checkpoint can lose pages (the WAL-reset bug).
    """
    path = os.fsdecode(db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()[0])
    if not (wal := Path(f"{path}-wal")).exists() or wal.stat().st_size <= _WAL_KEPT_BYTES:
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        # On a full disk it fails, as SQLite's own does, and the write that follows may be what makes room.
        with (
            suppress(sqlite3.OperationalError),
            closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as other,
        ):
            other.execute("PRAGMA checkpoint_fullfsync = ON")
            other.execute("PRAGMA wal_checkpoint(PASSIVE)")
    finally:
        db.rollback()


def _version(db: sqlite3.Connection, part: str) -> int:
    row = db.execute("SELECT version FROM versions WHERE part = ?", (part,)).fetchone()
    return int(row[0]) if row else 0


def _statements(script: str) -> Iterator[str]:
    # `executescript` would commit the transaction first.
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    # SQLite does not wait for this lock, and daemons that start together all want it.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
