"""The few words of an article from which spaCy could learn more than the reader has.

Its networks see only a few tokens either way, and its time grows with the text.
"""

from collections.abc import Iterator, Sequence

from classifier.learning.observation import Sighting
from classifier.reading import Reading
from classifier.text.tokens import spell, tokenise
from classifier.text.words import CAPITAL, NUMBER, PUNCTUATION, SENTENCE_END, STOP, Words

#: Names are introduced and described early.
_LEAD_TOKENS = 240
_BEFORE, _AFTER, _AFTER_APPOSITION = 4, 3, 10
_APPOSITIONS = ([",", "a"], [",", "an"], [",", "the"])


def open_passages(reading: Reading, sightings: Sequence[Sighting]) -> str:
    """The words around each unknown name, and each name that a phrase may describe, as sentences."""
    words, spans = reading.words, list[list[int]]()
    for start, end in sorted(_widened(words, *name) for name in _open_names(reading, sightings)):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start, end])
    return "".join(f".\n{spell(words.tokens[start:end])}" for start, end in spans)


def _open_names(reading: Reading, sightings: Sequence[Sighting]) -> Iterator[tuple[int, int]]:
    words = reading.words
    lead = words.tokens[:_LEAD_TOKENS]
    for company in (company for company in reading.companies if not any(d.keys for d in company.descriptors)):
        mentions = [(m.start, m.end) for m in company.mentions if m.start < _LEAD_TOKENS]
        for start, end in mentions:
            follows_word = not words.classes[start - 1] & (CAPITAL | NUMBER | PUNCTUATION | STOP)
            if follows_word or words.tokens[end : end + 2] in _APPOSITIONS:
                yield start, end
        if not company.known:  # A headline's capitals mislead spaCy.
            yield from sorted(mentions, key=lambda mention: mention[0] < words.body)[:1]
    for name in (tokenise(sighting.spelling) for sighting in sightings if not sighting.cued):
        starts = [start for start, token in enumerate(lead) if token == name[0]]
        yield from [(start, start + len(name)) for start in sorted(starts, key=lambda s: s < words.body)[:2]]


def _widened(words: Words, start: int, end: int) -> tuple[int, int]:
    """Within its sentence, and cutting no other name in two."""
    classes, first = words.classes, start - _BEFORE
    last = end + (_AFTER_APPOSITION if words.tokens[end : end + 2] in _APPOSITIONS else _AFTER)
    while not classes[start - 1] & SENTENCE_END and (start > first or classes[start] & CAPITAL):
        start -= 1
    while not classes[end] & SENTENCE_END and (end < last or classes[end - 1] & CAPITAL):
        end += 1
    return start, end
