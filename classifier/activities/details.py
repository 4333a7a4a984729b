"""An activity's sum, its number of jobs, and its sentence as the publisher wrote it."""

from collections.abc import Iterator, Sequence

from classifier.activities.figures import deal_sum, jobs_cut
from classifier.activities.opening import COUNT, MONEY, YEAR, Sentence
from classifier.english.activity_words import PRICING, TYPICAL
from classifier.reading import Reading
from classifier.results import Amount

_MOST_CHARACTERS = 600
_OPENING_MARKS, _CLOSING_MARKS = "\"“‘'([$£€", ".?!\"”’')]"
#: The types that have a sum, and whether a valuation can be that sum.
_PRICED = dict.fromkeys(
    ("acquisition", "merger", "contract", "partnership", "lawsuit", "investigation"), True
)
_PRICED |= {"ownership": False, "investment": False}


def amount_of(
    type: str, reporting: Sequence[Sentence], sentences: Sequence[Sentence], reading: Reading
) -> Amount | None:
    if type not in _PRICED:
        return None
    telling = PRICING.union(TYPICAL[type])
    pricing = [s for s in sentences if s.number <= 1 or not telling.isdisjoint(s.symbols)]
    sums = (deal_sum(text, _PRICED[type]) for text in _texts(MONEY, reporting, pricing, reading))
    return next(filter(None, sums), None)


def jobs_of(reporting: Sequence[Sentence], sentences: Sequence[Sentence], reading: Reading) -> int | None:
    return next(filter(None, map(jobs_cut, _texts(COUNT, reporting, sentences, reading))), None)


def _texts(
    figure: str, reporting: Sequence[Sentence], others: Sequence[Sentence], reading: Reading
) -> Iterator[str]:
    """Of the reports; then of the headline and later sentences, unless on the past or on other companies."""
    first, named = reporting[0], {id for sentence in reporting for id in sentence.companies.values()}
    going_on = (
        s
        for s in others
        if (s.number > first.number or s.number == 0)
        and not (s.companies and named.isdisjoint(s.companies.values()))
    )
    for sentence in (*reporting, *going_on):
        has_figure = figure in sentence.words or (figure == COUNT and YEAR in sentence.words)
        if sentence is first or (has_figure and "PAST" not in sentence.symbols):
            yield sentence_text(reading, sentence)


def sentence_text(reading: Reading, sentence: Sentence) -> str:
    """Tokens keep no offsets, so its words are looked up again, in order."""
    if sentence.number == 0:
        return reading.title[:_MOST_CHARACTERS]
    text, words = reading.text, reading.words
    start, end = None, 0
    for position in range(words.body, sentence.end):
        token = words.tokens[position]
        if (len(token) > 1 or token.isalnum()) and (found := text.find(token, end)) >= 0:
            end = found + len(token)
            if start is None and position >= sentence.start:
                start = found
    if start is None:
        return ""
    while start and text[start - 1] in _OPENING_MARKS:
        start -= 1
    while end < len(text) and text[end] in _CLOSING_MARKS:
        end += 1
    return " ".join(text[start:end][:_MOST_CHARACTERS].split())
