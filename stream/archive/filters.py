"""A filter from the names and values of an address or a command line."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from classifier.corpus.dates import is_ambiguous, parse_date
from classifier.errors import InputError
from stream.archive.query import parse_query
from stream.archive.removal import publisher_named
from stream.archive.search import Filter
from stream.archive.store import Archive
from stream.archive.terms import Facet, folded
from stream.archive.trends import total
from stream.durations import parse_duration

KINDS = ("sector", "company", "activity", "country", "feed", "publisher", "status")
MOST_FACETS = 16


def read_filter(archive: Archive, given: Iterable[tuple[str, str]]) -> Filter:
    """Empty values are left out. A value may be an id or a name, in any letter case."""
    pairs = [(name, value.strip()) for name, value in given if value.strip()]
    for name in {name for name, _ in pairs} - {*KINDS, "q", "since", "until"}:
        raise InputError(f"there is no filter {name}; there are q, since, until, {', '.join(KINDS)}")
    if len(facets := [pair for pair in pairs if pair[0] in KINDS]) > MOST_FACETS:
        raise InputError(f"a search takes up to {MOST_FACETS} filters")
    words, times = " ".join(value for name, value in pairs if name == "q"), dict(pairs)
    parse_query(words)
    return Filter(
        words=words,
        facets=tuple(dict.fromkeys(_resolve(archive, *facet) for facet in facets)),
        since=_time(times["since"]) if "since" in times else None,
        until=_time(times["until"], whole_day=True) if "until" in times else None,
    )


def _resolve(archive: Archive, kind: str, value: str) -> Facet:
    for spelling in value, value.lower(), value.upper():
        if total(archive, (kind, spelling)):
            return kind, spelling
    if kind == "publisher":
        return kind, publisher_named(value)
    sql = """SELECT value FROM totals INDEXED BY totals_by_name
             WHERE kind = ? AND folded = ? ORDER BY articles DESC LIMIT 1"""
    return kind, archive.scalar(sql, kind, folded(value)) or value


def _time(text: str, whole_day: bool = False) -> datetime:
    if is_ambiguous(text):
        raise InputError(f"{text} could be read in two ways; write it like 2026-05-04")
    try:
        if text[-1].isalpha() and text[0].isdigit() and ":" not in text:
            return datetime.now(UTC) - parse_duration(text)
        return parse_date(text) + timedelta(days=whole_day and ":" not in text and not _is_stamp(text))
    except (ValueError, OverflowError, InputError):
        raise InputError(
            f"{text!r} is not a time; write it like 2026-05-04, or 7d for seven days ago"
        ) from None


def _is_stamp(text: str) -> bool:
    return text.isdigit() and len(text) > len("20260504")
