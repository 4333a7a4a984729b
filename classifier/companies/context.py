"""What the words around a name say: that it is a company, which kind, and whether it is merely cited."""

import re

from msgspec import Struct

from classifier.companies.descriptors import Descriptor
from classifier.english import cues
from classifier.results import Ticker
from classifier.text.words import CAPITAL, PUNCTUATION, SENTENCE_END, STOP, Words

#: Points of context that make a doubtful name a company.
CONVINCING = 2.0

_MICS = {
    "nyse": "XNYS",
    "nasdaq": "XNAS",
    "amex": "XASE",
    "tsx": "XTSE",
    "tsxv": "XTSX",
    "lse": "XLON",
    "lon": "XLON",
    "asx": "XASX",
    "nse": "XNSE",
    "bse": "XBOM",
    "hkex": "XHKG",
    "hkg": "XHKG",
    "sehk": "XHKG",
    "tyo": "XTKS",
    "epa": "XPAR",
    "etr": "XETR",
    "jse": "XJSE",
    "sgx": "XSES",
    "nzx": "XNZE",
}
_SYMBOL = re.compile(r"[A-Z0-9]{1,6}(?:\.[A-Z]{1,2})?")
_POSSESSIVES = frozenset({"'s", "’s", "'S", "’S", "'", "’"})
_SURE_TYPES = frozenset(
    {"company", "firm", "giant", "startup", "conglomerate", "maker", "manufacturer", "chain"}
)
_DOING_BUSINESS = frozenset({"makes", "owns", "sells", "operates", "provides", "employs", "runs", "supplies"})
_HELD_IN = frozenset({"shares", "Shares", "stake"})
_EXAMPLE_MARKS = frozenset({"as", "including", "like", "include"})
_LINKS = frozenset({",", "is", "–", "—"})
_ARTICLES = frozenset({"a", "an", "the"})
_CITING = frozenset({"at", "from", "of", "with", "for", "by"})
_PLATFORMS = frozenset({"X", "Twitter", "Facebook", "Instagram", "TikTok", "YouTube", "LinkedIn", "Reddit"})
_SPEAKING = frozenset({"posted", "post", "wrote", "said", "us", "him", "her", "video", "shared"})
_LONGEST_GAP = 6
_OFFICE = cues.ROLE | cues.COMMENTATOR
_BELONGING = _OFFICE | cues.POSSESSION
_CUE_AFTER = _BELONGING | cues.ACTION
_CUE_BEFORE = _OFFICE | cues.STAKE
_SOURCE = cues.COMMENTATOR | cues.REPORT


class Context(Struct, gc=False):
    points: float = 0.0
    descriptor: Descriptor | None = None
    ticker: Ticker | None = None
    #: Capitals in brackets with no exchange: a ticker or an abbreviation.
    initials: str | None = None
    cited: bool = False


class Surroundings:
    """The cues around any span of one article."""

    def __init__(self, words: Words, descriptors: list[Descriptor]) -> None:
        self._tokens, self._classes = words.tokens, words.classes
        self._ending = {d.end: d for d in descriptors if d.single}
        self._plurals = {d.end for d in descriptors if not d.single}
        self._starting = {d.start: d for d in descriptors if d.single}

    def has_cue(self, start: int, end: int) -> bool:
        """A quick test that spares most capitalised words the full look."""
        tokens, classes = self._tokens, self._classes
        return bool(
            start in self._ending
            or classes[end] & _CUE_AFTER
            or classes[start - 2] & _CUE_BEFORE
            or classes[start - 1] & cues.DEALING
            or tokens[end] == "("
            or tokens[end] in _POSSESSIVES
            or (tokens[end] in _LINKS and not classes[end + 1] & CAPITAL)
            or start - 1 in self._ending
            or tokens[start - 1] in _EXAMPLE_MARKS
        )

    def around(self, start: int, end: int) -> Context:
        tokens, classes = self._tokens, self._classes
        context = Context(cited=self._is_cited(start, end))
        if tokens[end] == "(":
            end = self._read_brackets(end, context)
        descriptor = context.descriptor = self._before(start, end) or self._after(end)
        if descriptor:
            sure = descriptor.keys or tokens[descriptor.end - 1].lower() in _SURE_TYPES
            context.points += CONVINCING if sure else 1
        after = end + 1 if tokens[end] in _POSSESSIVES else end
        following = classes[after + 2 if tokens[after] == "co" else after]
        if following & _BELONGING:
            context.points += CONVINCING if following & cues.STAKE else 1.25
        elif tokens[end] == "," and tokens[end + 1] == "which":
            context.points += 1.5 if tokens[end + 2] in _DOING_BUSINESS else 0.5
        elif classes[end] & cues.ACTION or tokens[end] == "said" or after > end:
            context.points += 0.5
        if tokens[start - 1] in _EXAMPLE_MARKS and self._gives_example(start):
            context.points += CONVINCING
        elif classes[start - 1] & cues.DEALING:
            context.points += 1
        elif tokens[start - 1] in ("of", "at", "with", "from", "for") or tokens[start - 2] in _HELD_IN:
            if classes[start - 2] & cues.STAKE:
                context.points += CONVINCING
            elif classes[start - 2] & _OFFICE:
                context.points += 1.25
        return context

    def _gives_example(self, start: int) -> bool:
        """As in "lenders such as Barclays" and "contractors, including Qube"."""
        mark = start - 2 if self._tokens[start - 2] == "such" else start - 1
        return (mark - (self._tokens[mark - 1] == ",")) in self._plurals and self._tokens[mark] != "as"

    def _read_brackets(self, opening: int, context: Context) -> int:
        tokens = self._tokens
        if self._classes[opening + 1] & cues.EXCHANGE and tokens[opening + 2] == ":":
            if _SYMBOL.fullmatch(symbol := tokens[opening + 3]):
                exchange = tokens[opening + 1].lower()
                context.ticker = Ticker(symbol, _MICS.get("nasdaq" if "nasdaq" in exchange else exchange))
                context.points += CONVINCING
                return opening + 5
        elif tokens[opening + 2] == ")" and _SYMBOL.fullmatch(symbol := tokens[opening + 1]):
            if "." in symbol and not symbol.startswith("U."):
                context.ticker = Ticker(symbol, None)
                context.points += CONVINCING
            elif symbol.isalpha():
                context.initials = symbol
            return opening + 3
        return opening

    def _before(self, start: int, end: int) -> Descriptor | None:
        """As in "the carmaker Volvo" and "the carmaker, Volvo, said"."""
        if self._tokens[start - 1] == "," == self._tokens[end]:
            descriptor = self._ending.get(start - 1)
            # "…, chief executive of the carmaker, John Doe, …" names a person.
            return (
                descriptor if descriptor and "of" not in self._tokens[descriptor.start - 2 : start] else None
            )
        return self._ending.get(start)

    def _after(self, end: int) -> Descriptor | None:
        """As in "Volvo, the Swedish carmaker," and "Volvo, Sweden's largest carmaker"."""
        tokens, classes = self._tokens, self._classes
        if tokens[end] not in _LINKS:
            return None
        if tokens[end + 1] not in _ARTICLES and tokens[end + 2] not in _POSSESSIVES:
            return None
        for position in range(end + 2, end + 2 + _LONGEST_GAP):
            if descriptor := self._starting.get(position):
                # Followed by a noun, it describes someone else: "John Doe, a bank clerk".
                last = descriptor.end
                ends = classes[last] & (PUNCTUATION | STOP) or tokens[last].endswith(("ed", "ing"))
                return descriptor if ends and tokens[last] not in _POSSESSIVES else None
            if classes[position] & (STOP | PUNCTUATION) and tokens[position] not in ("-", "'s", "’s"):
                break
        return None

    def _is_cited(self, start: int, end: int) -> bool:
        """Whether the company is a source here: an analyst's employer, an outlet, a pollster."""
        tokens, classes = self._tokens, self._classes
        before = tokens[start - 1]
        if classes[end + 1 if tokens[end] in _POSSESSIVES else end] & _SOURCE:
            return not classes[end] & cues.ACTION
        if before == "told" or tokens[start - 2] in ("according", "According", "told"):
            return True
        if before == "(" and tokens[end] == ")":
            return True
        if before == "on":
            return tokens[start] in _PLATFORMS or tokens[start - 2] in _SPEAKING
        for position in range(start - 1, start - 7, -1):
            if classes[position] & SENTENCE_END:
                break
            if tokens[position] in _CITING and classes[position - 1] & _SOURCE:
                return True
        return False
