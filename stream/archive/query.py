"""What people type into a search box, as a tree."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from classifier.english.inflections import inflections
from classifier.errors import InputError
from stream.archive.words import capitals_in, words_of

SYNTAX_HINT = 'All the words must occur. Use "quotes" for exact words, OR, -word to exclude, and (brackets).'
MOST_WORDS = 200
_DEEPEST = 8

_QUOTES = str.maketrans("“”„«»", '"""""')
_TOKEN = re.compile(
    r"""(?P<minus>[-–—−‑])(?=\S)|(?P<sign>[()|])|"(?P<quoted>[^"]*)"?"""
    r"""|(?<![^\s(–—−-])['‘](?P<single>[^'‘’"]+)['’](?![^\s)])|(?P<word>[^\s"()|]+)"""
)
_OPERATORS = ("AND", "OR", "NOT")
#: What other search boxes take: tesc*, title:tesco and !aldi.
_FOREIGN = re.compile(r"\w\*$|^([a-z]+:|!)[^\W\d]")
_SHOUTED = re.compile(r"[A-Z]{4}")


class Term(Struct, frozen=True):
    """A word or a phrase."""

    typed: str
    #: One of them must occur.
    spellings: tuple[str, ...]
    #: These must occur in capitals as well.
    capitals: tuple[str, ...] = ()


class Every(Struct, frozen=True):
    parts: tuple["Query", ...]


class Either(Struct, frozen=True):
    parts: tuple["Query", ...]


class Without(Struct, frozen=True):
    part: "Query"


Query = Term | Every | Either | Without
#: A term, a bracket or an operator.
_Token = Term | str


@lru_cache(64)
def parse_query(text: str) -> Every:
    """OR joins its neighbours. Each line is a query of its own, so that two filters can be combined."""
    lines = text.translate(_QUOTES).split("\n")
    return Every(tuple(part for line in lines if line.strip() for part in _Parser(line).whole().parts))


def wanted_terms(query: Query) -> Iterator[Term]:
    """All but the excluded."""
    if isinstance(query, Term):
        yield query
    elif not isinstance(query, Without):
        for part in query.parts:
            yield from wanted_terms(part)


class _Parser:
    def __init__(self, text: str) -> None:
        if len(words_of(text).split()) > MOST_WORDS:
            raise InputError(f"a search takes up to {MOST_WORDS} words")
        #: The next token is the last.
        self._left = _tokens(text)[::-1]

    def whole(self) -> Every:
        query = self._every(0)
        if self._left:
            raise _not_understood("a bracket closes that was not opened")
        return query

    def _every(self, depth: int) -> Every:
        parts = [self._either(depth)]
        while self._left and self._left[-1] != ")":
            self._take("AND")
            parts.append(self._either(depth))
        return Every(tuple(parts))

    def _either(self, depth: int) -> Query:
        parts = [self._one(depth)]
        while self._take("OR"):
            parts.append(self._one(depth))
        return Either(tuple(parts)) if len(parts) > 1 else parts[0]

    def _one(self, depth: int) -> Query:
        excluded = False
        while self._take("NOT"):
            excluded = True
        query: Query
        if self._take("("):
            if depth == _DEEPEST:
                raise _not_understood(f"brackets go up to {_DEEPEST} deep")
            query = self._every(depth + 1)
            if not self._take(")"):
                raise _not_understood("a bracket is not closed")
        elif isinstance(token := self._left.pop() if self._left else "", Term):
            query = token
        else:
            raise _not_understood(f"a word is missing {f'before {token}' if token else 'at its end'}")
        return Without(query) if excluded else query

    def _take(self, sign: str) -> bool:
        if found := self._left[-1:] == [sign]:
            self._left.pop()
        return found


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    found = [m for m in _TOKEN.finditer(text) if m["minus"] or m["sign"] or words_of(m[0])]
    for match, following in zip(found, [*found[1:], None], strict=False):
        word = match["word"]
        after_a_word = bool(tokens) and (isinstance(tokens[-1], Term) or tokens[-1] == ")")
        before_a_word = following is not None and following["sign"] in (None, "(")
        if match["minus"]:
            if following and following.start() == match.end() and not following["minus"]:
                tokens.append("NOT")
        elif match["sign"]:
            tokens.append(match["sign"].replace("|", "OR"))
        elif not word:
            tokens.append(_exactly(match["quoted"] or match["single"]))
        elif word in _OPERATORS or (
            word.upper() in _OPERATORS and before_a_word and (after_a_word or tokens[-1:] == ["AND"])
        ):
            tokens.append(word.upper())
        elif _FOREIGN.search(word):
            raise _not_understood(f"{word} is neither a word nor an operator")
        else:
            tokens.append(_in_any_form(word))
    return tokens


def _exactly(phrase: str) -> Term:
    capitals = () if _SHOUTED.search(phrase) else tuple(sorted(capitals_in(phrase)))
    return Term(phrase.strip(), (words_of(phrase),), capitals)


def _in_any_form(word: str) -> Term:
    start, space, last = words_of(word).rpartition(" ")
    return Term(word.strip(",;"), tuple(start + space + form for form in sorted(inflections(last))))


def _not_understood(cause: str) -> InputError:
    return InputError(f"the search is not understood: {cause}. {SYNTAX_HINT}")
