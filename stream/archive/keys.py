"""Places in the archive. An article's key is its time in seconds, with room for others of that second."""

from datetime import UTC, datetime

from stream.records.event import Event

HOUR, DAY = 3600, 86_400
PER_SECOND = 1024
PER_DAY = DAY * PER_SECOND
CURSORS_A_SECOND = 1_000_000
#: Above every key.
END = 2**62
_LATEST_SECOND = 2**37


def timestamp(moment: datetime) -> float:
    """Within the times that a key can hold."""
    return min(max(moment.timestamp(), 0), _LATEST_SECOND)


def seconds(moment: datetime) -> int:
    return int(timestamp(moment))


def key_at(moment: datetime) -> int:
    return seconds(moment) * PER_SECOND


def first_key(event: Event) -> int:
    """When the article was published, though never later than it was first seen."""
    return min(key_at(event.published or event.first_seen), key_at(event.first_seen))


def time_of(key: int) -> datetime:
    return datetime.fromtimestamp(key // PER_SECOND, UTC)


def cursor_at(moment: datetime) -> int:
    """Cursors follow the clock, so an archive that is restored or made anew never uses one twice."""
    return int(timestamp(moment) * CURSORS_A_SECOND)
