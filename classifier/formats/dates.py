"""The one reader of dates, for feeds, pages and files. It refuses what it would have to guess."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

from classifier.formats.zones import zone_named

_LONGEST = 200
_YEARS = range(1800, 2200)
_NUMERIC = re.compile(r"(?<![\d/.:-])(\d{1,2})[/.-](\d{1,2})[/.-](?:\d{4}|\d{2})\b")
_SPREADSHEET_DAY = re.compile(r"\d{5}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{13}")
_RFC_822 = re.compile(r"\d\d? \w{3} \d{4} \d\d?:\d\d(?::\d\d)? (?:[+-]\d{4}|GMT)")
# The weekday adds nothing, and is often `Tues` or in the publisher's language.
_WEEKDAY = re.compile(r"^[^\W\d]+\.?, *(?=\d\d? [^\W\d])")
# Scripts write `GMT+0200 (Central European Summer Time)` for two hours east; dateutil would read it as west.
_ZONE_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) *\([^()]*\)$|[()]")
_DOTTED_HALF_DAY = re.compile(r"(?<=[\d ])([ap])\.m\b\.?", re.IGNORECASE)


def read_date(
    text: str, *, day_first: bool | None = None, country: str = "", partial: bool = False
) -> datetime:
    """The time in UTC, which is also the zone of a time that names none. Raises ValueError with the cause.

    `day_first` settles 01/02/2024, and the publisher's `country` a zone such as IST. With `partial`, a year
    or a month stands for its first day.
    """
    return in_utc(read_as_stated(text, day_first=day_first, country=country, partial=partial))


def read_cell_date(text: str, *, day_first: bool | None = None, country: str = "") -> datetime:
    """As `read_date`, for a table's cell, where a spreadsheet may have left its own count of days."""
    if _SPREADSHEET_DAY.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", ".")))
    return read_date(text, day_first=day_first, country=country)


def read_as_stated(
    text: str, *, day_first: bool | None = None, country: str = "", partial: bool = False
) -> datetime:
    """As `read_date`, but in the zone that the text names, and naive if it names none."""
    if len(text := text.strip()) > _LONGEST:
        raise ValueError("it is too long")
    try:
        if _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        moment = _standard(_WEEKDAY.sub("", text)) or _spelled(text, day_first, country, partial)
    except ArithmeticError as error:
        raise ValueError("it is out of range") from error
    if moment.year not in _YEARS:
        raise ValueError("its year is missing or out of range")
    return moment


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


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


def _standard(text: str) -> datetime | None:
    """The two spellings that programs write, which need no slow parser."""
    with suppress(ValueError):
        return parsedate_to_datetime(text) if _RFC_822.fullmatch(text) else datetime.fromisoformat(text)
    return None


def _spelled(text: str, day_first: bool | None, country: str, partial: bool) -> datetime:
    from dateutil.parser import ParserError, parse

    if day_first is None and is_ambiguous(text) and (day_first := day_comes_first([text])) is None:
        raise ValueError("it may be day or month first")
    day_first = bool(day_first and _NUMERIC.search(text))
    text = _DOTTED_HALF_DAY.sub(r"\1m", _ZONE_NOISE.sub(" ", _WEEKDAY.sub("", text)))
    zones: list[tuple[str | None, int | None]] = []

    def filled_from(default: datetime) -> datetime:
        return parse(text, default=default, dayfirst=day_first, tzinfos=lambda *zone: zones.append(zone))

    try:
        local = filled_from(datetime(4, 1, 1))
        # A first of the month, or a January, may be only what was filled in.
        if not partial and 1 in (local.day, local.month) and local != filled_from(datetime(4, 3, 2)):
            raise ValueError("it names no day")
    except ParserError:
        raise ValueError("it is not written like one") from None
    name, offset = zones[0]
    if offset is not None:
        return local.replace(tzinfo=timezone(timedelta(seconds=offset)))
    return local.replace(tzinfo=zone_named(name, local, country)) if name else local
