"""Sectors as people type them."""

import difflib
import re
from collections.abc import Sequence

from classifier.errors import InputError
from classifier.taxonomy import Taxonomy

_MOST_PARTS = 6


class SectorSpellings:
    """An id or a name, in any letter case and with any punctuation."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        sectors = sorted(taxonomy.sectors, key=lambda sector: -sector.level)
        paths = {_key(f"{taxonomy[s.parent].name} {s.name}"): s.id for s in sectors if s.parent}
        self._ids = paths | {_key(s.name): s.id for s in sectors} | {_key(s.id): s.id for s in sectors}
        # Without their punctuation, "Insurance and pensions" and `insurance.pensions` are one.
        self._exact = {_plain(s.name): s.id for s in sectors} | {_plain(s.id): s.id for s in sectors}

    def find(self, typed: str) -> str | None:
        if typed in self._taxonomy:
            return typed
        return self._exact.get(_plain(typed)) or self._ids.get(_key(typed))

    def rejoined(self, parts: Sequence[str]) -> list[str]:
        """A list that was split at its commas, with the names that hold one put together again."""
        whole, start = [], 0
        while start < len(parts):
            ends = range(min(start + _MOST_PARTS, len(parts)), start + 1, -1)
            end = next((end for end in ends if _plain(", ".join(parts[start:end])) in self._exact), start + 1)
            whole.append(", ".join(parts[start:end]))
            start = end
        return whole

    def id_of(self, typed: str) -> str:
        if id := self.find(typed):
            return id
        begins_alike = [key for key in map(_key, self._taxonomy.ids) if key[:4] == _key(typed)[:4]]
        near = difflib.get_close_matches(_key(typed), self._ids, 1, 0.75) or begins_alike
        advice = f"did you mean {self._ids[near[0]]}?" if near else "`sectorwire sectors` lists them"
        raise InputError(f"there is no sector {typed!r}; {advice}")

    def listed_in(self, cell: str) -> tuple[str, ...]:
        """A comma parts a list unless it is in a sector's name, or stands for "and" as in "Oil, gas"."""
        typed: list[str] = []
        for part in re.split(r"[|;\n]", cell):
            items = [item for item in self.rejoined([item.strip() for item in part.split(",")]) if item]
            typed += [part] if self.find(part) and not all(map(self.find, items)) else items
        return tuple(dict.fromkeys(map(self.id_of, typed)))


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("&", " and ").split())


def _key(text: str) -> str:
    return re.sub(r"\band\b|[\W_]", "", text.casefold()) or text
