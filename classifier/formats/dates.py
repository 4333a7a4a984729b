"""Publication dates in a corpus, where 01/02/2024 is read as the rest of its column is."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_NUMERIC = re.compile(r"(?<![\d/.:-])(\d{1,2})[/.-](\d{1,2})[/.-](?:\d{4}|\d{2})\b")
_LONGEST = 200
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "BST": 1, "CET": 1, "CEST": 2, "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip
# Scripts write `GMT+0200 (Central European Summer Time)` for two hours east; dateutil would read it as west.
_ZONE_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$")


def is_ambiguous(value: str) -> bool:
    """Whether the day and the month could change places."""
    match = _NUMERIC.search(value)
    return match is not None and int(match[1]) != int(match[2]) and max(map(int, match.groups())) <= 12


def day_comes_first(values: Iterable[str]) -> bool | None:
    """The order that the column's unambiguous dates show; None if they show none, or both."""
    orders = set()
    for match in filter(None, map(_NUMERIC.search, values)):
        if int(match[1]) > 12 or "." in match[0]:
            orders.add(True)
        elif int(match[2]) > 12:
            orders.add(False)
    return orders.pop() if len(orders) == 1 else None


def parse_date(value: str, day_first: bool = False) -> datetime:
    """An aware time; no zone, or an unknown one, counts as UTC. Raises ValueError for what is no date."""
    if re.fullmatch(r"\d{5}([.,]\d+)?", value):
        return _SPREADSHEET_EPOCH + timedelta(days=float(value.replace(",", ".")))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", value):
        return datetime.fromtimestamp(float(value) / (1000 if float(value) > 1e11 else 1), UTC)
    try:
        moment = _written_date(value, day_first)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except ArithmeticError as error:
        raise ValueError("it is out of range") from error


def parse_words(value: str, default: datetime, day_first: bool) -> datetime:
    """dateutil's reading, with the zones that news uses. What the value leaves out comes from `default`."""
    from dateutil.parser import parse

    return parse(_ZONE_NOISE.sub("", value), default=default, dayfirst=day_first, tzinfos=_zone_seconds)


def _zone_seconds(name: str | None, offset: int | None) -> int | None:
    """For dateutil's `tzinfos`. A stated offset overrules the name."""
    return 3600 * _ZONE_HOURS[name] if offset is None and name in _ZONE_HOURS else offset


def _written_date(value: str, day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    if len(value) > _LONGEST:
        raise ValueError("it is too long")
    day_first = day_first and _NUMERIC.search(value) is not None
    moment = parse_words(value, datetime(1, 1, 1), day_first)
    if moment.year == 1:
        raise ValueError("it has no year")
    return moment
