"""The one filter of the console, the API, `export`, `tail` and watches."""

from collections.abc import Iterator
from datetime import datetime
from itertools import product
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from stream.archive.keys import END, key_at

#: These kinds hold of one company in one activity.
LINKED = ("company", "activity", "role", "activity_status")


class AnyOf(Struct, frozen=True):
    """Ids of one kind: sector, company, activity, role, activity_status, country, feed, publisher, status."""

    kind: str
    values: tuple[str, ...]


class Condition(NamedTuple):
    """One `Involvement` of the article must meet all of it. An empty set allows anything."""

    companies: frozenset[str]
    activities: frozenset[str]
    roles: frozenset[str]
    statuses: frozenset[str]
    about: bool


class Filter(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An article must pass all of it."""

    words: str = ""
    choices: tuple[AnyOf, ...] = ()
    #: A company must be a subject or a party, and words must be in the headline or the lead.
    about: bool = False
    #: Only the first article of each story.
    first: bool = False
    since: datetime | None = None
    #: Exclusive.
    until: datetime | None = None
    #: Pairs of a company and the chosen one that it counts as.
    subsidiaries: tuple[tuple[str, str], ...] = ()

    def __and__(self, other: "Filter") -> "Filter":
        return Filter(
            words="\n".join(filter(None, (self.words, other.words))),
            choices=tuple(dict.fromkeys(self.choices + other.choices)),
            about=self.about or other.about,
            first=self.first or other.first,
            since=max(filter(None, (self.since, other.since)), default=None),
            until=min(filter(None, (self.until, other.until)), default=None),
            subsidiaries=tuple(dict.fromkeys(self.subsidiaries + other.subsidiaries)),
        )

    def narrowed(self, kind: str, *values: str) -> Self:
        """To the articles with any of these values. For companies, see `companies.with_companies`."""
        choice = AnyOf(kind, tuple(dict.fromkeys(values)))
        return replace(self, choices=tuple(dict.fromkeys([*self.choices, choice])))

    def values(self, kind: str) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(v for choice in self.choices if choice.kind == kind for v in choice.values)
        )

    def pairs(self) -> list[tuple[str, str]]:
        """The parameters of an address that gives this filter."""
        pairs = [("q", line) for line in self.words.split("\n") if line]
        pairs += [(c.kind.removeprefix("activity_"), ",".join(c.values)) for c in self.choices]
        pairs += [(name, "1") for name in ("about", "first") if getattr(self, name)]
        times = {"since": self.since, "until": self.until}
        return pairs + [(name, f"{time:%Y-%m-%dT%H:%M:%SZ}") for name, time in times.items() if time]

    def key_range(self) -> tuple[int, int]:
        """From the first key that its times allow, to the first that they do not."""
        return key_at(self.since) if self.since else 0, key_at(self.until) if self.until else END

    def groups(self) -> Iterator[tuple[str, frozenset[str]]]:
        """Each choice's kind and the values that satisfy it, subsidiaries included."""
        for choice in self.choices:
            values = frozenset(choice.values)
            if choice.kind == "company":
                values |= {company for company, owner in self.subsidiaries if owner in values}
            yield choice.kind, values

    def conditions(self) -> list[Condition]:
        """What the groups leave unsaid: that the company is a party, or that the article is about it."""
        groups = list(self.groups())
        linked = [[values for own, values in groups if own == kind] for kind in LINKED]
        about = self.about and bool(linked[0])
        if sum(map(bool, linked)) + about < 2:
            return []
        each = product(*(sets or [frozenset[str]()] for sets in linked))
        return [
            Condition(companies, types, roles, statuses, about) for companies, types, roles, statuses in each
        ]
