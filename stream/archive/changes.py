"""What has changed since a cursor, as one filter sees it."""

from datetime import UTC, datetime, timedelta

from classifier.errors import InputError
from stream.archive.filter import Filter
from stream.archive.interface import Archive
from stream.archive.keys import cursor_at
from stream.archive.matching import Matcher, Searchable
from stream.archive.results import Change


def changes_matching(
    archive: Archive, filter: Filter, after: int, limit: int = 500
) -> tuple[list[Change], int, bool]:
    """Those of the next `limit` changes that concern the filter, the next cursor, and whether there are more.

    A revision that does not match is given as a removal, since an earlier one may have.
    """
    if after > max(archive.last_change(), cursor_at(datetime.now(UTC) + timedelta(days=1))):
        raise InputError(f"{after} is not a cursor of this archive; start again from 0")
    matcher, changes, matching = Matcher(filter), archive.changes(after, limit + 1), []
    for change in changes[:limit]:
        after = change.cursor
        if not change.found or matcher.match(Searchable(change.found.event, change.found.relation)):
            matching.append(change)
        elif change.kind == "revision":
            matching.append(Change(change.cursor, "removal", change.id, reason="unmatched"))
    return matching, after, len(changes) > limit
