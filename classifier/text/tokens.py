"""Splitting text into words and punctuation, and putting a span together again."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Final

PARAGRAPH: Final = "¶"

#: Each of these is a token wherever it stands.
MARKS: Final = '-()[]"/;:?!*|<>“”‘–—…‑®™•'

_IN_WORD: Final = rf"[^\s{re.escape(MARKS)}]"
_DASH: Final = re.compile(r"-(?:-|(?<!\S-)(?!\S))")
#: Feeds lose the space between paragraphs: "sales fell.The company".
_RUN_ON: Final = re.compile(r"\.(?<=[a-z]{3}\.)(?=[A-Z][a-z])|,(?<=[A-Za-z],)(?=[A-Z])")
_OPENING_QUOTE: Final = re.compile(rf"'(?<!{_IN_WORD}')")
# Stops and apostrophes are tokens only at the end of a word, in the order of "Acme’s.,’".
_PUNCTUATION: Final = re.compile(
    rf"""([{re.escape(MARKS)}]|['’][sS]?(?=(?:(?:\.,?|,)['’]?)?(?!{_IN_WORD}))"""
    rf"""|\.(?=,?['’]?(?!{_IN_WORD}))|,(?=['’]?(?!{_IN_WORD})))"""
)
_SPACED: Final = re.compile(r" (?=[,.)!]|['’][sS]?(?: |$))| ([-‑/]) |(?<=\() ")
_PLAIN_LETTERS: Final = str.maketrans(
    {"’": "'", "‑": "-", "ø": "o", "æ": "ae", "ß": "ss", "ł": "l", "ı": "i", "đ": "d"}
    | dict.fromkeys(map(chr, (*range(0x300, 0x370), 0xAD, 0x200B, 0xFEFF)), "")
)


def chunks(text: str) -> list[str]:
    """What stands between white space. A chunk gives the same tokens alone as in its text."""
    return text.replace("\n", f" {PARAGRAPH} ").split()


def tokenise(text: str) -> list[str]:
    if "-" in text:
        text = _DASH.sub("–", text)
    if "." in text or "," in text:
        text = _RUN_ON.sub(r"\g<0> ", text)
    if "'" in text:
        text = _OPENING_QUOTE.sub("‘", text)
    return chunks(" ".join(_PUNCTUATION.split(text)))


def tokenise_chunk(chunk: str) -> list[str]:
    """The same tokens, faster where the chunk is only words with marks between them and a stop at the end."""
    tokens: list[str] = []
    start, last = 0, len(chunk) - 1
    for place in range(len(chunk)):
        character = chunk[place]
        if character.isalnum():
            continue
        is_token = character in MARKS or (character in ".," and place == last)
        if not is_token or (character == "-" and start == place):
            return tokenise(chunk)
        if start < place:
            tokens.append(chunk[start:place])
        tokens.append(character)
        start = place + 1
    if start <= last:
        tokens.append(chunk[start:])
    return tokens


def spell(tokens: Sequence[str]) -> str:
    """The span as the text wrote it."""
    spaced = " ".join(tokens)
    return spaced if len(tokens) == 1 or "".join(tokens).isalnum() else _SPACED.sub(r"\1", spaced)


def fold(word: str) -> str:
    """Lower case with no accents, so that Nestlé, Nestle and NESTLE meet."""
    word = word.lower()
    return word if word.isascii() else unicodedata.normalize("NFKD", word).translate(_PLAIN_LETTERS)


def slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", fold(name).replace("'", "")))
