"""Turn registered names into the names that news prints."""

import re
import unicodedata
from functools import cache

from classifier.english.legal_forms import without_legal_form

_HOLDING = re.compile(
    r"(?: (?:group|holdings?|company|companies|international|worldwide|global))+$", re.IGNORECASE
)
_UNDECOMPOSED = str.maketrans({"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ß": "ss", "æ": "ae", "ı": "i"})


def fold(text: str) -> str:
    """Drop accents."""
    return unicodedata.normalize("NFKD", text.translate(_UNDECOMPOSED)).encode("ascii", "ignore").decode()


def slug(name: str) -> str:
    spelt_out = fold(name).lower().replace("'", "").replace("&", " and ").replace("+", " plus ")
    return re.sub("[^a-z0-9]+", "-", spelt_out).strip("-")


def is_latin(name: str) -> bool:
    return all(c in " &'.-+!" or c.isdigit() or unicodedata.name(c, "").startswith("LATIN") for c in name)


def without_holding(name: str) -> str:
    return _HOLDING.sub("", name)


@cache
def spelling_key(name: str) -> str:
    """Equal for spellings that differ only in case, accents, punctuation or legal form."""
    return slug(without_legal_form(name.rstrip("?"))).removeprefix("the-").replace("-", "")
