"""A filter from the names and values of an address or a command line."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from dateutil.relativedelta import relativedelta

from classifier.errors import InputError
from classifier.formats.dates import is_ambiguous, parse_date
from classifier.text.tokens import fold
from stream.archive.query import parse_query
from stream.archive.search import Filter
from stream.archive.store import Archive
from stream.archive.terms import Facet
from stream.archive.trends import total, totals
from stream.durations import parse_duration

if TYPE_CHECKING:
    from classifier.model.file import Model

KINDS = ("sector", "company", "activity", "country", "feed", "publisher", "status")
MOST_FACETS = 16
_MOST_SUGGESTED = 5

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
    archive: Archive, given: Iterable[tuple[str, str]], model: "Callable[[], Model] | None" = None
) -> Filter:
    """Empty values are left out. A value may be an id or a name, in any letter case.

    The model is asked for the sectors and companies that the archive does not know by that spelling.
    """
    pairs = [(name, value.strip()) for name, value in given if value.strip()]
    for name in {name for name, _ in pairs} - {*KINDS, "q", "since", "until"}:
        raise InputError(f"there is no filter {name}; there are q, since, until, {', '.join(KINDS)}")
    for name in (name for name, value in pairs if re.search("[\ud800-\udfff]", value)):
        raise InputError(f"the value of {name} is not UTF-8")
    if len(facets := [pair for pair in pairs if pair[0] in KINDS]) > MOST_FACETS:
        raise InputError(f"a search takes up to {MOST_FACETS} filters")
    words, times = " ".join(value for name, value in pairs if name == "q"), dict(pairs)
    parse_query(words)
    return Filter(
        words=words,
        facets=tuple(dict.fromkeys(_resolve(archive, *facet, model) for facet in facets)),
        since=_period(times["since"])[0] if "since" in times else None,
        until=_period(times["until"])[1] if "until" in times else None,
    )


def _resolve(archive: Archive, kind: str, value: str, model: "Callable[[], Model] | None") -> Facet:
    for spelling in value, value.lower(), value.upper():
        if total(archive, (kind, spelling)):
            return kind, spelling
    if kind == "publisher":
        return kind, _host(value)
    sql = """SELECT value FROM totals INDEXED BY totals_by_name
             WHERE kind = ? AND folded = ? ORDER BY articles DESC LIMIT 1"""
    found = archive.scalar(sql, kind, fold(value))
    if not found and model and kind == "sector":
        from classifier.spellings import SectorSpellings

        found = SectorSpellings(model().taxonomy).id_of(value)
    if not found and model and kind == "company":
        known = model().knowledge.find(value)
        found = known.id if known else _company_starting(archive, value)
    return kind, found or value


def _company_starting(archive: Archive, words: str) -> str | None:
    found = totals(archive, "company", _MOST_SUGGESTED, f"{words} ")
    if len(found) > 1:
        raise InputError(f"the company {words} could be {' or '.join(company.name for company in found)}")
    return found[0].value if found else None


def _host(text: str) -> str:
    """`example.com`, from that or from any address on the site."""
    try:
        host = urlsplit(text if "//" in text else f"//{text}").hostname or text
    except ValueError:
        host = text
    return host.removeprefix("www.")


def _period(text: str) -> tuple[datetime, datetime]:
    """Its start and its end."""
    if is_ambiguous(text):
        raise InputError(f"{text} could be read in two ways; write it like 2026-05-04")
    try:
        with suppress(InputError):
            if text[-1].isalpha():
                return (moment := datetime.now(UTC) - parse_duration(text)), moment
        start = parse_date(f"{parts[1]}+{parts[2]}" if (parts := _LOST_PLUS.fullmatch(text)) else text)
        return start, start + next((span for form, span in _SPANS.items() if form.search(text)), _DAY)
    except (ValueError, ArithmeticError):
        raise InputError(
            f"{text!r} is not a time; write it like 2026-05-04, or 7d for seven days ago"
        ) from None
