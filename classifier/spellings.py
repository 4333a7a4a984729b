"""The one resolver of sectors and labels as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence

import Stemmer

from classifier.errors import InputError
from classifier.taxonomy import Sector, Taxonomy

_MOST_PARTS = 6
_MOST_SUGGESTIONS = 8
#: Everyday words for groups of the starter's sectors, which no sector's name or definition uses so.
_GROUPS = {
    "it tech technology": ("software-internet", "electronics", "telecoms", "electronics.semiconductors"),
    "energy": ("oil-gas", "power-utilities"),
    "finance financial financials": ("banking", "insurance", "investment"),
    "industrial industrials manufacturing": ("machinery", "automotive", "aerospace-defence", "chemicals"),
}
_LEVEL_MARK = re.compile(r">|(?<=\w\w)\.(?=\w)")
# Signs stay, as in "C++" and "C#", and so does what parts two numbers, as in "1-10" and "11-0".
_IDLE = re.compile(r"\band\b|(?<!\d)[^\w+#<$€£%]|[^\w+#<$€£%](?!\d)|_")


class SectorSpellings:
    """An id or a name, in any letter case and with any punctuation."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        # Without their punctuation, "Insurance and pensions" and `insurance.pensions` are one.
        self._exact = _ids_by_spelling(taxonomy.sectors, _plain)
        paths = {_key(f"{taxonomy[s.parent].name} {s.name}"): [s.id] for s in taxonomy.sectors if s.parent}
        self._ids = paths | _ids_by_spelling(taxonomy.sectors, _key)

    def find(self, typed: str) -> str | None:
        ids = self.meanings(typed)
        return ids[0] if len(ids) == 1 else None

    def meanings(self, typed: str) -> list[str]:
        """The ids that a spelling may stand for: several, if sectors of one level share a name."""
        if typed in self._taxonomy:
            return [typed]
        return self._exact.get(_plain(typed)) or self._ids.get(_key(typed), [])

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
        if ids := self.meanings(typed):
            raise InputError(f"several labels have the name {typed!r}; write {' or '.join(ids)}")
        near = self.suggestions(typed)
        advice = f"did you mean {near[0].id}?" if near else "`sectorwire sectors` lists them"
        raise InputError(f"there is no sector {typed!r}; {advice}")

    def suggestions(self, typed: str) -> list[Sector]:
        """What may be meant by words that are no sector's name, best first."""
        taxonomy, key = self._taxonomy, _key(typed)
        stems = Stemmer.Stemmer("english").stemWords(re.findall(r"\w+", typed.lower())[:9])
        starts = [re.compile(rf"\b{stem}", re.IGNORECASE) for stem in stems]
        sectors = sorted(taxonomy.sectors, key=lambda sector: sector.level)

        def has_the_words(text: str) -> bool:
            return bool(starts) and all(start.search(text) for start in starts)

        ids = [
            *(id for words, group in _GROUPS.items() if key in words.split() for id in group),
            *(s.id for s in sectors if has_the_words(f"{s.name} {s.id.rpartition('.')[2]}")),
            *(self._ids[close][0] for close in difflib.get_close_matches(key, self._ids, 2, 0.75)),
            *(s.id for s in sectors if has_the_words(s.definition)),
        ] or [s.id for s in sectors if _key(s.id)[:4] == key[:4]]
        return [taxonomy[id] for id in dict.fromkeys(ids) if id in taxonomy][:_MOST_SUGGESTIONS]

    def listed_in(self, cell: str) -> tuple[str, ...]:
        """A comma parts a list unless it is in a sector's name, or stands for "and" as in "Oil, gas"."""
        typed: list[str] = []
        for part in re.split(r"[|;\n]", cell):
            items = [item for item in self.rejoined([item.strip() for item in part.split(",")]) if item]
            typed += [part] if self.find(part) and not all(map(self.find, items)) else items
        return tuple(dict.fromkeys(map(self.id_of, typed)))


def spelling_key(label: str) -> str:
    """Equal for the spellings of one label: "Oil and gas", "Oil & gas" and `oil-gas`."""
    return ">".join(_key(level.strip()) for level in _LEVEL_MARK.split(label))


def _ids_by_spelling(sectors: Sequence[Sector], key: Callable[[str], str]) -> dict[str, list[str]]:
    """An id outranks a name, and the name of a level-I sector that of a level-II one."""
    ranks: list[dict[str, list[str]]] = [{}, {}, {}]
    for sector in sectors:
        ranks[0].setdefault(key(sector.id), []).append(sector.id)
        ranks[sector.level].setdefault(key(sector.name), []).append(sector.id)
    return ranks[2] | ranks[1] | ranks[0]


def _plain(text: str) -> str:
    return " ".join(_folded(text).replace("&", " and ").split())


def _key(text: str) -> str:
    # To a pattern, the vowel signs of Hindi or Thai are punctuation.
    return (
        _IDLE.sub(lambda idle: idle[0] if unicodedata.category(idle[0][0])[0] == "M" else "", _folded(text))
        or text
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
