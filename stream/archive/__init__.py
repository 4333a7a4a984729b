"""The archive: the tagged articles and their labels in SQLite, filled from the topics."""

from pathlib import Path

from stream.archive.intake import catch_up
from stream.archive.publishing import correct, publish_labels, publish_revisions
from stream.archive.store import Archive, StoredLabel, archive_path

__all__ = [
    "Archive",
    "StoredLabel",
    "archive_path",
    "catch_up",
    "correct",
    "open_archive",
    "publish_labels",
    "publish_revisions",
]


def open_archive(home: Path) -> Archive:
    return Archive(home)
