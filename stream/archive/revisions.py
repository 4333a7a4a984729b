"""Which of two events of one article the archive keeps."""

from msgspec.structs import replace

from stream.archive.keys import timestamp
from stream.records.event import Event


def winner(held: Event, new: Event) -> Event | None:
    """The event to store in place of `held`, if any: the higher revision, or the later of two equal ones.

    A worker that tags a late page does not know of corrections, and may use a number that they have taken.
    Its event is then given the next one.
    """
    # Another home's copy of the article has a first sighting of its own.
    new = replace(new, first_seen=held.first_seen)
    if not new.revision or new == held:
        return None
    if new.revision > held.revision:
        return new
    later_by = timestamp(new.tagged) - timestamp(held.tagged)
    if later_by > 0:
        return replace(new, revision=held.revision + 1)
    return new if new.revision == held.revision and not later_by else None
