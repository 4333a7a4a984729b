"""One lookup per chunk of text gives its tokens, their stems and their classes, for every later step."""

import re
import struct
from collections.abc import Iterable, Mapping
from typing import Any, Final, TypeVar, final
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classifier.english.words import ACRONYMS, STOP_WORDS, stemmer
from classifier.text.tokens import MARKS, PARAGRAPH, chunks, fold, tokenise_chunk
from classifier.text.wrapping import unwrapped_lines

# A token's classes. `english.cues` has the other bits up to 30, but for the one of `places`.
CAPITAL: Final = 1
STOP: Final = 2
PUNCTUATION: Final = 4
NUMBER: Final = 8
SENTENCE_END: Final = 16

# How a token is written.
SMALL: Final = 0
TITLE: Final = 1
INITIALS: Final = 2
CAPITALS: Final = 3
MIXED: Final = 4
WITH_DIGIT: Final = 5
FIGURE: Final = 6
MARK: Final = 7
SHAPES: Final = 8

_MOST_REMEMBERED: Final = 150_000
_LONGEST_REMEMBERED: Final = 40
_SENTENCE_ENDS: Final = frozenset([*'.?!:"“‘–—|•', "...", PARAGRAPH])
_DIGIT: Final = re.compile(r"\d")
_pack: Final = struct.Struct("<III").pack
#: They let patterns look ahead, and behind the first token, with no bounds check.
_CLOSING_MARKS: Final = 7

#: Four items a token, in a flat tuple: itself, its folded form, its classes, and those packed with its
#: stem and form.
Entry = tuple[Any, ...]
T = TypeVar("T")


@final
class Words:
    """An article's tokens: the title, a paragraph mark, the body from index `body`, a paragraph mark."""

    def __init__(self, entries: list[Any], body: int) -> None:
        self.body = body
        self.tokens: list[str] = entries[::4]
        self.folded: list[str] = entries[1::4]
        #: Each token's class bits, as a list for walking and as an array for scanning.
        self.classes: list[int] = entries[2::4]
        codes = np.frombuffer(b"".join(entries[3::4]), "<u4")
        self.class_array: NDArray[np.int64] = codes[::3].astype(np.int64)
        #: A hash of each token's stem; 0 for punctuation and numbers.
        self.stems: NDArray[np.uint64] = codes[1::3].astype(np.uint64)
        #: Each token's row in the table's `rows`, times `SHAPES`, plus its shape.
        self.forms: NDArray[np.uint32] = codes[2::3]
        #: What later steps have counted in them, by the manner of counting.
        self.counted: dict[object, Any] = {}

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


def _hashed(items: Iterable[tuple[str, T]] = ()) -> dict[str | None, T]:
    """A large dictionary, with one odd item that spares CPython slow reads of memory.

    A key that is no string makes it keep hashes in the table. A list keeps it from untracking the table at a
    full collection, and so from walking all of it again as if it were new.
    """
    table: dict[Any, Any] = {None: []}
    table.update(items)
    return table


@final
class WordTable:
    """What is known of each chunk's tokens, worked out on first sight."""

    def __init__(self, classes: Iterable[WordClass] = (), rows: Mapping[str, int] | None = None) -> None:
        """`rows` numbers folded words from 1, with "0" standing for any figure."""
        self._known: dict[str | None, Entry] = _hashed()
        self._rows = _hashed((rows or {}).items())
        self._classes = _hashed(
            class_bits([*classes, (STOP, STOP_WORDS), (SENTENCE_END, _SENTENCE_ENDS)]).items()
        )
        #: One object for each set of class bits, since all later steps read them.
        self._shared: dict[int, object] = {}
        self._stem = stemmer()
        self._marks = {mark: self._entry(mark) for mark in (*MARKS, *".,'’", "'s", "’s")}
        self._paragraph = self._look_up(PARAGRAPH)

    def _look_up(self, chunk: str) -> Entry:
        entry = self._known.get(chunk)
        return self._learn(chunk) if entry is None else entry

    def _learn(self, chunk: str) -> Entry:
        if chunk.isalpha() and chunk.isascii() and (chunk.islower() or (chunk.istitle() and len(chunk) > 1)):
            # Most new words are plain, and this is `_entry` without its other cases.
            word, capital, shape = (chunk, 0, SMALL) if chunk.islower() else (chunk.lower(), CAPITAL, TITLE)
            bits, form = self._classes.get(word, 0) | capital, self._rows.get(word, 0) * SHAPES + shape
            entry = self._packed(chunk, word, bits, crc32(self._stem(word.encode())), form)
        elif chunk.isalnum():
            entry = self._entry(chunk)
        else:
            items: list[Any] = []
            for token in tokenise_chunk(chunk):
                items += (
                    self._look_up(token) if token.isalnum() else self._marks.get(token) or self._entry(token)
                )
            entry = tuple(items)
        if len(chunk) <= _LONGEST_REMEMBERED:
            self._known[chunk] = entry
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
        return self._packed(token, word, bits, stem, row * SHAPES + shape)

    def _packed(self, token: str, word: str, bits: int, stem: int, form: int) -> Entry:
        return token, word, self._shared.setdefault(bits, bits), _pack(bits, stem, form)

    def read(self, title: str, text: str) -> Words:
        if len(self._known) >= _MOST_REMEMBERED:
            self._known = _hashed()
        entries: list[Any] = []
        for chunk in [*chunks(title), PARAGRAPH]:
            entries += self._look_up(chunk)
        body = len(entries) // 4
        for line in unwrapped_lines(text):
            for chunk in line.split():
                entries += self._look_up(chunk)
            entries += self._paragraph
        entries += self._paragraph * _CLOSING_MARKS
        return Words(entries, body)
