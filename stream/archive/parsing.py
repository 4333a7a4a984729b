"""A filter from the names and values of an address or a command line."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from dateutil.relativedelta import relativedelta

from classifier.activity_types import ACTIVITY_TYPES, ROLES, STATUSES
from classifier.errors import InputError
from classifier.formats.dates import is_ambiguous, read_date
from stream.archive.companies import with_companies
from stream.archive.filter import Filter
from stream.archive.interface import Archive
from stream.archive.query import parse_query
from stream.archive.values import Feeds, FilterError, ValueReader
from stream.durations import parse_duration
from stream.filter_parameters import FLAGS, LISTS, PARAMETERS

if TYPE_CHECKING:
    from classifier.model.file import Model

MOST_CHOICES, MOST_COMPANIES, MOST_VALUES = 16, 10_000, 250

_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
#: In an address, the plus before a zone's offset arrives as a space.
_LOST_PLUS = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+) (\d\d(:?\d\d)?)")
#: How long what was typed lasts: a moment, a year or a month. Anything else is a day.
_SPANS = {
    re.compile(r":|\dT\d|\d{9}|\d ?[ap]m\b", re.IGNORECASE): relativedelta(),
    re.compile(r"^\d{4}$"): relativedelta(years=1),
    re.compile(r"^(\d{4}\W+\w+|\w+\W+\d{4})$"): relativedelta(months=1),
}
_DAY = relativedelta(days=1)


def read_filter(
    archive: Archive,
    given: Iterable[tuple[str, str]],
    model: Callable[[], "Model"] | None = None,
    watch: Callable[[str], Filter] | None = None,
    feeds: Callable[[], Feeds] | None = None,
) -> Filter:
    """Without `model` or `feeds`, a value that the archive does not know is taken for an id."""
    values, filter = ValueReader(archive, model, feeds), Filter()
    for name, value in given:
        if value := value.strip():
            filter = _checked(filter & _read_parameter(name, value, values, watch))
    return filter


def read_period(text: str) -> tuple[datetime, datetime]:
    """The start and the end of a time as people type it."""
    if is_ambiguous(text):
        raise InputError(f"{text} could be read in two ways; write it like 2026-05-04")
    try:
        with suppress(InputError):
            if text[-1:].isalpha():
                return (moment := datetime.now(UTC).replace(microsecond=0) - parse_duration(text)), moment
        lost = _LOST_PLUS.fullmatch(text)
        start = read_date(f"{lost[1]}+{lost[2]}" if lost else text, partial=True)
        return start, start + next((span for form, span in _SPANS.items() if form.search(text)), _DAY)
    except (ValueError, ArithmeticError):
        raise InputError(
            f"{text!r} is not a time; write it like 2026-05-04, or 7d for seven days ago"
        ) from None


def _checked(filter: Filter) -> Filter:
    if len(filter.choices) > MOST_CHOICES:
        raise FilterError(
            f"a search takes up to {MOST_CHOICES} filters; list alternatives in one, with commas"
        )
    if len(filter.words.split("\n")) > MOST_CHOICES:
        raise FilterError(f"a search takes q up to {MOST_CHOICES} times")
    if (types := filter.values("activity")) and (roles := filter.values("role")):
        possible = dict.fromkeys(role for type in types for role in ACTIVITY_TYPES.get(type, ROLES))
        if possible.keys().isdisjoint(roles):
            raise FilterError(f"{types[0]} has no role {roles[0]}; it has {', '.join(possible)}")
    return filter


def _read_parameter(
    name: str, value: str, values: ValueReader, watch: Callable[[str], Filter] | None
) -> Filter:
    if name not in PARAMETERS:
        raise FilterError(f"there is no filter {name}; there are {', '.join(PARAMETERS)}")
    if re.search("[\ud800-\udfff]", value):
        raise FilterError(f"the value of {name} is not UTF-8")
    if name in LISTS:
        return _read_list(name, value, values)
    if name in FLAGS:
        if value.lower() not in _YES + _NO:
            raise FilterError(f"{name} is 1 or 0, not {value}")
        return Filter(about=name == "about", first=name == "first") if value.lower() in _YES else Filter()
    if name in ("since", "until"):
        start, end = read_period(value)
        return Filter(since=start) if name == "since" else Filter(until=end)
    if name == "q":
        parse_query(words := " ".join(value.split()))
        return Filter(words=words)
    if not watch:
        raise FilterError("a watch cannot be used here")
    return watch(value)


def _read_list(kind: str, listed: str, values: ValueReader) -> Filter:
    most = MOST_COMPANIES if kind == "company" else MOST_VALUES
    if listed.count(",") + listed.count("|") >= most:
        raise FilterError(f"{kind} takes up to {most:,} values")
    if not (ids := values.ids(kind, listed)):
        raise FilterError(f"{kind} has no value")
    if kind == "company":
        return with_companies(Filter(), ids, values.knowledge)
    if kind == "status" and (of_activities := set(ids) & set(STATUSES)):
        if of_activities != set(ids):
            raise FilterError("give an activity's status and an article's apart, not in one list")
        kind = "activity_status"
    return Filter().narrowed(kind, *ids)
