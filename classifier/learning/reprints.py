"""Counting a story once, however often it is printed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.fingerprint import REPRINT_DISTANCE
from classifier.learning.observation import Observation

#: A person vouched for each labelled article, so it takes a closer match to drop one.
_SAME_TEXT = 3


def _fingerprints(observations: Sequence[Observation]) -> NDArray[np.uint64]:
    return np.array([seen.fingerprint for seen in observations], np.int64).view(np.uint64)


def originals(observations: Sequence[Observation]) -> list[int]:
    """The places of those that reprint none before them."""
    prints = _fingerprints(observations)
    return [
        place
        for place, seen in enumerate(observations)
        if not place
        or np.bitwise_count(prints[:place] ^ prints[place]).min()
        > (_SAME_TEXT if seen.is_labelled else REPRINT_DISTANCE)
    ]


def reprinted(observations: Sequence[Observation], others: Sequence[Observation]) -> list[bool]:
    """For each, whether one of `others` is the same story."""
    theirs = _fingerprints(others)
    return [
        bool((np.bitwise_count(theirs ^ own) <= REPRINT_DISTANCE).any())
        for own in _fingerprints(observations)
    ]
