"""What can be seen in a sentence that bears on its type of activity, a company's role, and the status.

A cue is a short string, and fitting gives each its weights. Roles and statuses are judged from the
sentence's key word: the one that speaks most for the type.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Final

from classifier.activities.opening import COMPANY, COUNT, MONEY, NAME, SHARE, Sentence
from classifier.english.activity_words import (
    ASIDES,
    DECLINING,
    GOING_AHEAD,
    GRAMMAR,
    LINKS,
    LIST_MARKS,
    OFFERS,
    SETBACKS,
)

#: A sentence that reports the activity, and the position of its key word.
Report = tuple[Sentence, int]

_PLACEHOLDERS: Final = frozenset({COMPANY, NAME, MONEY, SHARE, COUNT})
_STEM: Final = 6
_PAIR_REACH: Final = 4
_LONGEST_PATH: Final = 12


def word_cues(sentence: Sentence) -> list[str]:
    """One a position."""
    return [word[:_STEM] for word in sentence.words]


def type_cues(sentence: Sentence) -> set[str]:
    cues = {*word_cues(sentence), *sentence.symbols}
    topics: list[str] = []
    previous, aside = "<", False
    for symbol in sentence.symbols:
        if symbol == "THE":
            continue
        cues.add(f"{previous} {symbol}")
        previous = symbol
        if symbol in ASIDES or symbol == ",":
            aside = symbol != ","
        if (symbol.isupper() and symbol not in GRAMMAR) or symbol in _PLACEHOLDERS:
            for topic in topics[-_PAIR_REACH:]:
                cues.add(f"{topic}…{symbol}")
            topics.append(symbol)
            if aside:
                cues.add(f"({symbol})")
    cues.add(f"{previous} >")
    return cues


def cue_scale(cues: set[str]) -> float:
    """A long sentence has more cues, and each says less."""
    return math.pow(40 / (len(cues) + 10), 0.3)


def role_cues(sentences: Sequence[Sentence], reports: Sequence[Report]) -> dict[str, set[str]]:
    """For each company of the opening, but for those that the reports name only in another clause."""
    outsiders = {id for sentence, _ in reports for id in sentence.outsiders}
    outsiders -= {id for sentence, _ in reports for id in sentence.companies.values()}
    order = list({id: None for own in sentences for id in own.companies.values() if id not in outsiders})
    cues: dict[str, set[str]] = {id: set() for id in order}
    for sentence, key in reports:
        for first, last, ids in _lists(sentence):
            around = _mention_cues(sentence, key, first, last)
            for id in ids:
                cues[id].update(around)
    named = min(sum(map(bool, cues.values())), 2)
    headline = set(sentences[0].companies.values()) - outsiders
    for rank, id in enumerate(order):
        standing = (
            f"rank {min(rank, 2)} of {min(len(order), 3)}",
            f"in headline {id in headline} {bool(headline)}",
        )
        if cues[id]:
            cues[id].update(standing, ["named", f"named of {named}"])
        else:
            cues[id].update(f"absent {cue}" for cue in (*standing, "", f"beside {named}"))
    return cues


def status_cues(reports: Sequence[Report]) -> set[str]:
    """The headline and the lead say how far it has gone; later sentences speculate."""
    cues: set[str] = set()
    for sentence, key in reports[:2]:
        symbols, words = _status_symbols(sentence), sentence.words
        cues.add(f"key {words[key]}")
        for position in range(max(key - _LONGEST_PATH, 0), min(key + _LONGEST_PATH, len(symbols))):
            symbol, gap = symbols[position], position - key
            if not symbol:
                continue
            side = "<" if gap < 0 else ">"
            cues.update((symbol, words[position][:_STEM], f"{side}{symbol}"))
            if abs(gap) <= 4:
                cues.update((f"near{side}{symbol}", " ".join(symbols[position : position + 2])))
    return cues


def _status_symbols(sentence: Sentence) -> list[str]:
    """With an empty one for each setback that is only background."""
    symbols = sentence.symbols.copy()
    for at in range(1, len(symbols)):
        if sentence.words[at] in DECLINING and symbols[at - 1] in (COMPANY, "HAS", "BOARD"):
            following = [symbol for symbol in symbols[at + 1 : at + 6] if symbol in OFFERS or symbol in LINKS]
            if following and following[0] in OFFERS:
                symbols[at] = "REJECT"
    if "AFTER" in symbols:
        start = symbols.index("AFTER")
        end = symbols.index(",", start) if "," in symbols[start:] else len(symbols)
        if not GOING_AHEAD.isdisjoint(symbols[:start] + symbols[end:]):
            symbols[start:end] = ["" if symbol in SETBACKS else symbol for symbol in symbols[start:end]]
    return symbols


def _lists(sentence: Sentence) -> Iterator[tuple[int, int, list[str]]]:
    """Companies in one list, as in "X, Y and Z", share their surroundings."""
    runs: list[list[int]] = []
    for position in sorted(sentence.companies):
        between = sentence.symbols[runs[-1][-1] + 1 : position] if runs else []
        if between and len(between) < 3 and LIST_MARKS.issuperset(between):
            runs[-1].append(position)
        else:
            runs.append([position])
    return ((run[0], run[-1], [sentence.companies[position] for position in run]) for run in runs)


def _mention_cues(sentence: Sentence, key: int, first: int, last: int) -> list[str]:
    symbols = sentence.symbols
    side, path = ("<", symbols[last + 1 : key]) if last < key else (">", symbols[key + 1 : first])
    earlier = [symbol for symbol in symbols[:first] if symbol != "THE"]
    before2, before = ["<", "<", *earlier][-2:]
    after, after2 = [*symbols[last + 1 : last + 3], ">", ">"][:2]
    link = next((symbol for symbol in earlier[:-6:-1] if symbol in LINKS or symbol == COMPANY), "")
    verb = next((s for s in earlier[:-8:-1] if s.isupper() and s not in GRAMMAR and s != "FIRM"), "")
    meaning = symbols[key]
    passive = "by" in symbols[key + 1 : key + 3] or "BE" in symbols[max(key - 2, 0) : key]
    frame = [symbol for symbol in path if symbol in LINKS or symbol in (COMPANY, "'s", ",", "AFTER", "WHICH")]
    outline = " ".join(frame) if len(frame) < 4 else "long"
    rest = symbols[max(key, last) + 1 :]
    ahead = rest[: rest.index(COMPANY)] if COMPANY in rest else ["none"]
    onward = next((symbol for symbol in reversed(ahead) if symbol in LINKS or symbol == "none"), "")
    nearest = path[:_LONGEST_PATH] if side == "<" else path[-_LONGEST_PATH:]
    return [
        side,
        f"{side} gap {min(len(path).bit_length(), 4)}",
        f"{side} opens {COMPANY not in earlier} crosses {COMPANY in path}",
        f"{side} list {first < last}",
        f"{side} key {sentence.words[key]}",
        f"{side} key {meaning} {passive}",
        f"{side} key {meaning} link {link}",
        f"{side} key {sentence.words[key]} link {link}",
        f"{side} key {meaning} leads to {onward}",
        f"{side} key {meaning} then {after}",
        f"{side} key {meaning} frame {outline}",
        f"{side} frame {outline}",
        f"{side} link {link}",
        f"{side} verb {verb} link {link}",
        f"{side} follows {before}",
        f"{side} then {after}",
        f"verb {verb}",
        f"follows {before}",
        f"follows {before2} {before}",
        f"then {after}",
        f"then {after} {after2}",
        f"then any {after2}",
        *(f"{side} past {symbol}" for symbol in nearest if symbol.isupper() or len(symbol) < 5),
    ]
