"""What counts as a word. The index and the matcher both ask here, and so they agree.

The index forgets an article only when given the same words again, so a change here needs a migration.
"""

import re
import unicodedata
from functools import lru_cache

from classifier.text.tokens import fold

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_TO_WORDS = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256)).lower()
#: In a text's shape, each capital is A and each other letter or digit a, which is much faster to search.
_TO_SHAPE = bytes(ord("A" if 65 <= b <= 90 else " " if _TO_WORDS[b] == 32 else "a") for b in range(256))
_CAPITALS = re.compile(rb"AA(?<![Aa]AA)A?(?![Aa])")
#: Not after a short word, which may be an abbreviation in the middle of a phrase.
_SENTENCE_END = re.compile(r"\n|(?<=[a-z0-9]{4})[.!?][\"”’]? (?=[A-Z\"“])")
_SHORTEST_LEAD = 200


def plain(text: str) -> str:
    """With no accents, and with nothing but letters and digits left outside ASCII."""
    # Most English has no other sign, and this is several times as fast as the pattern.
    for sign in "’“”‘–—£€…\0":
        if sign in text:
            text = text.replace(sign, " ")
    return text if text.isascii() else _BEYOND_ASCII.sub(_plain_run, text)


def words_of(text: str) -> str:
    """In lower case, with one space between each two."""
    return b" ".join(plain(text).encode().translate(_TO_WORDS).split()).decode()


def capitals_in(text: str) -> set[str]:
    """Short words in capitals, such as UPS and US, which are other words in lower case."""
    data = plain(text).encode()
    return {
        data[found.start() : found.end()].decode() for found in _CAPITALS.finditer(data.translate(_TO_SHAPE))
    }


def lead_and_rest(text: str) -> tuple[str, str]:
    """The lead runs to the first end of a sentence after 200 characters."""
    end = found.end() if (found := _SENTENCE_END.search(text, _SHORTEST_LEAD)) else len(text)
    return text[:end], text[end:]


def _plain_run(run: re.Match[str]) -> str:
    return "".join(map(_plain_letter, run[0]))


@lru_cache(4096)
def _plain_letter(letter: str) -> str:
    if not (folded := fold(letter.casefold())):
        return ""
    if not _is_in_word(letter):
        return " "
    return "".join(part if _is_in_word(part) else " " for part in folded.lower())


def _is_in_word(letter: str) -> bool:
    # A variation selector is a mark that only restyles the sign before it.
    return unicodedata.category(letter)[0] in "LNM" and not "\ufe00" <= letter <= "\ufe0f"
