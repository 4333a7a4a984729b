"""What the recogniser sees of an article, in fitting and in serving. A change here needs a new fit."""

from typing import Final, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from classifier.companies.descriptors import Descriptor
from classifier.companies.known import KINDS, KnownName
from classifier.companies.mentions import has_title_case
from classifier.english import cues
from classifier.text.words import CAPITAL, SENTENCE_END, SHAPES, STOP, Words

Positions: TypeAlias = NDArray[np.intp]

#: The body, and a title in sentence case, in Title Case or in capitals; and the last word of a descriptor.
ZONES: Final = 5
#: In no known spelling, or the only, first, inner or last token of one of each kind.
MATCHES: Final = 1 + 4 * KINDS
#: The row of vectors that words share when they have none of their own.
UNSEEN: Final = 0
#: Signs of how else the article writes a word. One that is small elsewhere is ordinary. People go on by
#: their last word, and firms by their first.
_SMALL: Final = 1
_IN_MID_SENTENCE: Final = 2
_BEGINS_A_RUN: Final = 4
_ENDS_A_RUN: Final = 8
ECHOES: Final = 16
#: A candidate is judged by the tokens around it, before its run of capitals and after that run, and by the
#: last word of the next descriptor.
_WINDOWS: Final = [[-3, -2, -1, 0, 1, 2, 3], [-2, -1, 0], [0, 1, 2, 3], [0]]
_ANCHORS: Final = np.array([anchor for anchor, window in enumerate(_WINDOWS) for _ in window])
_OFFSETS: Final = np.concatenate(_WINDOWS)
SLOTS: Final = len(_OFFSETS)
_HEAD_WITHIN: Final = 8
_STEM_BUCKETS: Final = 1 << 15
_LINKING: Final = cues.LINK | CAPITAL
_NO_NAME_ALONE: Final = STOP | cues.PLACE


@final
class Inputs:
    """For each candidate: a token that may be part of a name."""

    def __init__(
        self, candidates: list[int], slots: Positions, rows: Positions, tags: Positions, echoes: Positions
    ) -> None:
        self.candidates = candidates
        #: The tokens that it is judged by.
        self.slots = slots
        #: For each of those: its row of word vectors, and its match, zone and shape as one number.
        self.rows, self.tags = rows, tags
        self.echoes = echoes


@final
class _Run:
    """Capitalised words and known spellings that stand together."""

    def __init__(self, first: int, follows_link: bool) -> None:
        self.first = self.last = first
        #: One word such as "of" stands between it and the run before, so the two may be one name.
        self.follows_link = follows_link


def inputs_of(words: Words, known: list[KnownName], descriptors: list[Descriptor]) -> Inputs:
    classes, folded = words.classes, words.folded
    zone, matches = _title_zone(words), _matches(known)
    heads = [d.end - 1 for d in descriptors if d.single and not classes[d.end - 1] & CAPITAL]
    runs = _runs(words, matches)
    echoes = _echoes(words, runs, words.body if zone > 1 else 0)
    candidates: list[int] = []
    columns: list[int] = []
    passed = 0
    for run in _worth_scoring(classes, runs, matches):
        first, last = run.first, run.last
        while passed < len(heads) and heads[passed] < last:
            passed += 1
        head = heads[passed] if passed < len(heads) and heads[passed] - last <= _HEAD_WITHIN else -1
        for place in range(first - run.follows_link, last + 1):
            candidates.append(place)
            columns += [place, first if first < place else place, last, head, echoes.get(folded[place], 0)]
    table = np.fromiter(columns, np.intp, len(columns)).reshape(-1, len(_WINDOWS) + 1)
    slots = table.take(_ANCHORS, 1)
    slots += _OFFSETS
    rows, tags = _rows_and_tags(words, zone, heads, matches)
    is_small = _is_small_elsewhere(words, table[:, 0])
    return Inputs(candidates, slots, rows.take(slots), tags.take(slots), table[:, -1] + is_small)


def _title_zone(words: Words) -> int:
    if not has_title_case(words):
        return 1
    return 3 if "".join(words.tokens[: words.body]).isupper() else 2


def _matches(known: list[KnownName]) -> dict[int, int]:
    """By token."""
    matches = {}
    for name in known:
        only = 1 + 4 * name.kind
        if name.end == name.start + 1:
            matches[name.start] = only
        else:
            for inner in range(name.start + 1, name.end - 1):
                matches[inner] = only + 2
            matches[name.start], matches[name.end - 1] = only + 1, only + 3
    return matches


def _runs(words: Words, matches: dict[int, int]) -> list[_Run]:
    tokens, classes = words.tokens, words.classes
    # A stop word is part of a name only in capitals, as US is, or in a known spelling.
    places = [n for n in words.where(CAPITAL) if not classes[n] & STOP or _is_in_capitals(tokens[n])]
    if matches:
        places.extend(matches)
        places.sort()
    runs: list[_Run] = []
    last = -3
    for place in places:
        between = classes[last + 1] if place == last + 2 else 0
        if place <= last + 1 or between & cues.JOINER:
            runs[-1].last = place
        else:
            runs.append(_Run(place, between & _LINKING != 0))
        last = place
    return runs


def _is_in_capitals(token: str) -> bool:
    return len(token) == 1 or not token.istitle()


def _worth_scoring(classes: list[int], runs: list[_Run], matches: dict[int, int]) -> list[_Run]:
    """All but a lone "I" or "Spain", unless that follows a descriptor."""
    kept = []
    for number, run in enumerate(runs, 1):
        place = run.first
        if (
            run.last > place
            or not classes[place] & _NO_NAME_ALONE
            or run.follows_link
            or (number < len(runs) and runs[number].follows_link)
            or place in matches
            or classes[place - 1] & cues.HEAD
        ):
            kept.append(run)
    return kept


def _echoes(words: Words, runs: list[_Run], prose: int) -> dict[str, int]:
    """By folded word. Capitals say nothing before the token `prose`."""
    classes, folded = words.classes, words.folded
    echoes: dict[str, int] = {}
    for run in runs:
        first, last = run.first, run.last
        if first < prose:
            continue
        if first == last:
            if not classes[first - 1] & SENTENCE_END:
                echoes[folded[first]] = echoes.get(folded[first], 0) | _IN_MID_SENTENCE
        else:
            for place in range(first, last + 1):
                echo = _BEGINS_A_RUN if place == first else _ENDS_A_RUN if place == last else 0
                if not classes[place - 1] & SENTENCE_END:
                    echo |= _IN_MID_SENTENCE
                echoes[folded[place]] = echoes.get(folded[place], 0) | echo
        if run.follows_link:
            link = folded[first - 1]
            echoes[link] = echoes.get(link, 0) | _IN_MID_SENTENCE | _BEGINS_A_RUN
    return echoes


def _rows_and_tags(
    words: Words, zone: int, heads: list[int], matches: dict[int, int]
) -> tuple[Positions, Positions]:
    """For every token."""
    forms = words.forms.astype(np.intp)
    tags = forms & (SHAPES - 1)
    tags[: words.body] += zone * SHAPES
    for head in heads:
        tags[head] = (ZONES - 1) * SHAPES
    for place, match in matches.items():
        tags[place] += match * ZONES * SHAPES
    return forms // SHAPES, tags


def _is_small_elsewhere(words: Words, places: Positions) -> NDArray[np.uint8]:
    """Whether the article has a word of the same stem with no capital."""
    buckets = words.stems.astype(np.intp) & (_STEM_BUCKETS - 1)
    is_small = np.zeros(_STEM_BUCKETS, np.uint8)
    is_small[buckets[words.class_array & CAPITAL == 0]] = _SMALL
    return is_small.take(buckets.take(places))
