"""Tells the words and numbers in an address from everything else, which may be a token."""

import functools
import math
import re
import string
import unicodedata
from collections import Counter
from itertools import pairwise

from classifier.formats.bundled import FOLDER

#: Anything shorter would be guessed at once, and would also match ordinary text.
SHORTEST = 6
_LONGEST_NUMBER = 20
_RUN = re.compile(r"[A-Za-z0-9]+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HEXADECIMAL = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f]{8,}", re.IGNORECASE)
# Addresses are full of these, which no language would spell so.
_JARGON = re.compile(r"rss|xml|html?|json|php|aspx?|https?|www|news|feeds?")
# One case or a capital for each word, as in `airbnb`, `ExxonMobil` and `JPMorgan`.
_NAME = re.compile(r"[a-z]{1,10}|[A-Z]{1,10}|[A-Z]{1,3}[a-z]{2,14}(?:[A-Z][a-z]{2,14})?")
_ODDEST_NAME = -8
_VOWELS = "aeiouy"


@functools.lru_cache(4096)
def is_opaque(part: str) -> bool:
    """Whether a path segment or a parameter's value is anything but plainly words and numbers."""
    runs = _RUN.findall(unicodedata.normalize("NFKD", part).encode("ascii", "ignore").decode())
    if len(joined := "".join(runs)) < SHORTEST:
        return False
    if joined.isdigit():
        return max(map(len, runs)) > _LONGEST_NUMBER
    if _HEXADECIMAL.fullmatch(joined):
        return True
    scores = list(map(_wordiness, runs))
    # A short word may be spelt oddly. The longer a part, the more plainly it must be words.
    needed = min(max(map(len, runs)) / 2 - 7, 4)
    return sum(scores) < needed - len(runs) // 2 or min(scores) < -8


def may_be_a_name(part: str) -> bool:
    """Whether an opaque part is written as names are, and is no more oddly spelt than some of them."""
    runs = _RUN.findall(part)
    return all(map(_NAME.fullmatch, runs)) and sum(map(_wordiness, runs)) > _ODDEST_NAME


def _wordiness(run: str) -> float:
    """The log-odds that a run of letters and digits is words, as against random."""
    pieces = _PIECE.findall(run)
    # `BusinessNews2` changes case or kind now and then, and a token all the time.
    score = -sum(2.5 if len(piece) < 3 else 0.5 for piece in pieces) if len(pieces) > 1 else 0.0
    odds = _letter_odds()
    for piece in pieces:
        words = _JARGON.split(piece.lower()) if piece.isalpha() else [piece]
        score += 2 * (len(words) - 1) + sum(odds.get(pair, 0.0) for word in words for pair in pairwise(word))
    return score


@functools.cache
def _letter_odds() -> dict[tuple[str, str], float]:
    """How much likelier than chance each letter is after another, in the starter's terms."""
    text = (FOLDER / "terms.tsv").read_text("utf-8").lower()
    pairs = Counter(pair for word in set(re.findall("[a-z]+", text)) for pair in pairwise(word))
    odds = {}
    for first in string.ascii_lowercase:
        total = sum(pairs[first, second] for second in string.ascii_lowercase)
        for second in string.ascii_lowercase:
            # Other languages differ from English, but they too alternate vowels and consonants.
            alternates = (first in _VOWELS) != (second in _VOWELS)
            elsewhere = (0.1 if first in _VOWELS else 0.5) if alternates else 0.02
            odds[first, second] = math.log(0.85 * 26 * pairs[first, second] / total + elsewhere)
    return odds
