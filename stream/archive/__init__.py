"""The archive: the tagged articles, their labels and their stories, filled from the topics."""

from stream.archive.corrections import correct
from stream.archive.intake import catch_up
from stream.archive.interface import Archive, ArchiveError
from stream.archive.opening import archive_path, open_archive
from stream.archive.publishing import publish_labels, publish_revisions
from stream.archive.results import StoredLabel
from stream.archive.sqlite.released import released_state
from stream.archive.upkeep import bring_up_to_date

__all__ = [
    "Archive",
    "ArchiveError",
    "StoredLabel",
    "archive_path",
    "bring_up_to_date",
    "catch_up",
    "correct",
    "open_archive",
    "publish_labels",
    "publish_revisions",
    "released_state",
]
