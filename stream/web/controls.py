"""The filter as a person sees it: a chip for each parameter, and controls that change it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from urllib.parse import parse_qsl

from aiohttp import web
from msgspec.structs import replace

from classifier.errors import InputError
from stream.archive.filter import AnyOf, Filter
from stream.archive.query import SYNTAX_HINT
from stream.archive.values import CHOICES, FilterError
from stream.feeds.subscriptions import Subscriptions, read_feed
from stream.filter_parameters import PARAMETERS
from stream.web.rendering import address, country, redirect, words
from stream.web.visit import Pairs, Visit

#: Where a menu stands while its parameter has several values.
_SEVERAL = "*"
_FLAGS = {"about": "About, not just mentioning", "first": "First of each story"}
_TYPED = ("q", "publisher", "since", "until")
_MOST_CHOICES, _MOST_NAMED = 250, 6


@dataclass(frozen=True)
class Chip:
    """One parameter of the address."""

    parameter: str
    typed: str
    #: The ids of which an article needs any, with their names.
    values: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    #: What the typed value could be instead, with names.
    suggestions: Pairs = field(default_factory=list)

    @property
    def pair(self) -> tuple[str, str]:
        return self.parameter, self.typed

    def __str__(self) -> str:
        names = list(self.values.values()) or [_FLAGS.get(self.parameter, self.typed)]
        rest = len(names) - _MOST_NAMED
        return " or ".join(names[:_MOST_NAMED]) + (f" or {rest:,} more" if rest > 0 else "")


class Controls:
    """A value that cannot be read keeps its place and its problem, and leaves the others as they are."""

    hint = SYNTAX_HINT
    flags = MappingProxyType({name: (label, PARAMETERS[name]) for name, label in _FLAGS.items()})

    def __init__(self, visit: Visit, pairs: Pairs) -> None:
        self._visit = visit
        # Links pick up parameters such as utm_source on their travels.
        known = dict.fromkeys(pair for pair in pairs if pair[0] in PARAMETERS)
        self.chips = [chip for pair in known if (chip := self._chip(*pair))]
        self.pairs = [chip.pair for chip in self.chips]
        self.problem = ""
        self.filter: Filter | None = None
        if not any(chip.problem for chip in self.chips):
            try:
                self.filter = visit.filter(self.pairs)
            except InputError as error:
                self.problem = str(error)

    def of(self, parameter: str) -> list[Chip]:
        return [chip for chip in self.chips if chip.parameter == parameter]

    def shown(self, parameter: str) -> str:
        """What the parameter's control holds."""
        chips = self.of(parameter)
        if parameter in _TYPED:
            return " ".join(chip.typed for chip in chips)
        if parameter in _FLAGS:
            return "1" if chips else ""
        if parameter == "company":
            return self.wording(parameter)
        values = [value for chip in chips for value in chip.values or [chip.typed]]
        return _SEVERAL if len(values) > 1 else "".join(values)

    def wording(self, parameter: str) -> str:
        return " and ".join(map(str, self.of(parameter)))

    def replacing(self, chip: Chip, value: str) -> Pairs:
        return [(chip.parameter, value) if pair == chip.pair else pair for pair in self.pairs]

    @cached_property
    def menus(self) -> dict[str, Pairs]:
        """The values on offer for each parameter that has a menu, with their names."""
        sectors = self._visit.model.taxonomy.sectors
        menus = {"sector": [(s.id, f"\u2003{s.name}" if s.parent else s.name) for s in sectors]}
        for kind in "country", "feed":
            totals = self._visit.archive.totals(kind, _MOST_CHOICES)
            named = [(t.value, country(t.value) if kind == "country" else t.name) for t in totals]
            menus[kind] = sorted(named, key=lambda choice: choice[1].casefold())
        menus |= {kind: [(value, words(value)) for value in values] for kind, values in CHOICES.items()}
        menus["activity"].sort()
        with self._visit.watches() as watches:
            return menus | {"watch": [(name, name) for name in watches.names()]}

    def _chip(self, parameter: str, typed: str) -> Chip | None:
        """None for one that changes nothing, such as `about=0`."""
        try:
            own = self._visit.filter([(parameter, typed)])
        except FilterError as error:
            return Chip(parameter, typed, problem=str(error), suggestions=error.suggestions)
        except InputError as error:
            return Chip(parameter, typed, problem=str(error))
        if parameter == "watch":
            return Chip(parameter, typed)
        values = {
            value: name for choice in own.choices for value, name in _named(self._visit, choice).items()
        }
        return None if own == Filter() else Chip(parameter, typed, values)


def chips_of(visit: Visit, filter: Filter) -> list[Chip]:
    """Of a filter that is already saved."""
    chips = [Chip(c.kind.removeprefix("activity_"), "", _named(visit, c)) for c in filter.choices]
    return chips + [Chip(*pair) for pair in replace(filter, choices=()).pairs()]


def apply(visit: Visit) -> web.Response:
    return redirect(address("/", submitted(visit, visit.url.query)))


def submitted(visit: Visit, form: Mapping[str, str]) -> Pairs:
    """The parameters that the controls now stand for. One that was changed replaces its earlier values."""
    before, pairs = Controls(visit, parse_qsl(form.get("was", ""))), []
    for parameter in PARAMETERS:
        chosen = form.get(parameter, "").strip()
        unchanged = chosen == before.shown(parameter).strip()
        values = [chip.typed for chip in before.of(parameter)] if unchanged else [chosen]
        if values and (another := form.get(f"or-{parameter}", "").strip()):
            values[-1] = f"{values[-1]},{another}".lstrip(",")
        pairs += [(parameter, value) for value in values if value]
    return pairs


def _named(visit: Visit, choice: AnyOf) -> dict[str, str]:
    """A portfolio has thousands of values, so only those that are shown get their names."""
    shown = {value: _name(visit, choice.kind, value) for value in choice.values[:_MOST_NAMED]}
    return {value: shown.get(value, value) for value in choice.values}


def _name(visit: Visit, kind: str, value: str) -> str:
    model = visit.model
    if kind == "sector" and value in model.taxonomy:
        return model.taxonomy[value].name
    if kind == "company" and (known := model.knowledge.by_id.get(value)):
        return known.name
    if kind == "feed" and not visit.archive.total(kind, value):
        with Subscriptions(visit.settings.home) as subscriptions:
            return feed.name if (feed := read_feed(subscriptions.db, value)) else value
    if kind in ("sector", "company", "feed", "publisher"):
        return total.name if (total := visit.archive.total(kind, value)) else value
    return country(value) if kind == "country" else words(value)
