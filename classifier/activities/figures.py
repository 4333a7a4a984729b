"""Sums of money and numbers of jobs, as publishers write them."""

import re
from collections.abc import Iterable, Iterator

from classifier.english import figures as english
from classifier.results import Amount

_LEAST_SUM, _MOST_SUM = 1_000, 10**16
_MOST_JOBS = 1_000_000
#: So many characters before a figure can say what it counts.
_CONTEXT = 60


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE | re.ASCII)


_CODES = {code.lower(): code for code in english.CODES}
_SIGNS = english.SIGNS | _CODES | {f"{code}$": _CODES[code] for code in _CODES}
_CURRENCIES = _SIGNS | english.NAMES | english.LETTERS
_NUMBER = re.compile(r"\d(?<!\d\d)(?<!\d[.,]\d)\d{0,14}(?:,\d{2,3}){0,5}(?:[.,]\d{1,3})?(?!\d)", re.ASCII)
_SIGN = _pattern(rf"(?<![a-z])({_any_of(_SIGNS)}|(?:{_any_of(_CODES)}|us|hk|nz)\ \$)\.?[ -]?$")
_LETTER = _pattern(rf"(?<![\w-])({_any_of(english.LETTERS)})$")
_SPACED = re.compile(r"(?<![\dA-Za-z.,])\d{1,3}(?:[ \xa0\u202f'’]\d{3})+(?![\d%])")
_IN_WORDS = _pattern(rf"(?<![\w-])({_any_of(english.NUMBERS)})(?=[ -](?:thousand|[mb]illion|lakh|crore)\b)")
_SCALE = _pattern(rf"[ -]?({_any_of(english.SCALES)})\b")
_NAME = _pattern(rf"\.??[ -]?({_any_of([*english.NAMES, *_CODES])}|[€£$](?!\ ?\d))s?(?!\w|\ of\b)")
_RANGE = re.compile(r"(?:[-–]| to )\d[\d.,]*")
_OTHER_AFTER, _OTHER_BEFORE = _pattern(english.OTHER_SUM_AFTER), _pattern(english.OTHER_SUM_BEFORE)
_VALUATION = _pattern(english.VALUATION_BEFORE)
_JOBS, _JOBS_BEFORE = _pattern(english.JOBS_AFTER), _pattern(english.JOBS_BEFORE)
_OTHER_JOBS = _pattern(english.OTHER_JOBS_BEFORE)
_SHARE = _pattern(rf"\ ?(?:{_any_of(english.PER_CENT)})(?![a-z])")


def figures(text: str) -> Iterator[tuple[float, str | None, int, int]]:
    """Each number with its scale applied, its currency if it is money, and where it starts and ends."""
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        # A comma with one or two digits after it, and no more, is a decimal point.
        value = float(re.sub(r",(?=\d\d?$)", ".", number[0]).replace(",", ""))
        sign = _SIGN.search(text, max(start - 6, 0), start)
        if not sign and _SCALE.match(text, end):
            sign = _LETTER.search(text, max(start - 1, 0), start)
        currency = _CURRENCIES[sign[1].lower().replace(" ", "")] if sign else None
        if sign and (upper := _RANGE.match(text, end)) and _SCALE.match(text, upper.end()):
            end = upper.end()
        for _ in range(2):  # As in "1.2 lakh crore".
            if scale := _SCALE.match(text, end):
                value, end = value * english.SCALES[scale[1].lower()], scale.end()
        # "In 2019 won a prize" has no sum.
        if (name := _NAME.match(text, end)) and (end > number.end() or len(number[0]) != 4):
            currency, end = _CURRENCIES[name[1].lower()], name.end()
        yield value, currency, sign.start() if sign else start, end


def _in_digits(text: str) -> str:
    """Gives "2 billion" for "two billion", and "1,200" for "1 200"."""
    text = _IN_WORDS.sub(lambda number: str(english.NUMBERS[number[1].lower()]), text)
    return _SPACED.sub(lambda number: re.sub(r"\D", ",", number[0]), text).replace("\xa0", " ")


def deal_sum(sentence: str, valuations: bool) -> Amount | None:
    """The first sum that is no price a share, no takings and no debt."""
    sentence = _in_digits(sentence)
    for value, currency, start, end in figures(sentence):
        if currency and _LEAST_SUM <= value < _MOST_SUM and not _OTHER_AFTER.match(sentence, end):
            before = sentence[max(start - _CONTEXT, 0) : start]
            if not _OTHER_BEFORE.search(before) and (valuations or not _VALUATION.search(before)):
                return Amount(round(value), currency)
    return None


def jobs_cut(sentence: str) -> int | None:
    sentence = _in_digits(sentence)
    for value, currency, start, end in figures(sentence):
        if currency or not 1 < value < _MOST_JOBS or value % 1 or _SHARE.match(sentence, end):
            continue
        before = sentence[max(start - _CONTEXT, 0) : start]
        counted = _JOBS.match(sentence, end)
        if (counted or _JOBS_BEFORE.search(before)) and not _OTHER_JOBS.search(before):
            return int(value)
    return None
