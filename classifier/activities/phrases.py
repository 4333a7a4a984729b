"""Trigger phrases, and their matching outwards from one key word.

A phrase in `activities.tsv` is a row of slots with spaces between:

    cut+|axe+    either word; `+` adds the regular inflections
    JOBS         a list from `activity-words.tsv`
    @ ^ # $      a company, another capitalised word, a number, a sum of money
    *slot        the key word, which is looked for first
    ..3          up to three tokens may come between the neighbouring slots
    !slot        these words must not be there; it takes up no token
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from classifier.formats.bundled import rows

ACTIVITY_TYPES = (
    "acquisition",
    "merger",
    "investment",
    "product-launch",
    "contract",
    "ownership",
    "appointment",
    "bankruptcy",
    "layoff",
    "recall",
    "closure",
    "earnings",
)
#: The word class of key words.
TRIGGER = 1 << 28

#: A slot's words, how many tokens away it may be, and whether it is wanted or forbidden.
Step = tuple[frozenset[str], int, bool]


@dataclass(frozen=True, slots=True)
class Phrase:
    activity: str
    #: The chance that a headline about a company reports the activity, given this phrase.
    strength: float
    #: Both lead away from the key word.
    before: tuple[Step, ...]
    after: tuple[Step, ...]

    def span(self, symbols: list[str], key: int) -> tuple[int, int] | None:
        """The first and last token of a match."""
        first = last = key
        for words, reach, wanted in self.after:
            if words.isdisjoint(symbols[last + 1 : last + 1 + reach]) is wanted:
                return None
            if wanted:
                last += 1
                while symbols[last] not in words:
                    last += 1
        for words, reach, wanted in self.before:
            if words.isdisjoint(symbols[first - reach if first > reach else 0 : first]) is wanted:
                return None
            if wanted:
                first -= 1
                while symbols[first] not in words:
                    first -= 1
        return first, last


@dataclass(frozen=True, slots=True)
class PhraseBook:
    #: By key word, strongest first.
    phrases: Mapping[str, list[Phrase]]
    lists: Mapping[str, frozenset[str]]
    #: Every word that some slot or list holds.
    vocabulary: frozenset[str]


@cache
def phrase_book() -> PhraseBook:
    slots = _Slots()
    for row in rows("activity-words.tsv"):
        slots[row["list"]] = slots[row["words"]]
    phrases: dict[str, list[Phrase]] = {}
    for row in sorted(rows("activities.tsv"), key=lambda row: -float(row["strength"])):
        parts = row["phrase"].split()
        key = next(index for index, part in enumerate(parts) if part[0] == "*")
        phrase = Phrase(
            row["activity"],
            float(row["strength"]),
            slots.steps(parts[:key][::-1]),
            slots.steps(parts[key + 1 :]),
        )
        for word in slots[parts[key][1:]]:
            phrases.setdefault(word, []).append(phrase)
    lists = {name: words for name, words in slots.items() if name.isalpha() and name.isupper()}
    return PhraseBook(phrases, lists, frozenset().union(*slots.values()))


class _Slots(dict[str, frozenset[str]]):
    """Each slot's words, worked out once."""

    def __missing__(self, slot: str) -> frozenset[str]:
        words: set[str] = set()
        for choice in slot.split("|"):
            if choice.isupper():
                if choice not in self:
                    raise KeyError(choice)
                words |= self[choice]
            elif choice[-1] == "+":
                words.update(_inflections(choice[:-1]))
            else:
                words.add(choice)
        self[slot] = frozenset(words)
        return self[slot]

    def steps(self, parts: list[str]) -> tuple[Step, ...]:
        steps, reach = [], 1
        for part in parts:
            if part.startswith(".."):
                reach += int(part[2:])
            else:
                steps.append((self[part.lstrip("!")], reach, part[0] != "!"))
                reach = 1
        return tuple(steps)


def _inflections(word: str) -> tuple[str, ...]:
    """Some are no words, which does no harm."""
    if word[-1] == "e":
        return word, f"{word}s", f"{word}d", f"{word[:-1]}ing"
    plural = f"{word}es" if word[-1] in "shx" else f"{word}s"
    doubled = (f"{word}{word[-1]}ed", f"{word}{word[-1]}ing") if word[-2] in "aeiou" else ()
    return word, plural, f"{word}ed", f"{word}ing", *doubled
