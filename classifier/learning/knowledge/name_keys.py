"""What the key of an unknown name says by itself."""

from classifier.english import cues
from classifier.learning.observing.bare_names import NO_NAME
from classifier.learning.observing.non_companies import PERSON
from classifier.places import place_words
from classifier.text.words import class_bits

_CUES, _PLACES = class_bits(cues.WORDS.items()), frozenset(place_words())


def is_generic(key: str) -> bool:
    """Nothing but places and vague words, as "UK" is in "Nissan Motor UK Ltd"."""
    return all(word in _PLACES or _CUES.get(word, 0) & NO_NAME for word in key.split())


def stem_of(key: str) -> str:
    """The distinctive start of a key: "zorvex" of "zorvex therapeutics", but all of "north sea oil"."""
    words = key.split() or [key]
    while len(words) > 1 and _CUES.get(words[-1], 0) & (cues.ENDING | cues.TRADE):
        words.pop()
    plain = _CUES.get(words[0], 0) & (NO_NAME | PERSON) or words[0] in _PLACES or len(words[0]) < 4
    return key if plain or words[-1] == "&" else " ".join(words)
