"""One lookup per token gives its stem and its word classes, for every later step to share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray

from classifier.text.tokens import PARAGRAPH, fold, tokenise
from classifier.text.wrapping import unwrap

CAPITAL, STOP, PUNCTUATION, NUMBER, SENTENCE_END = (1 << bit for bit in range(5))
#: Other modules give their own word classes the bits from here to 30.
FIRST_FREE_BIT = 5
_CLASS_BITS = 31
_MOST_REMEMBERED = 200_000
_LONGEST_REMEMBERED = 40

STOP_WORDS = frozenset(
    """
    a about above according across after again against ago all almost along already also although always am
    amid among an and another any anyone anything are around as at back be became because become been before
    behind being below between both but by came can cannot could despite did do does doing done down during
    each earlier eight either else even ever every few five following for four from further get gets getting
    got had has have having he her here hers herself him himself his how however i if in including instead
    into is it its itself just last later least less let like many may me meanwhile might more most mr mrs ms
    much must my myself near nearly neither never nine no nor not nothing now of off often on once one only
    onto or other others our ours out over own per perhaps rather really said same say saying says seven
    several she should since six so some someone something still such ten than that the their theirs them
    themselves then there these they this those though three through thus to together too toward towards
    two under until up upon us very via was we well went were what when where whether which while who whom
    whose why will with within without would yes yet you your yours 's - &
    i'm i've i'd i'll we're we've we'll we'd you're you've you'll they're they've they'll don't doesn't didn't
    isn't aren't wasn't weren't can't won't wouldn't couldn't shouldn't hasn't haven't
    monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow january february march
    april june july august september october november december jan feb aug sept sep oct nov dec
    """.split()  # noqa: SIM905
)
_SENTENCE_ENDS = frozenset([*'.?!:"“‘–—|•', "...", PARAGRAPH])
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Words:
    """An article's tokens: the title, a paragraph mark, the body from index `body`, a paragraph mark."""

    tokens: list[str]
    #: Each token's class bits, as a list for walking and as an array for scanning.
    classes: list[int]
    class_array: NDArray[np.int64]
    #: A hash of each token's stem; 0 for punctuation and numbers.
    stems: NDArray[np.uint64]
    body: int

    def where(self, bits: int) -> list[int]:
        positions: list[int] = np.flatnonzero(self.class_array & bits).tolist()
        return positions


def stem_hash(stem: str) -> int:
    return crc32(stem.encode(errors="replace"))


#: A class bit and its folded words.
WordClass = tuple[int, Iterable[str]]


def class_bits(classes: Iterable[WordClass]) -> dict[str, int]:
    """For each word, the bits of all the classes that list it."""
    bits: dict[str, int] = {}
    for bit, words in classes:
        for word in words:
            bits[word] = bits.get(word, 0) | bit
    return bits


class WordTable(dict[str, int]):
    """Token to stem hash and class bits, worked out on first sight."""

    def __init__(self, classes: Iterable[WordClass] = ()) -> None:
        self._classes = class_bits([*classes, (STOP, STOP_WORDS), (SENTENCE_END, _SENTENCE_ENDS)])
        self._stem = Stemmer.Stemmer("english", 0).stemWord

    def __missing__(self, token: str) -> int:
        small = token.lower()
        word = small if small.isascii() else fold(small)
        code = self._classes.get(word, 0)
        if "." in word:
            code |= self._classes.get(word.replace(".", ""), 0) & ~STOP
        if small != token:
            code = (code & ~STOP if token == "IT" else code) | CAPITAL
        if word[:1].isalpha() or (code & CAPITAL and word[0].isalnum()):
            code |= crc32(self._stem(word.encode(errors="replace"))) << _CLASS_BITS
        else:
            code |= NUMBER if _DIGIT.search(word) else PUNCTUATION
        if len(token) <= _LONGEST_REMEMBERED:
            self[token] = code
        return code

    def read(self, title: str, text: str) -> Words:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        tokens = tokenise(title)
        tokens.append(PARAGRAPH)
        body = len(tokens)
        tokens += tokenise(unwrap(text))
        # The closing marks let patterns look ahead, and behind the first token, with no bounds check.
        tokens += [PARAGRAPH] * 8
        codes = np.fromiter(map(self.__getitem__, tokens), np.int64, len(tokens))
        classes = codes & ((1 << _CLASS_BITS) - 1)
        return Words(tokens, classes.tolist(), classes, (codes >> _CLASS_BITS).view(np.uint64), body)
