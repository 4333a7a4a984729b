"""The full-text index: what it holds for an article, and how a query is put to it.

It keeps no copy, and forgets an article only when given the same terms again. A change to them therefore
needs a migration that rebuilds it.
"""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from stream.archive.facets import ALL, Facet
from stream.archive.keys import PER_DAY
from stream.archive.query import Either, Every, Query, Term, Without
from stream.archive.words import capitals_in, lead_and_rest, plain
from stream.records.event import Event

PER_WEEK = 7 * PER_DAY
#: It starts each filter's word. Plain text has no such sign, and so cannot pose as a filter.
_MARK = "§"
#: A word that no article has.
NOTHING = _MARK


def index_row(key: int, event: Event, passed: Iterable[Facet]) -> tuple[int, str, str, str, str]:
    title, lead, rest = map(plain, (event.title, *lead_and_rest(event.text)))
    capitals = sorted(capitals_in(f"{title} {lead} {rest}"))
    filters = [*map(facet_word, passed), week_word(key // PER_WEEK), *map(_capitals_word, capitals)]
    return key, title, lead, rest, " ".join(filters)


@lru_cache(8192)
def facet_word(facet: Facet) -> str:
    return _MARK + blake2b("\n".join(facet).encode(errors="replace"), digest_size=7).hexdigest()


def week_word(week: int) -> str:
    return f"{_MARK}w{week}"


def any_of(kind: str, values: Iterable[str]) -> str:
    return either(facet_word((kind, value)) for value in values)


def either(expressions: Iterable[str]) -> str:
    return f"({' OR '.join(expressions)})"


def expression(query: Query, about: bool, also: Iterable[str] = ()) -> str:
    """With the further expressions that must match."""
    parts = query.parts if isinstance(query, Every) else (query,)
    wanted = [*also, *(_wanted(part, about) for part in parts if not isinstance(part, Without))]
    unwanted = [_wanted(part.part, about=False) for part in parts if isinstance(part, Without)]
    whole = f"({' AND '.join(wanted) or facet_word(ALL)})"
    return f"({whole} NOT {either(unwanted)})" if unwanted else whole


def _wanted(query: Query, about: bool) -> str:
    match query:
        case Term(_, spellings, capitals):
            columns = "{title lead}:" if about else ""
            spelt = either(f'{columns}"{spelling}"' for spelling in spellings)
            return f"({' AND '.join([spelt, *map(_capitals_word, capitals)])})" if capitals else spelt
        case Either(parts):
            return either(_wanted(part, about) for part in parts)
    return expression(query, about)


def _capitals_word(word: str) -> str:
    return f"{_MARK}{word}"
