"""What a watch is."""

import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Struct

from classifier.errors import InputError
from stream.archive.filter import Filter

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_TIME = re.compile(r"(?P<hour>\d\d?)(?:[:.h]?(?P<minute>[0-5]\d))?(?::00)? ?(?:(?P<half>[ap])\.?m\.?)?")


class Daily(Struct, frozen=True):
    """When a briefing is sent."""

    at: time
    zone: str

    def next_after(self, moment: float) -> float:
        """In Unix seconds."""
        zone = ZoneInfo(self.zone)
        due = datetime.combine(datetime.fromtimestamp(moment, zone).date(), self.at, zone)
        return (due if due.timestamp() > moment else due + timedelta(days=1)).timestamp()

    def __str__(self) -> str:
        return f"{self.at:%H:%M} {self.zone}"


class Watch(Struct, frozen=True, kw_only=True):
    name: str
    filter: Filter
    #: Otherwise a story is carried once.
    every_article: bool = False
    backfill: bool = False
    #: Whether the targets get each match. The topic always does.
    alerts: bool = True
    briefing: Daily | None = None


def by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """A filter's parameters, as JSON gives them."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return values


def checked_name(name: str) -> str:
    """It becomes part of a topic's name."""
    if not _NAME.fullmatch(name):
        like = "-".join(re.findall("[A-Za-z0-9]+", name))[:64].lower() or "portfolio"
        raise InputError(f"a watch needs a name of up to 64 letters, digits, - and _, such as {like}")
    return name


def read_daily(at: str, zone: str = "") -> Daily:
    """From `7:30` or `6pm`, and `Europe/London` or `london`. With no zone, this machine's."""
    parts = _TIME.fullmatch(at.strip().lower())
    if not parts or int(parts["hour"]) > (12 if parts["half"] else 23):
        raise InputError(f"{at!r} is not a time of day; write it like 07:30")
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    return Daily(time(hour, int(parts["minute"] or 0)), zone_called(zone))


def zone_called(typed: str) -> str:
    if not (wanted := typed.strip().lower().replace(" ", "_")):
        from tzlocal import get_localzone_name

        return get_localzone_name() or "UTC"
    # Names such as CET and EST do not follow their places' summer time.
    names = sorted(name for name in available_timezones() if "/" in name or name == "UTC")
    found = [name for name in names if name.lower() == wanted]
    if found := found or [name for name in names if name.lower().endswith(f"/{wanted}")]:
        return found[0]
    raise InputError(f"there is no time zone {typed}; name a place, such as Europe/London")
