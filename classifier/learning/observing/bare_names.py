"""Names that an article is about, though no cue says that they are companies.

Labels can confirm such a name, which lets them teach a firm where spaCy is absent or mistaken.
"""

import math
from collections.abc import Iterator

from classifier.companies.finder import prominence
from classifier.companies.mentions import has_title_case
from classifier.english import cues
from classifier.english.contexts import is_verb
from classifier.learning.observing.non_companies import PERSON, is_doubtful, takes_article
from classifier.reading import Reading
from classifier.text.tokens import spell
from classifier.text.words import CAPITAL, SENTENCE_END, STOP, Words

LEAD_TOKENS = 80
_LONGEST_NAME = 4
_MOST_NAMES = 3
_LEAST_SALIENCE = 0.4
NO_NAME = cues.PLACE | cues.VAGUE | cues.HEAD | cues.MODIFIER | cues.POSSESSION | cues.LEGAL | STOP


def bare_names(reading: Reading) -> list[tuple[str, float, bool]]:
    """Each with its salience, and whether it reads as something other than a company."""
    words = reading.words
    taken = {p for company in reading.companies for m in company.mentions for p in range(m.start, m.end)}
    found = []
    for run in dict.fromkeys(_runs(words, taken)):
        starts = list(starts_of(words, run))
        salience = 1 - math.exp(-sum(prominence(start, words) for start in starts) / 2.5)
        if salience >= _LEAST_SALIENCE and _is_a_name(words, run, starts):
            found.append((spell(run), salience, is_doubtful(words, [(s, s + len(run)) for s in starts])))
    return sorted(found, key=lambda name: -name[1])[:_MOST_NAMES]


def _runs(words: Words, taken: set[int]) -> Iterator[tuple[str, ...]]:
    """Runs of capitalised words in the lead, and in a title whose capitals mean something."""
    tokens, classes = words.tokens, words.classes
    start = words.body if has_title_case(words) else 0
    while start < min(words.body + LEAD_TOKENS, len(tokens)):
        end = start
        while classes[end] & (CAPITAL | STOP) == CAPITAL and end not in taken:
            end += (
                2 if tokens[end + 1] in ("-", "&") and classes[end + 2] & (CAPITAL | STOP) == CAPITAL else 1
            )
        run = classes[start:end]
        if (
            0 < len(run) <= _LONGEST_NAME
            and not any(bits & (PERSON | cues.PUBLIC) for bits in run)
            and not all(bits & NO_NAME for bits in run)
            and "-" not in (tokens[end - 1], tokens[end])  # "Ex-Tesco" and "Zorvik-based" hold no new name.
            and tokens[end - 1] != "&"
        ):
            yield tuple(tokens[start:end])
        start = end + 1


def starts_of(words: Words, run: tuple[str, ...]) -> Iterator[int]:
    """Every place where these tokens stand."""
    place = -1
    for _ in range(words.tokens.count(run[0])):
        place = words.tokens.index(run[0], place + 1)
        if tuple(words.tokens[place : place + len(run)]) == run:
            yield place


def _is_a_name(words: Words, run: tuple[str, ...], starts: list[int]) -> bool:
    """It stands without an article, and is more than the first word of a sentence."""
    tokens, classes = words.tokens, words.classes
    if len(run) == 1 and (len(run[0]) < 3 or run[0].lower() in tokens):
        return False
    if takes_article(words, starts):
        return False
    return (
        len(run) + len(starts) > 2
        or not classes[starts[0] - 1] & SENTENCE_END
        or is_verb(tokens[starts[0] + len(run)])
    )
