"""One lookup per chunk of text gives its tokens, their stems and their classes, for every later step."""

import re
import struct
from collections.abc import Iterable, Mapping
from functools import reduce
from operator import iadd, itemgetter
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.english.words import ACRONYMS, stemmer
from classifier.english.words import STOP_WORDS as STOP_WORDS
from classifier.text.tokens import MARKS, PARAGRAPH, chunks, fold, tokenise
from classifier.text.wrapping import unwrap

#: `english.cues` has the other bits up to 30, but for the one of `places`.
CAPITAL, STOP, PUNCTUATION, NUMBER, SENTENCE_END = (1 << bit for bit in range(5))
#: How a token is written.
SHAPES = 8
SMALL, TITLE, INITIALS, CAPITALS, MIXED, WITH_DIGIT, FIGURE, MARK = range(SHAPES)
_MOST_REMEMBERED = 150_000
_LONGEST_REMEMBERED = 40

_SENTENCE_ENDS = frozenset([*'.?!:"“‘–—|•', "...", PARAGRAPH])
_DIGIT = re.compile(r"\d")
_pack = struct.Struct("<III").pack
#: They let patterns look ahead, and behind the first token, with no bounds check.
_CLOSING_MARKS = [PARAGRAPH] * 8

#: Four items a token, in a flat tuple: itself, its folded form, its classes, and those packed with its
#: stem and form.
Entry = tuple[Any, ...]


class Words(Struct, frozen=True, gc=False):
    """An article's tokens: the title, a paragraph mark, the body from index `body`, a paragraph mark."""

    tokens: list[str]
    folded: list[str]
    #: Each token's class bits, as a list for walking and as an array for scanning.
    classes: list[int]
    class_array: NDArray[np.int64]
    #: A hash of each token's stem; 0 for punctuation and numbers.
    stems: NDArray[np.uint64]
    body: int
    #: Each token's row in the table's `rows`, times `SHAPES`, plus its shape.
    forms: NDArray[np.uint32]
    #: What later steps have counted in them, by the manner of counting.
    counted: dict[object, Any] = {}

    def where(self, bits: int, end: int | None = None) -> list[int]:
        positions: list[int] = (self.class_array[:end] & bits).astype(bool).nonzero()[0].tolist()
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


def _capitalised_shape(token: str) -> int:
    if any(map(str.isdigit, token)):
        return WITH_DIGIT
    if token.isupper():
        return INITIALS if len(token) < 5 or "." in token else CAPITALS
    return TITLE if token.istitle() else MIXED


class WordTable(dict[str, Entry]):
    """What is known of each chunk's tokens, worked out on first sight."""

    __slots__ = ("_classes", "_marks", "_rows", "_stem")

    def __init__(self, classes: Iterable[WordClass] = (), rows: Mapping[str, int] | None = None) -> None:
        """`rows` numbers folded words from 1, with "0" standing for any figure."""
        self._rows = rows or {}
        self._classes = class_bits([*classes, (STOP, STOP_WORDS), (SENTENCE_END, _SENTENCE_ENDS)])
        self._stem = stemmer()
        self._marks = {mark: self._entry(mark) for mark in (*MARKS, *".,'’", "'s", "’s")}

    def __missing__(self, chunk: str) -> Entry:
        if chunk.isalpha() and chunk.isascii() and (chunk.islower() or (chunk.istitle() and len(chunk) > 1)):
            # Most new words are plain, and this is `_entry` without its other cases.
            word, capital, shape = (chunk, 0, SMALL) if chunk.islower() else (chunk.lower(), CAPITAL, TITLE)
            bits, form = self._classes.get(word, 0) | capital, self._rows.get(word, 0) * SHAPES + shape
            entry: Entry = chunk, word, bits, _pack(bits, crc32(self._stem(word.encode())), form)
        elif chunk.isalnum():
            entry = self._entry(chunk)
        elif chunk[-1] in ",." and (word := chunk[:-1]).isalnum():
            entry = self[word] + self._marks[chunk[-1]]
        else:
            items: list[Any] = []
            for token in tokenise(chunk):
                items += self[token] if token.isalnum() else self._marks.get(token) or self._entry(token)
            entry = tuple(items)
        if len(chunk) <= _LONGEST_REMEMBERED:
            self[chunk] = entry
        return entry

    def _entry(self, token: str) -> Entry:
        small = token.lower()
        word = token if small == token else small
        if not word.isascii():
            word = fold(word)
        bits = self._classes.get(word, 0)
        if "." in word:
            bits |= self._classes.get(word.replace(".", ""), 0) & ~STOP
        if small != token:
            bits = CAPITAL | (bits & ~STOP if token in ACRONYMS else bits)
        if word[:1].isalpha() or (bits & CAPITAL and word[0].isalnum()):
            stem = crc32(self._stem(word.encode("utf-8", "replace")))
        else:
            bits, stem = bits | (NUMBER if _DIGIT.search(word) else PUNCTUATION), 0
        if bits & CAPITAL:
            shape = _capitalised_shape(token)
        else:
            shape = SMALL if stem else MARK if word in self._rows and not word.isdigit() else FIGURE
        row = self._rows.get("0" if shape == FIGURE else word, 0)
        return token, word, bits, _pack(bits, stem, row * SHAPES + shape)

    def read(self, title: str, text: str) -> Words:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        items: list[Any] = reduce(iadd, map(self.__getitem__, (*chunks(title), PARAGRAPH)), [])
        body = len(items) // 4
        reduce(iadd, itemgetter(*chunks(unwrap(text)), *_CLOSING_MARKS)(self), items)
        codes = np.frombuffer(b"".join(items[3::4]), "<u4")
        classes, stems = codes[::3].astype(np.int64), codes[1::3].astype(np.uint64)
        return Words(items[::4], items[1::4], items[2::4], classes, stems, body, codes[2::3])
