"""A 64-bit SimHash of an article's text, in which reprints differ by a few bits."""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classifier.text.words import Words

#: Fingerprints this close are reprints. Unrelated articles differ in about 32 bits.
REPRINT_DISTANCE = 8
_WORD = re.compile(r"\w+")
_MIX = np.uint64(0x9E3779B97F4A7C15)


def fingerprint(words: Words) -> str:
    """Over the body's pairs of adjacent stems, or the title's when there is no body."""
    stems = words.stems[words.body :]
    stems = stems[stems != 0]
    return _simhash(stems if len(stems) else words.stems[words.stems != 0])


def foreign_fingerprint(title: str, text: str) -> str:
    """For a language that is not the model's, whose words stemming would only mangle."""
    words = _WORD.findall(text) or _WORD.findall(title)
    hashes = map(crc32, " ".join(words).lower().encode().split())
    return _simhash(np.fromiter(hashes, np.uint64, len(words)))


def _simhash(stems: NDArray[np.uint64]) -> str:
    pairs = stems << 32
    pairs[:-1] |= stems[1:]
    pairs *= _MIX
    pairs = (pairs ^ pairs >> 29) * _MIX
    pairs ^= pairs >> 32
    # Eight counters of a byte each are added as one number, in runs too short for any to overflow.
    bits = np.unpackbits(pairs.astype("<u8", copy=False).view(np.uint8)).view(np.uint64).reshape(-1, 8)
    ones = np.add.reduceat(bits, np.arange(0, len(pairs), 255)).view(np.uint8).sum(0, np.int32)
    return np.packbits(ones > len(pairs) // 2).tobytes().hex()


def distance(first: str, second: str) -> int:
    return (int(first, 16) ^ int(second, 16)).bit_count()
