"""The opening of an article as the symbols that trigger phrases are written in."""

from bisect import bisect

from classifier.companies.mentions import has_title_case
from classifier.english.cues import GIVEN_NAME, LEGAL, PERSON_TITLE, PLACE
from classifier.reading import Reading
from classifier.text.words import CAPITAL, NUMBER, SENTENCE_END, STOP

#: News states its event early; what comes later is mostly background.
_TOKENS = 300
_CURRENCY_SIGNS = frozenset("$£€¥₹₩")
_FULL_STOPS = frozenset(".?!;¶|•")


class Opening:
    """`symbols` holds the folded tokens, but `@` in a company's name, `^` for another capitalised
    word outside `vocabulary`, `$` for money, `yyyy` for a year and `#` for another number."""

    def __init__(self, reading: Reading, vocabulary: frozenset[str]) -> None:
        words = self._words = reading.words
        classes = words.classes
        symbols = self.symbols = words.folded[:_TOKENS]
        #: Where sentences stop.
        self._stops = [-1]
        names_from = words.body if has_title_case(words) else 0
        for position in self.where(CAPITAL | NUMBER | SENTENCE_END):
            bits, symbol = classes[position], symbols[position]
            if bits & SENTENCE_END:
                if symbol in _FULL_STOPS and (symbol != "." or not self._abbreviates(position)):
                    self._stops.append(position)
            elif not _CURRENCY_SIGNS.isdisjoint(symbol):
                symbols[position] = "$"
            elif bits & NUMBER:
                if symbol not in vocabulary:
                    symbols[position] = "yyyy" if len(symbol) == 4 and "1900" < symbol < "2100" else "#"
            elif not bits & (STOP | PLACE) and symbol not in vocabulary and position >= names_from:
                symbols[position] = "^"
        self._stops.append(len(symbols))
        self._mentions = []
        for company in reading.companies:
            for mention in company.mentions:
                if mention.end > _TOKENS:
                    break
                symbols[mention.start : mention.end] = "@" * (mention.end - mention.start)
                if not mention.context.cited:
                    self._mentions.append((mention.start, company.id))

    def where(self, bits: int) -> list[int]:
        return self._words.where(bits, _TOKENS)

    def sentence(self, position: int) -> tuple[int, int]:
        index = bisect(self._stops, position)
        return self._stops[index - 1] + 1, self._stops[index]

    def companies(self, start: int, end: int) -> list[str]:
        return [id for position, id in self._mentions if start <= position < end]

    def _abbreviates(self, stop: int) -> bool:
        """Whether the full stop belongs to "Inc.", "U.S." or "Mr." in mid-sentence."""
        classes, previous = self._words.classes, self._words.tokens[stop - 1]
        if classes[stop - 1] & LEGAL or ("." in previous and not classes[stop - 1] & NUMBER):
            return classes[stop + 1] & (CAPITAL | STOP) != CAPITAL | STOP
        return bool(
            classes[stop - 1] & PERSON_TITLE or (len(previous) == 1 and classes[stop - 2] & GIVEN_NAME)
        )
