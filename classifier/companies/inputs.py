"""What the recogniser sees of an article, in fitting and in serving. A change here needs a new fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.companies.descriptors import Descriptor
from classifier.companies.known import KINDS, KnownName
from classifier.companies.mentions import has_title_case
from classifier.english import cues
from classifier.text.words import CAPITAL, SENTENCE_END, SHAPES, STOP, TITLE, Words

Positions = NDArray[np.intp]

#: The body, and a title in sentence case, in Title Case or in capitals; and the last word of a descriptor.
ZONES = 5
#: In no known spelling, or the only, first, inner or last token of one of each kind.
MATCHES = 1 + 4 * len(KINDS)
#: The row of vectors that words share when they have none of their own.
UNSEEN = 0
#: Sets of four signs of how else the article writes a word.
ECHOES = 16
#: A candidate is judged by the tokens around it, before its run of capitals and after that run, and by the
#: last word of the next descriptor.
_WINDOWS = ((-3, -2, -1, 0, 1, 2, 3), (-2, -1, 0), (0, 1, 2, 3), (0,))
_ANCHORS = np.array([anchor for anchor, window in enumerate(_WINDOWS) for _ in window])
_OFFSETS = np.concatenate(_WINDOWS)
SLOTS = len(_OFFSETS)
_HEAD_WITHIN = 8
_ECHO_SLOTS = 1 << 15


class Inputs(NamedTuple):
    #: For each token: its row of word vectors, and its match, zone and shape as one number.
    rows: NDArray[np.uint32]
    tags: Positions
    #: The tokens that may be part of a name. For each: the tokens that it is judged by, and its echoes.
    candidates: Positions
    slots: Positions
    echoes: NDArray[np.uint8]


def inputs_of(words: Words, known: Sequence[KnownName], descriptors: Sequence[Descriptor]) -> Inputs:
    classes, body = words.class_array, words.body
    tags = (words.forms & (SHAPES - 1)).astype(np.intp)
    is_capital = classes & CAPITAL != 0
    # A stop word is part of a name only in capitals, as US is, or in a known spelling.
    is_name = is_capital & ((classes & STOP == 0) | (tags > TITLE))
    between = np.zeros_like(is_name)
    between[1:-1] = is_name[:-2] & is_name[2:]
    in_run = is_name | (between & (classes & cues.JOINER != 0))

    zone = 1 + has_title_case(words)
    if zone > 1 and "".join(words.tokens[:body]).isupper():
        zone += 1
    tags[:body] += zone * SHAPES
    lasts = (d.end - 1 for d in descriptors if d.single and not words.classes[d.end - 1] & CAPITAL)
    heads = np.array([*lasts, len(classes) + _HEAD_WITHIN], np.intp)
    tags[heads[:-1]] = (ZONES - 1) * SHAPES
    places, matches = _matches(known)
    tags[places] += np.array(matches, np.intp) * (ZONES * SHAPES)
    in_run[places] = True

    candidates = (in_run | (between & (classes & (cues.LINK | CAPITAL) != 0))).nonzero()[0]
    outside = (~in_run).nonzero()[0]
    following = outside.searchsorted(candidates, "right")
    last = outside[following] - 1
    first = np.minimum(np.where(following > 0, outside[following - 1] + 1, 0), candidates)
    head = heads[heads.searchsorted(last)]
    anchors = np.array((candidates, first, last, np.where(head - last <= _HEAD_WITHIN, head, -1)))
    slots = anchors.T.take(_ANCHORS, axis=1) + _OFFSETS

    # A word that is small elsewhere is ordinary. People go on by their last word, and firms by their first.
    keys = words.stems.view(np.int64) & (_ECHO_SLOTS - 1)
    own, echoes = keys[candidates], np.zeros(_ECHO_SLOTS, np.uint8)
    echoes[keys[~is_capital]] = 1
    in_prose = candidates >= (body if zone > 1 else 0)
    in_longer = in_prose & (last > first)
    echoes[own[in_prose & (classes[candidates - 1] & SENTENCE_END == 0)]] |= 2
    echoes[own[in_longer & (candidates == first)]] |= 4
    echoes[own[in_longer & (candidates == last)]] |= 8
    return Inputs(words.forms // SHAPES, tags, candidates, slots, echoes[own])


def _matches(known: Sequence[KnownName]) -> tuple[Positions, list[int]]:
    places: list[int] = []
    matches: list[int] = []
    for name in known:
        only, inner = 1 + 4 * name.kind, name.end - name.start - 2
        places += range(name.start, name.end)
        matches += [only] if inner < 0 else [only + 1, *[only + 2] * inner, only + 3]
    return np.array(places, np.intp), matches
