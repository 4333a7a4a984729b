"""Companies' names in other languages, where the English recogniser cannot read the context."""

from collections.abc import Iterator, Sequence

from classifier.companies.known import AMBIGUOUS, CLEAR, OBSCURE, KnownName
from classifier.companies.mentions import Mention, legal_end
from classifier.english import cues
from classifier.text.tokens import spell
from classifier.text.words import CAPITAL, PUNCTUATION, SENTENCE_END, Words

_LONGEST_NAME = 5
#: The score of a name that counts only beside a surer mention of its company.
_DOUBTFUL = 0.1


def foreign_mentions(words: Words, known: Sequence[KnownName]) -> list[Mention]:
    """Known names that can mean little else, and any name with a legal form."""
    mentions = {mention.start: mention for mention in _incorporated(words, {n.start: n for n in known})}
    taken = {place for mention in mentions.values() for place in range(mention.start, mention.end)}
    for name in known:
        if name.start not in taken:
            score = 1.0 if _is_sure(words, name) else _DOUBTFUL
            mentions[name.start] = Mention(name.start, name.end, name.end, score, name.spelling)
    return sorted(mentions.values(), key=lambda mention: mention.start)


def _is_sure(words: Words, name: KnownName) -> bool:
    written = spell(words.tokens[name.start : name.end])
    if name.spelling.text.isascii() and not written.replace("’", "'").isascii():
        return False  # Über is not Uber.
    return name.kind in (CLEAR, OBSCURE) or (
        name.kind == AMBIGUOUS and name.spelling.text == name.company.name
    )


def _incorporated(words: Words, known: dict[int, KnownName]) -> Iterator[Mention]:
    classes, position = words.classes, 0
    for form in words.where(cues.LEGAL):
        name_end = form - (words.tokens[form - 1] in (",", "&"))
        if form < position or (end := legal_end(words, name_end)) <= form:
            continue
        start, limit = name_end, max(name_end - _LONGEST_NAME, position)
        while start > limit and (classes[start - 1] & CAPITAL or words.tokens[start - 1] in ("-", "&")):
            start -= 1
        # The first word of a sentence has a capital in any case: "Die Velmora GmbH".
        start += (
            start < name_end - 1
            and classes[start - 1] & SENTENCE_END > 0
            and len(words.tokens[start]) <= 3
            and words.tokens[start].istitle()
        )
        while start < name_end and classes[start] & PUNCTUATION:
            start += 1
        name = next(
            (known[n] for n in range(start, name_end) if n in known and known[n].end >= name_end), None
        )
        if name and (name.start == start or name.kind == CLEAR):
            yield Mention(name.start, name_end, end, 1.0, name.spelling)
        elif start < name_end:
            yield Mention(start, name_end, end, 1.0)
        position = end
