"""An article's text in pieces, each plain or the spelling of a company or a descriptor."""

import re
from typing import NamedTuple

from classifier.results import CompanyTag
from stream.records.event import Event


class Piece(NamedTuple):
    text: str
    company: CompanyTag | None = None
    descriptor: bool = False


class Highlighter:
    def __init__(self, event: Event) -> None:
        self._companies = {_spaced(m): c for c in reversed(event.companies) for m in c.mentions}
        descriptors = {_spaced(d) for c in event.companies for d in c.descriptors}
        descriptors |= set(map(_spaced, event.descriptors))
        patterns = []
        # Longest first, so that "Volvo Cars" is not taken for "Volvo".
        for spelling in sorted({*self._companies, *descriptors} - {""}, key=len, reverse=True):
            words = r"\s+".join(map(re.escape, spelling.split()))
            patterns.append(words if spelling in self._companies else f"(?i:{words})")
        self._pattern = re.compile(rf"(?<!\w)({'|'.join(patterns) or '(?!)'})(?!\w)")

    def pieces(self, text: str) -> list[Piece]:
        pieces = []
        for number, part in enumerate(self._pattern.split(text)):
            company = self._companies.get(_spaced(part)) if number % 2 else None
            pieces.append(Piece(part, company, descriptor=bool(number % 2 and not company)))
        return [piece for piece in pieces if piece.text]


def _spaced(text: str) -> str:
    return " ".join(text.split())
