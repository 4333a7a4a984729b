"""Splitting text into words and punctuation, and putting a span together again."""

import re
import unicodedata
from collections.abc import Sequence

PARAGRAPH = "¶"

# A chain of `str.replace` is several times faster than one regular expression. The order matters.
# Each step first looks for one character, which is faster again than looking for a string.
_PADDING = (
    ("\n", "\n", f" {PARAGRAPH} "),
    ("-", " - ", " – "),
    ("-", "--", " – "),
    *((mark, mark, f" {mark} ") for mark in '-()[]"/;:?!*|<>“”‘–—…‑®™•'),
    ("'", " '", " ‘ "),
    ("\xa0", "\xa0", " "),
    *((mark, f"{stop}{mark} ", f"{stop} {mark} ") for mark in "'’" for stop in ".,"),
    (",", ", ", " , "),
    (".", ". ", " . "),
    *((mark, f"{mark}{letter} ", f" {mark}{letter} ") for mark in "'’" for letter in ("s", "S", "")),
)
_SPACED = re.compile(r" (?=[,.)!]|['’][sS]?(?: |$))| ([-‑/]) |(?<=\() ")
_PLAIN_LETTERS = str.maketrans(
    {"’": "'", "‑": "-", "ø": "o", "æ": "ae", "ß": "ss", "ł": "l", "ı": "i", "đ": "d"}
    | dict.fromkeys(map(chr, (*range(0x300, 0x370), 0xAD, 0x200B, 0xFEFF)), "")
)


def tokenise(text: str) -> list[str]:
    text = f" {text} "
    for character, mark, padded in _PADDING:
        if character in text:
            text = text.replace(mark, padded)
    return text.split()


def spell(tokens: Sequence[str]) -> str:
    """The span as the text wrote it."""
    return tokens[0] if len(tokens) == 1 else _SPACED.sub(r"\1", " ".join(tokens))


def fold(word: str) -> str:
    """Lower case with no accents, so that Nestlé, Nestle and NESTLE meet."""
    word = word.lower()
    return word if word.isascii() else unicodedata.normalize("NFKD", word).translate(_PLAIN_LETTERS)


def slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", fold(name).replace("'", "")))
