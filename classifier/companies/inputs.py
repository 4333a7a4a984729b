"""What the recogniser sees of an article, in fitting and in serving. A change here needs a new fit."""

from typing import Final, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from classifier.companies.descriptors import Descriptor
from classifier.companies.known import KINDS, KnownName
from classifier.companies.mentions import has_title_case
from classifier.companies.runs import echoes_of, runs_of, worth_scoring
from classifier.text.words import CAPITAL, SHAPES, Words

Positions: TypeAlias = NDArray[np.intp]

#: The body, and a title in sentence case, in Title Case or in capitals; and the last word of a descriptor.
ZONES: Final = 5
#: In no known spelling, or the only, first, inner or last token of one of each kind.
MATCHES: Final = 1 + 4 * KINDS
#: The row of vectors that words share when they have none of their own.
UNSEEN: Final = 0
#: The sets of signs of how else the article writes a word: those of `runs`, and 1 for small letters.
ECHOES: Final = 16
#: A candidate is judged by the tokens around it, before its run of capitals and after that run, and by the
#: last word of the next descriptor.
_WINDOWS: Final = [[-3, -2, -1, 0, 1, 2, 3], [-2, -1, 0], [0, 1, 2, 3], [0]]
_ANCHORS: Final = np.array([anchor for anchor, window in enumerate(_WINDOWS) for _ in window])
_OFFSETS: Final = np.concatenate(_WINDOWS)
SLOTS: Final = len(_OFFSETS)
#: It bounds the memory that a page of nothing but capitals takes. The longest articles have half as many.
_MOST_CANDIDATES: Final = 10_000
_STEM_BUCKETS: Final = 1 << 15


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


def inputs_of(
    words: Words, known: list[KnownName], descriptors: list[Descriptor], fitting: bool = False
) -> Inputs:
    """Fitting also learns from the runs that are not worth scoring."""
    classes, folded = words.classes, words.folded
    zone, matches = _title_zone(words), _matches(known)
    heads = [d.end - 1 for d in descriptors if d.single and not classes[d.end - 1] & CAPITAL]
    runs = runs_of(words, matches, heads)
    echoes = echoes_of(words, runs, words.body if zone > 1 else 0)
    candidates: list[int] = []
    columns: list[int] = []
    for run in runs if fitting else worth_scoring(words, runs, echoes):
        first, last = run.first, run.last
        if len(candidates) + last - first >= _MOST_CANDIDATES:
            break
        for place in range(first - run.follows_link, last + 1):
            candidates.append(place)
            echo = echoes.get(folded[place], 0)
            columns += (place, first if first < place else place, last, run.head, echo)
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
    is_small[buckets[words.class_array & CAPITAL == 0]] = 1
    return is_small.take(buckets.take(places))
