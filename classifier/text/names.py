"""The index of known spellings, matched token by token."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from classifier.english.contexts import AND, THE
from classifier.english.cues import (
    LEGAL,
    NAME_SECOND,
    NAME_START,
    OPTIONAL_ENDINGS,
    SMALL_NAME_START,
    WHOLE_NAME,
    WORDS,
)
from classifier.english.legal_forms import without_legal_form
from classifier.text.tokens import fold, tokenise
from classifier.text.words import WordClass

#: Not part of a name's key: "Rolls-Royce" is "Rolls Royce" and "J.P. Morgan" is "JP Morgan".
SKIPPED = frozenset("-.!")
_CORP = re.compile(" corp$")
_LEGAL_FORMS = WORDS[LEGAL]


class Spelling(Struct, frozen=True, array_like=True, gc=False):
    company: int
    text: str
    ambiguous: bool
    brand: bool


class NameIndex(Struct, frozen=True):
    #: By key. A key that only begins longer names has None.
    spellings: dict[str, Spelling | None]
    #: The first words that have no capital letter, as in adidas and 888 Holdings.
    small_starts: tuple[str, ...]

    def like(self, name: str) -> list[Spelling]:
        """The spelling itself, or else those that differ by a legal form, or by an ending such as Group."""
        typed = name_key(name)
        # Mitsubishi Corp is not the company that plain "Mitsubishi" means.
        if found := self.spellings.get(typed) or self.spellings.get(_CORP.sub(" corporation", typed)):
            return [found]
        words = plain_key(name).split()
        while True:
            key = " ".join(words)
            if found := self.spellings.get(key) or self.spellings.get(key.replace(" ", "")):
                return [found]
            if longer := [s for end in sorted(OPTIONAL_ENDINGS) if (s := self.spellings.get(f"{key} {end}"))]:
                return longer
            if len(words) < 2 or words.pop() not in OPTIONAL_ENDINGS:
                return []

    def word_classes(self) -> list[WordClass]:
        """The words that start a spelling, that are one by themselves, and that may go on with one."""
        first, whole, second = [], [], {*SKIPPED, AND}
        for key, spelling in self.spellings.items():
            if " " not in key:
                first.append(key)
                if spelling:
                    whole.append(key)
            elif key.count(" ") == 1:
                second.add(key.partition(" ")[2])
        return [
            (NAME_START, first),
            (WHOLE_NAME, whole),
            (NAME_SECOND, second),
            (SMALL_NAME_START, self.small_starts),
        ]


def key_part(word: str) -> str:
    return "&" if word == AND else word.replace(".", "")


def name_key(name: str) -> str:
    if name.isascii() and name.replace(" ", "").isalnum():  # Most names, and a table has many.
        return " ".join(map(key_part, name.lower().split()))
    return " ".join(key_part(word) for word in map(fold, tokenise(name)) if word not in SKIPPED)


def bare_key(name: str) -> str:
    """The key with no article in front and no legal form behind."""
    return _bare(name_key(name))


def _bare(key: str) -> str:
    parts = key.split()
    while len(parts) > 1 and (parts[-1] in _LEGAL_FORMS or parts[-1] in ",&"):
        parts.pop()
    return " ".join(parts[1:] if len(parts) > 1 and parts[0] == THE else parts)


def plain_key(name: str) -> str:
    """The key of a name as a register or a broker writes it: "Orsted A/S", "Alphabet Inc. Class A"."""
    return bare_key(without_legal_form(name))


def index_names(
    companies: Iterable[tuple[str, Sequence[str], Sequence[str], Sequence[str]]],
) -> NameIndex:
    """Index each company's name, aliases, brands and ambiguous spellings."""
    spellings: dict[str, Spelling | None] = {}
    derived: dict[str, Spelling | None] = {}
    for number, (name, aliases, brands, ambiguous) in enumerate(companies):
        for text in (name, *aliases, *brands):
            key = name_key(text)
            spellings.setdefault(key, Spelling(number, text, text in ambiguous, text in brands))
            for short in {_bare(key), key.replace(" 's", "s")} - {key}:
                # Nobody has judged whether the shorter form is an ordinary word.
                doubtful = text in ambiguous or " " not in short
                derived.setdefault(
                    short, Spelling(number, text.removeprefix("The "), doubtful, text in brands)
                )
    spellings = derived | spellings
    spellings.pop("", None)
    firsts = {found.text.split()[0].split("-")[0] for found in spellings.values() if found}
    for key in list(spellings):
        while " " in key:
            key = key.rpartition(" ")[0]
            spellings.setdefault(key, None)
    return NameIndex(spellings, tuple(sorted(fold(w) for w in firsts if w == w.lower())))
