"""An article's headline and first sentences, reduced to the symbols that activities are judged on."""

import re
from typing import Final, final

from classifier.companies.linking import NamedCompany
from classifier.english import figures
from classifier.english.activity_words import ABBREVIATIONS, DEALING, DEFINITE, HEARSAY, PRONOUNS, TRADING
from classifier.text.tokens import PARAGRAPH
from classifier.text.words import CAPITAL, NUMBER, SENTENCE_END, STOP, Words

#: News states its event early; what comes later is mostly background.
SENTENCES: Final = 3
_LONGEST: Final = 70
#: Bylines, datelines and captions are no sentences.
_SHORTEST: Final = 4
_MOST_TOKENS: Final = 250

COMPANY: Final = "@"
NAME: Final = "^"
MONEY: Final = "$"
SHARE: Final = "%"
YEAR: Final = "yyyy"
COUNT: Final = "#"
_FULL_STOPS: Final = frozenset({*".?!|•", PARAGRAPH})
_QUOTES: Final = frozenset("\"“”‘’'®™*")
_BRACKETS: Final = {"(": ")", "<": ">", "[": "]"}
_SIGNS: Final = frozenset("$£€¥₹₩")
_CURRENCIES: Final = frozenset({*figures.SIGNS, *map(str.lower, figures.CODES)})
_AFTER_NUMBER: Final = {
    **dict.fromkeys(figures.SCALES, ""),
    **dict.fromkeys(figures.PER_CENT, SHARE),
    **{name + plural: MONEY for name in figures.NAMES for plural in ("", "s")},
}
_NO_SMALL_WORD: Final = CAPITAL | STOP | NUMBER
_MOST: Final = re.compile(rf"(?<![\d.])(?:5[1-9]|[6-9]\d|100)(?:\.\d+)? ?(?:{'|'.join(figures.PER_CENT)})")
#: A currency joined to its number, as in "US$5m", "EUR1.2bn" and "R900m".
_JOINED_SUM: Final = re.compile(
    rf".*\$|(?:{'|'.join(map(re.escape, sorted(_CURRENCIES)))})\.?\d"
    rf"|[{''.join(figures.LETTERS)}]\d[\d.,]*[mbt]"
)
_HEARSAY: Final = re.compile(HEARSAY, re.VERBOSE)
_FIGURES: Final = frozenset({MONEY, SHARE, COUNT})

#: By its first token: where a company's name ends, and its id.
Mentions = dict[int, tuple[int, str]]


@final
class Sentence:
    def __init__(self, number: int, start: int, end: int) -> None:
        #: 0 for the headline, and from 1 in the body.
        self.number = number
        #: Its span of the article's tokens.
        self.start, self.end = start, end
        #: Folded words, with one symbol for a whole company, other name or figure.
        self.words: list[str] = []
        #: The same, with each word's meaning in its place where it has one.
        self.symbols: list[str] = []
        #: By position in `symbols`. "The company" is there too, with the id of the article's first.
        self.companies: dict[int, str] = {}
        #: Where it is a clause, the companies of the sentence's other clauses.
        self.outsiders: set[str] = set()


def opening(words: Words, mentions: Mentions, meanings: dict[str, str]) -> list[Sentence]:
    sentences = _sentences(words)
    _read(sentences, words, mentions, meanings)
    return sentences


def opening_with_companies(
    words: Words, companies: list[NamedCompany], meanings: dict[str, str]
) -> list[Sentence]:
    """Empty, and quickly so, if it names none of them."""
    mentions = {m.start: (m.end, company.id) for company in companies for m in company.mentions}
    sentences = _sentences(words) if mentions else []
    if not sentences or min(mentions) >= sentences[-1].end:
        return []
    _read(sentences, words, mentions, meanings)
    return sentences if any(sentence.companies for sentence in sentences) else []


def _read(sentences: list[Sentence], words: Words, mentions: Mentions, meanings: dict[str, str]) -> None:
    earliest = min(mentions) if mentions else len(words.tokens)
    for sentence in sentences:
        _reduce(sentence, words, mentions, meanings)
        if earliest < sentence.start and (first := mentions[earliest][1]) not in sentence.companies.values():
            _resolve(sentence, first)


def _sentences(words: Words) -> list[Sentence]:
    """The headline and the first sentences, not yet read."""
    folded, classes = words.folded, words.classes
    start = words.body
    found = [Sentence(0, 0, min(start - 1, _LONGEST))]
    for position in range(words.body, min(len(folded) - 2, start + _MOST_TOKENS)):
        if not classes[position] & SENTENCE_END or (mark := folded[position]) not in _FULL_STOPS:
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
            found.append(Sentence(len(found), start, min(position, start + _LONGEST)))
            if len(found) > SENTENCES:
                return found
        start = position + 1
    if len(folded) - start > _LONGEST:
        found.append(Sentence(len(found), start, start + _LONGEST))
    return found


def _reduce(sentence: Sentence, article: Words, mentions: Mentions, meanings: dict[str, str]) -> None:
    folded, classes, start, end = article.folded, article.classes, sentence.start, sentence.end
    # Where nearly every word has a capital, a capital marks no name.
    sentence_case = any(not classes[n] & _NO_SMALL_WORD and len(folded[n]) > 3 for n in range(start, end))
    words, companies = sentence.words, sentence.companies
    position, last = start, ""
    while position < end:
        word, bits = folded[position], classes[position]
        if position in mentions:
            position, companies[len(words)] = mentions[position]
            position = _past_ticker(folded, position)
            words.append(last := COMPANY)
            continue
        position += 1
        is_sum = word in _CURRENCIES or (bits & CAPITAL and not word.isalpha() and _JOINED_SUM.match(word))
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
    symbols = sentence.symbols = [meanings.get(word, word) for word in words]
    if SHARE in words and not TRADING.isdisjoint(symbols) and _MOST.search(" ".join(folded[start:end])):
        symbols[words.index(SHARE)] = "MAJORITY"
    if len(companies) > 1:
        for position in _no_parties(sentence):
            del companies[position]
            words[position] = symbols[position] = NAME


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
