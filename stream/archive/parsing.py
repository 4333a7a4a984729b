"""A filter from the names and values of an address or a command line."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from dateutil.relativedelta import relativedelta

from classifier import places
from classifier.activity_types import ACTIVITY_TYPES, ROLES, STATUSES
from classifier.errors import InputError
from classifier.formats.dates import is_ambiguous, read_date
from classifier.spellings import SectorSpellings
from classifier.text.tokens import fold, slug
from stream.archive.companies import companies_called, meanings, with_companies
from stream.archive.filter import Filter
from stream.archive.interface import Archive
from stream.archive.query import parse_query
from stream.durations import parse_duration

if TYPE_CHECKING:
    from classifier.knowledge import Knowledge
    from classifier.model.file import Model

__all__ = [
    "CHOICES",
    "FLAGS",
    "PARAMETERS",
    "FilterError",
    "host_of",
    "read_filter",
    "read_leniently",
    "read_period",
    "with_companies",
]

PARAMETERS = {
    "q": 'Words: "exact", OR, -excluded, (brackets).',
    "sector": "A sector's id or name. A list with commas means any of them.",
    "company": "A company's id, name or ticker, subsidiaries included. A list with commas means any of them.",
    "activity": "Such as layoff, or layoff,closure. A company that is given must be a party to it.",
    "role": "The company's role in the activity, such as buyer.",
    "status": "The activity's (possible, announced, abandoned) or the article's (such as no_sector).",
    "country": "A code or a name, such as SE, or SE,NO for either.",
    "feed": "A feed's id or name.",
    "publisher": "A host, such as example.com.",
    "about": "Only articles about the company or the words, not those that merely mention them.",
    "first": "Only the first article of each story.",
    "since": "Such as 2026-05-04, or 7d for seven days ago.",
    "until": "Like since. A date includes its whole day.",
    "watch": "The name of a watch, whose filter applies as well.",
}
FLAGS = ("about", "first")
CHOICES: dict[str, tuple[str, ...]] = {
    "activity": tuple(ACTIVITY_TYPES),
    "role": ROLES,
    "status": (*STATUSES, "tagged", "no_sector", "other_language", "no_text"),
}
MOST_CHOICES, MOST_COMPANIES, MOST_VALUES = 16, 10_000, 250
_MOST_SUGGESTED = 3
#: A name has at most this many commas, and this many characters.
_COMMAS, _LONGEST = 3, 300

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

Pairs = Iterable[tuple[str, str]]
ModelSource = Callable[[], "Model"] | None
WatchSource = Callable[[str], Filter] | None


class FilterError(InputError):
    """One parameter cannot be used. Each suggestion is a value to put in its place, with its name."""

    def __init__(self, message: str, suggestions: Iterable[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.parameter = self.value = ""
        self.suggestions = list(suggestions)


def read_filter(
    archive: Archive, given: Pairs, model: ModelSource = None, watch: WatchSource = None
) -> Filter:
    """Without a model, a sector or company that the archive does not know is taken for an id."""
    filter, errors = read_leniently(archive, given, model, watch)
    if errors:
        raise errors[0]
    return filter


def read_leniently(
    archive: Archive, given: Pairs, model: ModelSource = None, watch: WatchSource = None
) -> tuple[Filter, list[FilterError]]:
    """The filter of the parameters that can be used, and an error for each other. Empty ones are left out."""
    reader, filter, errors = _Reader(archive, model, watch), Filter(), []
    for name, value in ((name, value) for name, value in given if value.strip()):
        try:
            filter = _checked(filter & reader.read(name, value.strip()))
        except InputError as cause:
            error = cause if isinstance(cause, FilterError) else FilterError(str(cause))
            error.parameter, error.value = name, value
            errors.append(error)
    return filter, errors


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


def host_of(text: str) -> str:
    """`example.com`, from that or from any address on the site."""
    try:
        host = urlsplit(text if "//" in text else f"//{text}").hostname or text
    except ValueError:
        host = text
    return host.removeprefix("www.")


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


class _Reader:
    def __init__(self, archive: Archive, model: ModelSource, watch: WatchSource) -> None:
        self._archive = archive
        self._model = model
        self._watch = watch

    @cached_property
    def _knowledge(self) -> "Knowledge | None":
        return self._model().knowledge if self._model else None

    @cached_property
    def _sectors(self) -> SectorSpellings | None:
        return SectorSpellings(self._model().taxonomy) if self._model else None

    def read(self, name: str, value: str) -> Filter:
        if name not in PARAMETERS:
            raise FilterError(f"there is no filter {name}; there are {', '.join(PARAMETERS)}")
        if re.search("[\ud800-\udfff]", value):
            raise FilterError(f"the value of {name} is not UTF-8")
        if name == "q":
            parse_query(words := " ".join(value.split()))
            return Filter(words=words)
        if name in FLAGS:
            if value.lower() not in _YES + _NO:
                raise FilterError(f"{name} is 1 or 0, not {value}")
            return Filter(about=name == "about", first=name == "first") if value.lower() in _YES else Filter()
        if name in ("since", "until"):
            start, end = read_period(value)
            return Filter(since=start) if name == "since" else Filter(until=end)
        if name == "watch":
            if not self._watch:
                raise FilterError("a watch cannot be used here")
            return self._watch(value)
        return self._choice(name, value)

    def _choice(self, kind: str, value: str) -> Filter:
        most = MOST_COMPANIES if kind == "company" else MOST_VALUES
        if value.count(",") + value.count("|") >= most:
            raise FilterError(f"{kind} takes up to {most:,} values")
        if not (ids := self._listed(kind, value)):
            raise FilterError(f"{kind} has no value")
        if kind == "company":
            return with_companies(Filter(), ids, self._knowledge)
        if kind == "status" and (of_activities := set(ids) & set(STATUSES)):
            if of_activities != set(ids):
                raise FilterError("give an activity's status and an article's apart, not in one list")
            kind = "activity_status"
        return Filter().narrowed(kind, *ids)

    def _listed(self, kind: str, value: str) -> list[str]:
        """Commas and bars part a list, unless they are in a name such as "Tesla, Inc."."""
        if self._archive.total(kind, value):
            return [value]
        ids = []
        for run in re.split(r"\||,(?! )", value):
            pieces = [piece.strip() for piece in run.split(",") if piece.strip()]
            while pieces:
                sizes = range(min(len(pieces), _COMMAS + 1), 0, -1)
                names = ((size, self._named(kind, ", ".join(pieces[:size]))) for size in sizes)
                size, id = next((pair for pair in names if pair[1]), (1, None))
                ids.append(id or self._within(kind, pieces[0], value))
                del pieces[:size]
        return ids

    def _named(self, kind: str, typed: str) -> str | None:
        """The one value that this surely means."""
        if len(typed) > _LONGEST:
            return None
        if kind == "company":
            found = meanings(self._archive, self._knowledge, typed)
            return found[0][0] if len(found) == 1 else None
        for spelling in typed, typed.lower(), typed.upper():
            if self._archive.total(kind, spelling):
                return spelling
        if total := self._archive.named(kind, typed):
            return total.value
        if kind == "sector" and self._sectors:
            return self._sectors.find(typed)
        return _spellings(kind).get(slug(typed)) or (
            places.country_code(typed) if kind == "country" else None
        )

    def _within(self, kind: str, typed: str, whole: str) -> str:
        """A suggestion mends this item of the list, and keeps the others."""
        try:
            return self._unnamed(kind, typed)
        except FilterError as error:
            before, after = re.split(rf"(?:^|(?<=[,|]))\s*{re.escape(typed)}\s*(?=$|[,|])", whole, maxsplit=1)
            error.suggestions = [(before + value + after, name) for value, name in error.suggestions]
            raise

    def _unnamed(self, kind: str, typed: str) -> str:
        """An alert on a misspelling would never fire, so it is an error wherever the values are known."""
        if len(typed) > _LONGEST:
            raise FilterError(f"a {kind} has up to {_LONGEST} characters")
        if kind == "company":
            self._refuse_company(typed)
        elif kind == "sector" and self._sectors:
            return self._sectors.id_of(typed)
        elif spellings := _spellings(kind):
            near = difflib.get_close_matches(slug(typed), spellings, _MOST_SUGGESTED, 0.7)
            offered = [(value, value) for value in dict.fromkeys(spellings[key] for key in near)]
            advice = f"there are {', '.join(CHOICES[kind])}" if kind in CHOICES else "give a code such as SE"
            raise _unknown(kind, typed, offered, advice)
        return host_of(typed) if kind == "publisher" else typed

    def _refuse_company(self, typed: str) -> None:
        knowledge = self._knowledge
        if found := meanings(self._archive, knowledge, typed):
            choices = " or ".join(f"{name} ({id})" for id, name in found)
            raise FilterError(f"the company {typed} could be {choices}", found)
        if knowledge:
            near = {
                t.value: t.name for t in companies_called(self._archive, knowledge, typed, _MOST_SUGGESTED)
            }
            near |= {company.id: company.name for company in knowledge.suggestions(typed)}
            seen = {fold(t.name): t for t in self._archive.totals("company", 1000, typed[0])}
            for name in difflib.get_close_matches(fold(typed), seen, _MOST_SUGGESTED, 0.8):
                near.setdefault(seen[name].value, seen[name].name)
            advice = "neither the model nor the archive knows it"
            raise _unknown("company", typed, list(near.items())[:_MOST_SUGGESTED], advice)


def _unknown(kind: str, typed: str, near: Sequence[tuple[str, str]], otherwise: str) -> FilterError:
    advice = f"did you mean {' or '.join(name for _, name in near)}?" if near else otherwise
    return FilterError(f"there is no {kind} {typed}; {advice}", near)


@cache
def _spellings(kind: str) -> Mapping[str, str]:
    """Of the kinds whose values are fixed."""
    if kind == "country":
        return {slug(name): code for code, name in places.country_names().items()}
    return {slug(value): value for value in CHOICES.get(kind, ())}
