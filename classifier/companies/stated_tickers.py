"""The tickers that an article states, as in "Helvara Inc. (NASDAQ: HLVA)" and "Tesco (TSCO.L)"."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from classifier.english import cues
from classifier.english.contexts import AND
from classifier.english.words import POSSESSIVES
from classifier.results import Ticker
from classifier.text.tickers import is_market, market_code, parse_ticker
from classifier.text.tokens import PARAGRAPH
from classifier.text.words import CAPITAL, Words

_SYMBOL: Final = re.compile(r"[A-Z0-9&]{1,12}(?:\.[A-Z]{1,2})?")
_CODE: Final = re.compile(r"[A-Z0-9]{1,8}[a-z]?\.[A-Z]{1,2}")
_ISIN: Final = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
_AFTER_MARKET, _BETWEEN_SYMBOLS = frozenset(":-–—"), frozenset({*",;/&", AND})
_NEEDS_NO_COLON: Final = frozenset({"nasdaq", "nyse", "asx", "tsx", "otcqb", "otcqx"})
_QUOTES: Final = frozenset('"“”')
_OPENING, _CLOSING = frozenset("([<"), frozenset(")]>")
_BEFORE_BRACKET: Final = POSSESSIVES | {".", ",", "®", "™", "”", '"'}
_LONGEST_BRACKET: Final = 40
_LONGEST_MARKET: Final = 5
_MOST_SYMBOLS: Final = 4


class Stated(NamedTuple):
    #: Where the words that it follows end.
    after: int
    #: Its own tokens, which name no company.
    start: int
    end: int
    ticker: Ticker


def stated_tickers(words: Words) -> list[Stated]:
    tokens = words.tokens
    found = []
    for position in words.where(cues.MARKET):
        if tokens[position] in _OPENING:
            if tokens[position + 2] in _CLOSING and _CODE.fullmatch(tokens[position + 1]):
                ticker = parse_ticker(tokens[position + 1])
                if ticker and ticker.mic and tokens[position + 1] not in ("U.S", "U.N"):
                    found.append(Stated(_before_brackets(tokens, position), position, position + 3, ticker))
        elif tokens[position + 1] in _AFTER_MARKET or tokens[position - 1] in _OPENING:
            found.extend(_after_market(words, position + 1))
    return found


def _after_market(words: Words, colon: int) -> Iterator[Stated]:
    """`colon` is where the market's name ends, though a dash or nothing may stand for the colon."""
    tokens = words.tokens
    symbols, end = _symbols(tokens, colon + (tokens[colon] in _AFTER_MARKET))
    if not symbols or (tokens[colon] != ":" and tokens[end] not in _CLOSING):
        return
    starts = range(max(colon - _LONGEST_MARKET, 0), colon)
    start = next((n for n in starts if tokens[n][0].isalnum() and is_market(" ".join(tokens[n:colon]))), None)
    if start is None:
        return
    market, opening = " ".join(tokens[start:colon]), _opening(tokens, start)
    # With no colon, "(London, UK)", "(Paris - AFP)" and "(TSX-V)" hold no ticker.
    if tokens[colon] != ":" and (market.lower() not in _NEEDS_NO_COLON or len(symbols[0]) < 3):
        return
    if opening is None:  # Out of brackets, "LONDON: A court" is a dateline.
        follows_name = words.classes[start - 2] & CAPITAL or tokens[start - 2] == "."
        if not (follows_name and tokens[start - 1] == "," and tokens[end] in ",."):
            return
    after, mic = _before_brackets(tokens, start if opening is None else opening), market_code(market)
    for symbol in symbols:
        typed = parse_ticker(symbol)  # Its suffix may name the market, as in "LSE: TSCO.L".
        yield Stated(after, start, end, typed if typed and mic in (None, typed.mic) else Ticker(symbol, mic))
    if tokens[start - 1] in (",", "/", AND, "&") and is_market(tokens[start - 2]) and opening == start - 3:
        yield Stated(after, start - 2, start, Ticker(symbols[0], market_code(tokens[start - 2])))


def _symbols(tokens: list[str], start: int) -> tuple[list[str], int]:
    """Those from `start`, as in `GOOG, GOOGL`, `"HLV"` and `FR0012345678 - HLV`, and where they end."""
    symbols: list[str] = []
    end = start
    while len(symbols) < _MOST_SYMBOLS:
        start += tokens[start] in _QUOTES
        if not _SYMBOL.fullmatch(symbol := tokens[start]):
            break
        after = start + 1
        if tokens[after] == "-" and len(tokens[after + 1]) <= 2 and tokens[after + 1].isupper():
            symbol, after = f"{symbol}-{tokens[after + 1]}", after + 2
        after += tokens[after] in _QUOTES
        is_listed = tokens[after] in _CLOSING or tokens[after] in _BETWEEN_SYMBOLS
        if symbols and (is_market(symbol) or not is_listed):
            break
        if not _ISIN.fullmatch(symbol):
            symbols.append(symbol)
        end, start = after, after + 1
        if tokens[after] not in _BETWEEN_SYMBOLS and not _ISIN.fullmatch(symbol):
            break
    return symbols, end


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
