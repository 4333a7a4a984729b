"""Where a home's archive is, and in what kind of database."""

from pathlib import Path

from stream.archive.interface import Archive
from stream.archive.sqlite.archive import SqliteArchive
from stream.database import BUSY_SECONDS
from stream.home.clock import HomeClock


def archive_path(home: Path) -> Path:
    return home / "archive.db"


def open_archive(home: Path, clock: HomeClock | None = None, wait_seconds: float = BUSY_SECONDS) -> Archive:
    """A write waits `wait_seconds` for another's to end, and then raises `ArchiveError`."""
    return SqliteArchive(archive_path(home), clock or HomeClock(home), wait_seconds)
