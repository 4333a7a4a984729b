"""An article's key: its time in seconds, with room for others of the same second."""

from datetime import UTC, datetime

from stream.records.event import Event

PER_SECOND = 1024
PER_DAY = 86_400 * PER_SECOND
PER_WEEK = 7 * PER_DAY
#: Above every key.
END = 2**62
_LATEST_SECOND = 2**37


def seconds(moment: datetime) -> int:
    """A time with no zone counts as UTC."""
    stamp = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return min(max(int(stamp), 0), _LATEST_SECOND)


def key_at(moment: datetime) -> int:
    return seconds(moment) * PER_SECOND


def first_key(event: Event) -> int:
    """When the article was published, though never later than it was first seen."""
    return min(key_at(event.published or event.first_seen), key_at(event.first_seen))


def time_of(key: int) -> datetime:
    return datetime.fromtimestamp(key // PER_SECOND, UTC)
