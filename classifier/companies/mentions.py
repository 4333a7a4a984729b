"""A place where an article may name a company, and where its legal form ends."""

from typing import Final, final

from classifier.companies.descriptors import Descriptor
from classifier.english import contexts, cues
from classifier.english.legal_forms import SEVERAL_TOKENS
from classifier.results import Ticker
from classifier.text.names import Spelling
from classifier.text.words import CAPITAL, NUMBER, PUNCTUATION, STOP, Words

_NO_WORD: Final = STOP | PUNCTUATION | NUMBER
_MOST_LEGAL_FORMS: Final = 4
#: As in "Ardent Acquisition Corp. II (Nasdaq: ARDU)".
_SERIALS: Final = frozenset({"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"})
_PHRASE_STARTS: Final = frozenset(phrase[:2] for phrase in SEVERAL_TOKENS)
_OPENERS: Final = frozenset(first for first, _ in _PHRASE_STARTS)


@final
class Context:
    def __init__(self, descriptor: Descriptor | None = None, cited: bool = False) -> None:
        self.descriptor = descriptor
        #: The company is a source here: an analyst's employer, an outlet, a pollster.
        self.cited = cited


NO_CONTEXT: Final = Context()


@final
class Mention:
    def __init__(self, start: int, name_end: int, end: int, score: float, spelling: Spelling | None = None):
        self.start = start
        #: Where the name ends, and where its legal form does.
        self.name_end, self.end = name_end, end
        #: The recogniser's probability that it names a company.
        self.score = score
        #: The known spelling that it is, or begins with.
        self.spelling = spelling
        #: The listings that the article states beside it.
        self.tickers: tuple[Ticker, ...] = ()
        #: The country that the article gives its company, if the spelling is known.
        self.country = ""
        self.context = NO_CONTEXT


def start_of(mention: Mention) -> int:
    return mention.start


def has_title_case(words: Words) -> bool:
    tokens, classes, content = words.tokens, words.classes, 0
    for place in range(words.body):
        if not classes[place] & _NO_WORD:
            if not classes[place] & CAPITAL and len(tokens[place]) > 2 and tokens[place - 1] != "-":
                return False
            content += 1
    return content > 2


def name_end_of(words: Words, start: int, end: int) -> int:
    """Where a span stops without its legal forms."""
    for position in range(start + 1, end):
        if legal_end(words, position) >= end:
            return position
    return end


def legal_end(words: Words, end: int) -> int:
    """Where legal forms such as ", Inc.", "& Co. LLC", "(Pty) Ltd" and "A/S" stop, if they begin at `end`."""
    classes = words.classes
    if (classes[end] | classes[end + 1]) & cues.LEGAL or words.tokens[end] in _OPENERS:
        for _ in range(_MOST_LEGAL_FORMS):
            if not (further := _form_end(words, end)):
                break
            end = further
    return end


def _form_end(words: Words, end: int) -> int:
    """Where the one legal form from `end` stops; 0 if there is none."""
    tokens, folded, classes = words.tokens, words.folded, words.classes
    start = end + (tokens[end] == "." and classes[end - 1] & cues.LEGAL > 0)
    after_comma = tokens[start] == ","
    start += after_comma
    is_phrase = (tokens[start], tokens[start + 1].replace(".", "")) in _PHRASE_STARTS
    for phrase in SEVERAL_TOKENS if is_phrase else ():
        if tuple(word.replace(".", "") for word in tokens[start : start + len(phrase)]) == phrase:
            return 0 if tokens[start + len(phrase)] == "-" else start + len(phrase)
    if tokens[start] == "(" and tokens[start + 2] == ")" and classes[start + 1] & CAPITAL:
        start += 3
    elif tokens[start] == "&" or folded[start] in contexts.BEFORE_LEGAL_FORMS:
        start += bool(classes[start + 1] & cues.LEGAL)
    token = tokens[start]
    if token in _SERIALS and classes[end - 1] & cues.LEGAL and tokens[start + 1] == "(":
        return start + 1
    if not classes[start] & cues.LEGAL or tokens[start + 1] == "-" or token in contexts.NO_LEGAL_FORMS:
        return 0
    if after_comma and token in contexts.NO_LEGAL_FORMS_AFTER_COMMA:
        return 0
    return start + 1 if classes[start] & CAPITAL or token in contexts.SMALL_LEGAL_FORMS else 0
