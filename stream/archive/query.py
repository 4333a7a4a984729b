"""What people type into a search box, as a full-text expression in which their text stays text."""

import re
import unicodedata
from itertools import islice

from classifier.errors import InputError
from classifier.text.tokens import fold
from stream.archive.terms import plain

MOST_WORDS = 32
_PART = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"]+))')
_WORD = re.compile(r"[^\W_]+")
_QUOTES = str.maketrans("“”„«»", '"""""')
#: The index drops accents, but keeps these as letters of their own.
_OWN_LETTERS = {"o": "ø", "ae": "æ", "ss": "ß", "l": "ł"}
_STAND_IN = re.compile("|".join(_OWN_LETTERS))
_MOST_RESPELLINGS = 6


def parse_query(text: str) -> tuple[list[str], list[str]]:
    """The expressions that must all match, and those that must not.

    Words and "phrases" are all required, OR joins its neighbours, and a leading minus or NOT excludes.
    """
    text = unicodedata.normalize("NFC", plain(text)).translate(_QUOTES)
    if len(_WORD.findall(text)) > MOST_WORDS:
        raise InputError(f"a search takes up to {MOST_WORDS} words")
    wanted: list[list[str]] = []
    unwanted = []
    operator = ""
    for minus, phrase, word in _PART.findall(text):
        if word in ("AND", "OR", "NOT") and not minus:
            operator = word
        elif _WORD.search(phrase or word):
            quoted = " OR ".join(f'"{spelling}"' for spelling in _spellings(phrase or word))
            if minus or operator == "NOT":
                unwanted.append(quoted)
            elif operator == "OR" and wanted:
                wanted[-1].append(quoted)
            else:
                wanted.append([quoted])
            operator = ""
    return [f"({' OR '.join(choices)})" for choices in wanted], unwanted


def _spellings(typed: str) -> list[str]:
    """So that Orsted finds Ørsted, and Mærsk finds Maersk."""
    bare = "".join(fold(letter) if letter in _OWN_LETTERS.values() else letter for letter in typed.lower())
    places = islice(_STAND_IN.finditer(bare), _MOST_RESPELLINGS)
    respelt = (bare[: place.start()] + _OWN_LETTERS[place[0]] + bare[place.end() :] for place in places)
    return [typed, *sorted({bare, *respelt} - {typed.lower()})]
