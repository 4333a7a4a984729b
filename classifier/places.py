"""Countries with their names, adjectives and best-known places."""

from functools import cache
from typing import Final

from msgspec import Struct

from classifier.english.place_words import ORDINARY_ENDINGS
from classifier.english.words import STOP_WORDS
from classifier.formats.bundled import items, rows
from classifier.text.tokens import fold, tokenise

#: The word class of words that open a place's name.
PLACE_START: Final = 1 << 29
_COLUMNS = ("names", "adjectives", "places")


class Place(Struct, frozen=True, array_like=True, gc=False):
    #: Empty for a region or a phrase that only sounds like a country's.
    country: str
    #: Its column in `places.tsv`.
    kind: str
    #: The folded words of its name, after the first.
    rest: list[str]


#: By first word, longest name first. Of equal names, the doubtful reading comes first.
Gazetteer = dict[str, list[Place]]


def place_key(token: str) -> str:
    return fold(token).replace(".", "")


@cache
def gazetteer() -> Gazetteer:
    """The bundled one."""
    table = list(rows("places.tsv"))
    places: Gazetteer = {}
    for kind in ("doubtful", *_COLUMNS, "other places", "signs"):
        for row in table:
            for name in items(place_key(row[kind])):
                first, *rest = name.split()
                places.setdefault(first, []).append(Place(row["country"], kind, rest))
    for namesakes in places.values():
        if len(namesakes) > 1:
            namesakes.sort(key=lambda place: -len(place.rest))
    return places


def place_words() -> set[str]:
    """The last word of each place's name or adjective, where it is no ordinary word."""
    names = (name for row in rows("places.tsv") for column in _COLUMNS for name in items(row[column]))
    words = {fold(next(token for token in reversed(tokenise(name)) if token != ".")) for name in names}
    return words - ORDINARY_ENDINGS - STOP_WORDS | {"us"}


@cache
def country_names() -> dict[str, str]:
    """By ISO 3166 code."""
    return {row["country"]: items(row["names"])[0] for row in rows("places.tsv") if row["country"]}


def country_code(typed: str) -> str | None:
    """Of a code or a name as someone types it: `se`, `Sweden`, `U.K.`."""
    key = place_key(typed.strip())
    for row in rows("places.tsv"):
        if row["country"] and key in (row["country"].lower(), *items(place_key(row["names"]))):
            return row["country"]
    return None
