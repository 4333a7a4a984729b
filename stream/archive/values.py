"""From sectors, companies, feeds and the like as people type them, to their ids."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from classifier import places
from classifier.activity_types import ACTIVITY_TYPES, ROLES, STATUSES
from classifier.errors import InputError
from classifier.spellings import SectorSpellings
from classifier.text.tokens import fold, slug
from stream.archive.companies import companies_called, meanings
from stream.archive.interface import Archive

if TYPE_CHECKING:
    from classifier.knowledge import Knowledge
    from classifier.model.file import Model

CHOICES: dict[str, tuple[str, ...]] = {
    "activity": tuple(ACTIVITY_TYPES),
    "role": ROLES,
    "status": (*STATUSES, "tagged", "no_sector", "other_language", "no_text"),
}
_MOST_SUGGESTED, _MOST_COMPARED = 3, 10_000
#: A name has at most this many commas, and this many characters.
_COMMAS, _LONGEST = 3, 300


class FilterError(InputError):
    """A parameter cannot be used. Each suggestion is a value to put in its place, with its name."""

    def __init__(self, message: str, suggestions: Iterable[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


class Feed(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str: ...


class Feeds(Protocol):
    """The subscriptions. A feed among them may have no articles in the archive yet."""

    def __iter__(self) -> Iterator[Feed]: ...

    def find(self, typed: str) -> Feed | None: ...


def host_of(text: str) -> str:
    """`example.com`, from that or from any address on the site."""
    try:
        host = urlsplit(text if "//" in text else f"//{text}").hostname or text
    except ValueError:
        host = text
    return host.removeprefix("www.")


class ValueReader:
    """An alert on a misspelling would never fire, so one is an error wherever the values are known."""

    def __init__(
        self, archive: Archive, model: Callable[[], "Model"] | None, feeds: Callable[[], Feeds] | None
    ) -> None:
        self._archive = archive
        self._model = model
        self._feeds = feeds and cache(feeds)

    @cached_property
    def knowledge(self) -> "Knowledge | None":
        return self._model().knowledge if self._model else None

    @cached_property
    def _sectors(self) -> SectorSpellings | None:
        return SectorSpellings(self._model().taxonomy) if self._model else None

    def ids(self, kind: str, listed: str) -> list[str]:
        """Commas and bars part a list, unless they are in a name such as "Tesla, Inc."."""
        if self._archive.total(kind, listed):
            return [listed]
        ids = []
        for run in re.split(r"\||,(?! )", listed):
            pieces = [piece.strip() for piece in run.split(",") if piece.strip()]
            while pieces:
                sizes = range(min(len(pieces), _COMMAS + 1), 0, -1)
                names = ((size, self._find(kind, ", ".join(pieces[:size]))) for size in sizes)
                size, id = next((pair for pair in names if pair[1]), (1, None))
                ids.append(id or self._as_typed(kind, pieces[0], listed))
                del pieces[:size]
        return ids

    def _find(self, kind: str, typed: str) -> str | None:
        """The one value that this surely means."""
        if len(typed) > _LONGEST:
            return None
        if kind == "company":
            found = meanings(self._archive, self.knowledge, typed)
            return found[0][0] if len(found) == 1 else None
        for spelling in typed, typed.lower(), typed.upper():
            if self._archive.total(kind, spelling):
                return spelling
        if total := self._archive.named(kind, typed):
            return total.value
        if kind == "sector" and self._sectors:
            return self._sectors.find(typed)
        if kind == "feed" and self._feeds:
            return feed.id if (feed := self._feeds().find(typed)) else None
        fixed = _fixed_values(kind).get(slug(typed))
        return fixed or (places.country_code(typed) if kind == "country" else None)

    def _as_typed(self, kind: str, typed: str, listed: str) -> str:
        """For an item that was not found. Each suggestion mends it, and keeps the rest of the list."""
        if kind == "feed" and self._feeds and "://" in listed:
            # An address may hold a token, so it is not repeated.
            raise FilterError("no feed has that address; `feeds list` shows them")
        if error := self._refusal(kind, typed):
            item = rf"(?:^|(?<=[,|]))\s*{re.escape(typed)}\s*(?=$|[,|])"
            before, after = re.split(item, listed, maxsplit=1)
            raise FilterError(str(error), [(before + id + after, name) for id, name in error.suggestions])
        return host_of(typed) if kind == "publisher" else typed

    def _refusal(self, kind: str, typed: str) -> FilterError | None:
        if len(typed) > _LONGEST:
            return FilterError(f"a {kind} has up to {_LONGEST} characters")
        if kind == "company":
            return self._company_refusal(typed)
        if kind == "sector" and self._sectors:
            return _sector_refusal(self._sectors, typed)
        if kind == "feed" and self._feeds:
            known = {total.value: total.name for total in self._archive.totals(kind, _MOST_COMPARED)}
            known |= {feed.id: feed.name for feed in self._feeds()}
            return _unknown(kind, typed, _spelt_like(typed, known, 0.6), "`feeds list` shows them")
        if values := _fixed_values(kind):
            near = [
                values[key] for key in difflib.get_close_matches(slug(typed), values, _MOST_SUGGESTED, 0.7)
            ]
            advice = f"there are {', '.join(CHOICES[kind])}" if kind in CHOICES else "give a code such as SE"
            return _unknown(kind, typed, {value: value for value in near}, advice)
        return None

    def _company_refusal(self, typed: str) -> FilterError | None:
        archive, knowledge = self._archive, self.knowledge
        if found := meanings(archive, knowledge, typed):
            choices = " or ".join(f"{name} ({id})" for id, name in found)
            return FilterError(f"the company {typed} could be {choices}", found)
        if not knowledge:
            return None
        near = {t.value: t.name for t in companies_called(archive, knowledge, typed, _MOST_SUGGESTED)}
        near |= {company.id: company.name for company in knowledge.suggestions(typed)}
        near |= _spelt_like(typed, {t.value: t.name for t in archive.totals("company", 1000, typed[0])}, 0.8)
        return _unknown("company", typed, near, "neither the model nor the archive knows it")


def _sector_refusal(sectors: SectorSpellings, typed: str) -> FilterError | None:
    try:
        sectors.id_of(typed)
    except InputError as error:
        offered = [(id, id) for id in sectors.meanings(typed)]
        return FilterError(str(error), offered or [(own.id, own.name) for own in sectors.suggestions(typed)])
    return None


def _spelt_like(typed: str, names: Mapping[str, str], cutoff: float) -> dict[str, str]:
    """Of these names by id, the closest."""
    ids = {fold(name): id for id, name in names.items()}
    close = difflib.get_close_matches(fold(typed), ids, _MOST_SUGGESTED, cutoff)
    return {ids[name]: names[ids[name]] for name in close}


def _unknown(kind: str, typed: str, near: Mapping[str, str], otherwise: str) -> FilterError:
    offered = list(near.items())[:_MOST_SUGGESTED]
    advice = f"did you mean {' or '.join(name for _, name in offered)}?" if offered else otherwise
    return FilterError(f"there is no {kind} {typed}; {advice}", offered)


@cache
def _fixed_values(kind: str) -> Mapping[str, str]:
    """By slug. Empty for a kind whose values come from the model or the news."""
    if kind == "country":
        return {slug(name): code for code, name in places.country_names().items()}
    return {slug(value): value for value in CHOICES.get(kind, ())}
