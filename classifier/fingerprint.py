"""A 64-bit SimHash of an article's text, in which reprints differ by a few bits."""

import numpy as np

from classifier.text.words import Words

#: Fingerprints this close are reprints. Unrelated articles differ in about 32 bits.
REPRINT_DISTANCE = 8
_MIX = np.uint64(0x9E3779B97F4A7C15)


def fingerprint(words: Words) -> str:
    """Over the body's pairs of adjacent words, or the title's when there is no body."""
    stems = words.stems[words.body :]
    stems = stems if stems.any() else words.stems
    stems = np.append(stems[stems != 0], np.uint64(0))
    pairs = (stems[:-1] << np.uint64(32) | stems[1:]) * _MIX
    pairs = (pairs ^ pairs >> np.uint64(29)) * _MIX
    pairs ^= pairs >> np.uint64(32)
    ones = np.unpackbits(pairs.astype("<u8", copy=False).view(np.uint8)).reshape(-1, 64).sum(0, np.int32)
    return np.packbits(2 * ones > len(pairs)).tobytes().hex()


def distance(first: str, second: str) -> int:
    return (int(first, 16) ^ int(second, 16)).bit_count()
