"""Signs that a name is a person's, a public body's, a place's or a thing's.

Articles about a regulator or an oil benchmark agree on a sector as well as those about a company do, so
labels alone cannot tell them apart.
"""

from collections.abc import Sequence

from classifier.english import cues
from classifier.english.contexts import BEFORE_THINGS, LANDSCAPE, NO_COMPANIES, THE, WHO, is_verb
from classifier.text.words import CAPITAL, PUNCTUATION, SENTENCE_END, STOP, Words

#: The first token of a mention, and the one after its last.
Span = tuple[int, int]

PERSON = cues.GIVEN_NAME | cues.PERSON_TITLE | cues.ROLE
_COMPANY_WORD = cues.POSSESSION | cues.ACTION | cues.ROLE | cues.HEAD | cues.LEGAL | cues.COMMENTATOR


def is_doubtful(words: Words, spans: Sequence[Span]) -> bool:
    return (
        any(_is_called_otherwise(words, *span) for span in spans)
        or all(end - start > 1 and words.folded[end - 1] in LANDSCAPE for start, end in spans)
        or _is_surname(words, spans)
        or takes_article(words, [start for start, _ in spans])
        or _begins_a_phrase(words, spans)
    )


def describes_a_company(descriptor: str) -> bool:
    """The lexicon also has such phrases as "oil cartel", since they point to a sector."""
    return descriptor.rpartition(" ")[2] not in NO_COMPANIES


def takes_article(words: Words, starts: Sequence[int]) -> bool:
    return 2 * sum(words.tokens[start - 1] in BEFORE_THINGS for start in starts) > len(starts)


def _is_called_otherwise(words: Words, start: int, end: int) -> bool:
    """As in "Mr X", "X, who", "X, the regulator", "X members" and "electric vehicles (X)"."""
    tokens, classes = words.tokens, words.classes
    before = start - 2 if tokens[start - 1] == "," else start - 1
    beside = [before, *(range(end + 2, end + 6) if tokens[end : end + 2] == [",", THE] else ())]
    return bool(
        (classes[before] & PERSON and not classes[start - 1] & SENTENCE_END)
        or tokens[end : end + 2] == [",", WHO]
        or any(_is_public(words, p) for p in beside if tokens[p].islower())
        or tokens[end] in NO_COMPANIES
        or (
            tokens[end + 1] in NO_COMPANIES
            and not classes[end] & (STOP | PUNCTUATION)
            and not is_verb(tokens[end])
        )
        or ((tokens[start - 1], tokens[end]) == ("(", ")") and _abbreviates(words, start))
    )


def _is_public(words: Words, place: int) -> bool:
    """The "state" of "the state-owned firm" only modifies."""
    return (
        words.classes[place] & (cues.PUBLIC | cues.MODIFIER) == cues.PUBLIC
        or words.tokens[place] in NO_COMPANIES
    )


def _abbreviates(words: Words, start: int) -> bool:
    """It is the initials of a common phrase or of a public body's name, which stands before the bracket."""
    short, last = words.tokens[start].removesuffix("s").lower(), words.tokens[start - 2]
    long_form = range(max(start - 2 - len(short), 0), start - 1)
    return short.endswith(last[:1].lower()) and (
        last.islower() or any(_is_public(words, p) for p in long_form)
    )


def _is_surname(words: Words, spans: Sequence[Span]) -> bool:
    tokens, classes = words.tokens, words.classes
    start, end = max(spans, key=lambda span: span[1] - span[0])
    if end - start > 1:
        # People are named again by their last word, and companies by their first.
        by_last_word = tokens.count(tokens[end - 1]) > len(spans) == tokens.count(tokens[start])
        return by_last_word and not classes[end - 1] & (cues.ENDING | cues.TRADE)
    no_first_name = STOP | PUNCTUATION | cues.PLACE | cues.HEAD
    return any(classes[p - 1] & (CAPITAL | no_first_name) == CAPITAL for p, _ in spans if p > words.body)


def _begins_a_phrase(words: Words, spans: Sequence[Span]) -> bool:
    """Mostly the same noun or number follows, so the name is a kind of that thing."""
    following = [
        words.tokens[end]
        for _, end in spans
        if not words.classes[end] & (CAPITAL | STOP | PUNCTUATION | _COMPANY_WORD)
        and not is_verb(words.tokens[end])
    ]
    return max(map(following.count, set(following)), default=0) > max(1, len(spans) / 2)
