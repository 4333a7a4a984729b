"""Lengths of time as people type them: `30s`, `6h`, `1h30m`, `2 days`."""

import re
from datetime import timedelta

from classifier.errors import InputError

_UNITS = {
    spelling: timedelta(**{unit: 1})
    for unit, short in {
        "milliseconds": "ms",
        "seconds": "s sec secs",
        "minutes": "m min mins",
        "hours": "h hr hrs",
        "days": "d",
        "weeks": "w",
    }.items()
    for spelling in (unit, unit[:-1], *short.split())
}
_PART = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*([a-z]+)[\s,]*")


def parse_duration(value: object) -> timedelta:
    """A bare number is seconds."""
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    text += "s" if text.replace(".", "", 1).isdigit() else ""
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _UNITS for _, unit in parts):
        raise InputError(f"{value!r} is not a length of time; write it like 30s, 5m, 6h or 7d")
    try:
        return sum((float(number) * _UNITS[unit] for number, unit in parts), timedelta())
    except OverflowError:
        raise InputError(f"{value!r} is too long a time") from None


def spell_duration(time: timedelta) -> str:
    """What `parse_duration` reads back exactly."""
    hours, seconds = divmod(time.seconds, 3600)
    parts = {"d": time.days, "h": hours, "m": seconds // 60, "s": seconds % 60}
    words = [f"{number}{unit}" for unit, number in parts.items() if number]
    if time.microseconds:
        words.append(f"{time.microseconds / 1000:.3f}ms")
    return "".join(words) or "0s"
