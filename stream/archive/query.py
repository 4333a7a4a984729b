"""What people type into a search box, as a full-text expression in which their text stays text."""

import re
import unicodedata

from classifier.errors import InputError
from stream.archive.terms import plain

MOST_WORDS = 32
_PART = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"]+))')
_WORD = re.compile(r"[^\W_]+")
_QUOTES = str.maketrans("“”„«»", '"""""')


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
            quoted = f'"{phrase or word}"'
            if minus or operator == "NOT":
                unwanted.append(quoted)
            elif operator == "OR" and wanted:
                wanted[-1].append(quoted)
            else:
                wanted.append([quoted])
            operator = ""
    return [f"({' OR '.join(choices)})" for choices in wanted], unwanted
