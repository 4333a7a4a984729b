"""The tickers that an article states, as in "Helvara Inc. (NASDAQ: HLVA)" and "Tesco (TSCO.L)"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from classifier.english import cues
from classifier.english.contexts import AND
from classifier.english.words import POSSESSIVES
from classifier.results import Ticker
from classifier.text.tickers import is_market, market_code, parse_ticker
from classifier.text.tokens import PARAGRAPH
from classifier.text.words import CAPITAL, Words

_SYMBOL = re.compile(r"[A-Z0-9&]{1,12}(?:\.[A-Z]{1,2})?")
_CODE = re.compile(r"[A-Z0-9]{1,8}[a-z]?\.[A-Z]{1,2}")
_OPENING, _CLOSING = frozenset("([<"), frozenset(")]>")
_BEFORE_BRACKET = POSSESSIVES | {".", ",", "®", "™", "”", '"'}
_LONGEST_BRACKET = 40
_LONGEST_MARKET = 4


class Stated(NamedTuple):
    #: Where the words that it follows end.
    after: int
    #: Its own tokens, which name no company.
    start: int
    end: int
    ticker: Ticker


def stated_tickers(words: Words) -> Iterator[Stated]:
    tokens = words.tokens
    for position in words.where(cues.MARKET):
        if tokens[position] in _OPENING:
            if tokens[position + 2] in _CLOSING and _CODE.fullmatch(tokens[position + 1]):
                ticker = parse_ticker(tokens[position + 1])
                if ticker and ticker.mic and tokens[position + 1] not in ("U.S", "U.N"):
                    yield Stated(_before_brackets(tokens, position), position, position + 3, ticker)
        elif tokens[position + 1] == ":" and _SYMBOL.fullmatch(symbol := tokens[position + 2]):
            yield from _after_market(words, position + 1, symbol)


def _after_market(words: Words, colon: int, symbol: str) -> Iterator[Stated]:
    tokens = words.tokens
    starts = range(max(colon - _LONGEST_MARKET, 0), colon)
    start = next((n for n in starts if tokens[n].isalnum() and is_market(" ".join(tokens[n:colon]))), None)
    end = colon + 2
    if tokens[end] == "-" and len(tokens[end + 1]) <= 2 and tokens[end + 1].isupper():
        symbol, end = f"{symbol}-{tokens[end + 1]}", end + 2
    opening = None if start is None else _opening(tokens, start)
    # Out of brackets, "LONDON: A court" is a dateline.
    if start is None or (opening is None and not (tokens[start - 1] == "," and tokens[end] in ",.")):
        return
    if opening is None and not words.classes[start - 2] & CAPITAL and tokens[start - 2] != ".":
        return
    after = _before_brackets(tokens, start if opening is None else opening)
    yield Stated(after, start, end, Ticker(symbol, market_code(" ".join(tokens[start:colon]))))
    if tokens[start - 1] in (",", "/", AND, "&") and is_market(tokens[start - 2]) and opening == start - 3:
        yield Stated(after, start - 2, start, Ticker(symbol, market_code(tokens[start - 2])))


def _opening(tokens: list[str], inside: int) -> int | None:
    """The bracket that is open at this token."""
    for position in range(inside - 1, max(inside - _LONGEST_BRACKET, -1), -1):
        if tokens[position] in _OPENING:
            return position
        if tokens[position] in _CLOSING or tokens[position] == PARAGRAPH:
            break
    return None


def _before_brackets(tokens: list[str], end: int) -> int:
    """Passes back over stops and other brackets, as in `Helvara Inc. ("Helvara") (NASDAQ: HLVA)`."""
    for _ in range(_LONGEST_BRACKET):
        if tokens[end - 1] in _BEFORE_BRACKET:
            end -= 1
        elif tokens[end - 1] in _CLOSING and (opening := _opening(tokens, end - 1)) is not None:
            end = opening
        else:
            break
    return end
