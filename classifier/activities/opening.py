"""An article's headline and first sentences, reduced to the symbols that activities are judged on."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from classifier.english import figures
from classifier.english.activity_words import ABBREVIATIONS, DEALING, DEFINITE, HEARSAY, PRONOUNS, TRADING
from classifier.text.tokens import PARAGRAPH
from classifier.text.words import CAPITAL, NUMBER, STOP, Words

#: News states its event early; what comes later is mostly background.
SENTENCES = 3
_LONGEST = 70
#: Bylines, datelines and captions are no sentences.
_SHORTEST = 4
_MOST_TOKENS = 250

COMPANY, NAME, MONEY, SHARE, YEAR, COUNT = "@", "^", "$", "%", "yyyy", "#"
_FULL_STOPS = frozenset({*".?!|•", PARAGRAPH})
_QUOTES = frozenset("\"“”‘’'®™*")
_BRACKETS = {"(": ")", "<": ">", "[": "]"}
_SIGNS = frozenset("$£€¥₹₩")
_CURRENCIES = frozenset({*figures.SIGNS, *map(str.lower, figures.CODES)})
_AFTER_NUMBER = {
    **dict.fromkeys(figures.SCALES, ""),
    **dict.fromkeys(figures.PER_CENT, SHARE),
    **{name + plural: MONEY for name in figures.NAMES for plural in ("", "s")},
}
_NO_SMALL_WORD = CAPITAL | STOP | NUMBER
_MOST = re.compile(rf"(?<![\d.])(?:5[1-9]|[6-9]\d|100)(?:\.\d+)? ?(?:{'|'.join(figures.PER_CENT)})")
#: A currency joined to its number, as in "US$5m", "EUR1.2bn" and "R900m".
_JOINED_SUM = re.compile(
    rf".*\$|(?:{'|'.join(map(re.escape, sorted(_CURRENCIES)))})\.?\d"
    rf"|[{''.join(figures.LETTERS)}]\d[\d.,]*[mbt]"
)
_HEARSAY = re.compile(HEARSAY, re.VERBOSE)
_FIGURES = frozenset({MONEY, SHARE, COUNT})

#: By its first token: where a company's name ends, and its id.
Mentions = Mapping[int, tuple[int, str]]


class Sentence(Struct, gc=False):
    #: 0 for the headline, and from 1 in the body.
    number: int
    #: Its span of the article's tokens.
    start: int
    end: int
    #: Folded words, with one symbol for a whole company, other name or figure.
    words: list[str]
    #: The same, with each word's meaning in its place where it has one.
    symbols: list[str]
    #: By position in `symbols`. "The company" is there too, with the id of the article's first.
    companies: dict[int, str]


def opening(words: Words, mentions: Mentions, meanings: Mapping[str, str]) -> list[Sentence]:
    sentences = [_sentence(0, 0, min(words.body - 1, _LONGEST), words, mentions, meanings)]
    first = mentions[min(mentions)][1] if mentions else None
    for start, end in _spans(words):
        sentence = _sentence(len(sentences), start, end, words, mentions, meanings)
        if first and first not in sentence.companies.values() and min(mentions) < start:
            _resolve(sentence, first)
        sentences.append(sentence)
        if len(sentences) > SENTENCES:
            break
    return sentences


def _spans(words: Words) -> Iterator[tuple[int, int]]:
    folded, classes = words.folded, words.classes
    start = words.body
    for position in range(start, min(len(folded) - 2, start + _MOST_TOKENS)):
        if (mark := folded[position]) not in _FULL_STOPS:
            continue
        if mark != PARAGRAPH:
            before, following = folded[position - 1], classes[position + 1]
            initials = not classes[position - 1] & NUMBER and ("." in before or len(before) == 1)
            if mark != "." or before in ABBREVIATIONS or initials:
                if following & (CAPITAL | STOP) != CAPITAL | STOP:
                    continue
            elif not following & (CAPITAL | NUMBER) and folded[position + 1] not in _QUOTES:
                continue
        if position - start >= _SHORTEST:
            yield start, min(position, start + _LONGEST)
        start = position + 1
    if len(folded) - start > _LONGEST:
        yield start, start + _LONGEST


def _sentence(
    number: int, start: int, end: int, article: Words, mentions: Mentions, meanings: Mapping[str, str]
) -> Sentence:
    folded, classes = article.folded, article.classes
    # Where nearly every word has a capital, a capital marks no name.
    sentence_case = any(not classes[n] & _NO_SMALL_WORD and len(folded[n]) > 3 for n in range(start, end))
    words: list[str] = []
    companies = {}
    position, last = start, ""
    while position < end:
        word, bits = folded[position], classes[position]
        if position in mentions:
            position, companies[len(words)] = mentions[position]
            position = _past_ticker(folded, position)
            words.append(last := COMPANY)
            continue
        position += 1
        is_sum = word in _CURRENCIES or (not word.isalpha() and bits & CAPITAL and _JOINED_SUM.match(word))
        if is_sum or bits & NUMBER:
            word = MONEY if is_sum else _figure(word)
            if last in _FIGURES:
                words[-1] = last = _joined(last, word)
                continue
        elif last in _FIGURES and word in _AFTER_NUMBER:
            words[-1] = last = _joined(last, _AFTER_NUMBER[word])
            continue
        elif word in _QUOTES:
            continue
        elif (phrase := f"{last} {word}") in meanings:
            words[-1] = last = phrase
            continue
        elif bits & (CAPITAL | STOP) == CAPITAL and sentence_case and words and word not in meanings:
            if last == NAME:
                continue
            word = NAME
        words.append(last := word)
    symbols = list(map(meanings.get, words, words))
    if SHARE in words and not TRADING.isdisjoint(symbols) and _MOST.search(" ".join(folded[start:end])):
        symbols[words.index(SHARE)] = "MAJORITY"
    sentence = Sentence(number, start, end, words, symbols, companies)
    for position in _no_parties(sentence) if len(companies) > 1 else ():
        del companies[position]
        words[position] = symbols[position] = NAME
    return sentence


def _no_parties(sentence: Sentence) -> list[int]:
    """A company that only speaks of another, and a brand that its own company buys or sells."""
    symbols, companies = sentence.symbols, sentence.companies
    first, *later = companies
    if PRONOUNS.isdisjoint(sentence.words) and _HEARSAY.match(" ".join(symbols[first:])):
        return [first]
    own = (n for n in later if companies[n] == companies[first])
    return [n for n in own if symbols[n - 1 - (symbols[n - 1] == "of")] in DEALING]


def _joined(figure: str, more: str) -> str:
    """What a figure is once its next token is added."""
    return more if figure == COUNT and more in (MONEY, SHARE) else figure


def _figure(word: str) -> str:
    if not _SIGNS.isdisjoint(word):
        return MONEY
    if word[-1] == "%" or word.endswith("pc"):
        return SHARE
    return YEAR if len(word) == 4 and "1900" < word < "2100" else COUNT


def _past_ticker(folded: list[str], position: int) -> int:
    """Brackets after a name hold its ticker or its short form, and would only hide the verb."""
    opening = position + (folded[position] == "." and folded[position - 1] in ABBREVIATIONS)
    closing = _BRACKETS.get(folded[opening])
    if closing and closing in (inside := folded[opening : opening + 9]):
        return opening + inside.index(closing) + 1
    return opening


def _resolve(sentence: Sentence, id: str) -> None:
    """Put a company where the sentence says "the company" or "the carmaker", or begins with "it"."""
    words, symbols = sentence.words, sentence.symbols
    if words and words[0] in PRONOUNS:
        symbols[0], sentence.companies[0] = COMPANY, id
        return
    for position, symbol in enumerate(symbols):
        described = symbol == "FIRM" and DEFINITE in words[max(position - 4, 0) : position]
        if described and COMPANY not in symbols[max(position - 4, 0) : position + 2]:
            symbols[position], sentence.companies[position] = COMPANY, id
            return
