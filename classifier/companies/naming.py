"""The first of two steps: which words may name a company here, known or not."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from classifier.companies.descriptors import Descriptor
from classifier.companies.inputs import inputs_of
from classifier.companies.known import BRAND, CLEAR, KnownName
from classifier.companies.mentions import Mention, legal_end, name_end_of
from classifier.companies.recogniser import Recogniser
from classifier.companies.stated_tickers import Stated, stated_tickers
from classifier.english import cues
from classifier.text.words import CAPITAL, SENTENCE_END, STOP, Words

#: A span that scores less is no mention, even of a company that the article names elsewhere.
_FAINTEST = 0.02
#: From this score, a span is taken if it has a descriptor or is the clear name of a prominent company.
PLAUSIBLE = 0.1
#: A ticker may follow a short description of its company.
_LONGEST_DESCRIPTION = 20
_LONGEST_RUN = 6
_BETWEEN = cues.JOINER | cues.LINK
START = attrgetter("start")


def find_mentions(
    recogniser: Recogniser, words: Words, known: Sequence[KnownName], descriptors: Sequence[Descriptor]
) -> list[Mention]:
    """In order and without overlaps, each with its score."""
    by_start = {name.start: name for name in known}
    mentions, position = [], 0
    for span in recogniser.spans(inputs_of(words, known, descriptors), _FAINTEST):
        for start, end in _parts(words, by_start, span.start, span.end):
            if start >= position:
                mentions.append(mention := _mention(words, by_start, start, end, span.score))
                position = mention.end
    for name in known:
        if _needs_no_context(name):
            _insist(words, mentions, name)
    for stated in stated_tickers(words):
        _attach(words, mentions, by_start, stated)
    return mentions


def _parts(words: Words, known: dict[int, KnownName], start: int, end: int) -> Iterator[tuple[int, int]]:
    """A span without loose ends, cut where a prominent name ends in "'s" or meets another."""
    classes = words.classes
    while start < end and classes[start] & _BETWEEN and not classes[start] & CAPITAL and start not in known:
        start += 1
    while start < end - 1 and classes[end - 1] & _BETWEEN and not classes[end - 1] & CAPITAL:
        end -= 1
    while (name := known.get(start)) and name.end < end and name.company.prominent:
        following = known.get(name.end + (words.tokens[name.end] in ("-", "/")))
        if words.folded[name.end] == "'s":
            end = name.end
        elif name.kind == CLEAR and following and following.kind == CLEAR and following.end == end:
            yield start, name.end
            start = following.start
        else:
            break
    if start < end:
        yield start, end


def _mention(words: Words, known: dict[int, KnownName], start: int, end: int, score: float) -> Mention:
    name = known.get(start)
    if name is None and words.folded[start - 1] == "the" and (name := known.get(start - 1)):
        start -= 1
    name_end = end if end == start + 1 else name_end_of(words, start, end)
    if name and name.end >= name_end:
        name_end = name.end
        score = 1.0 if name.kind == CLEAR and score >= PLAUSIBLE else score
    elif name and not _is_part_of(words, name, name_end):
        name = None
    return Mention(
        start, name_end, max(end, legal_end(words, name_end)), score, name.spelling if name else None
    )


def _is_part_of(words: Words, name: KnownName, end: int) -> bool:
    """Whether a longer name is the known company's, as "Ford India" and "Barclays Capital" are."""
    rest = range(name.end, end)
    if cues.OPTIONAL_ENDINGS.issuperset(words.folded[name.end : end]):
        return name.company.prominent or not name.spelling.ambiguous
    if not name.company.prominent:
        return not name.spelling.ambiguous and all(words.classes[n] & cues.ENDING for n in rest)
    return name.kind == CLEAR or all(words.classes[n] & cues.PLACE for n in rest)


def _needs_no_context(name: KnownName) -> bool:
    """A product counts as its maker, and the operator's and learned names outrank the recogniser."""
    if name.spelling.ambiguous or name.kind > BRAND:
        return False
    return name.kind == BRAND or name.company.source != "starter"


def _insist(words: Words, mentions: list[Mention], name: KnownName) -> None:
    """Unless the recogniser takes it for a part of another company's name."""
    first = bisect_right(mentions, name.start, key=attrgetter("end"))
    last = bisect_right(mentions, name.end - 1, key=START)
    for other in mentions[first:last]:
        if other.spelling is name.spelling and other.start == name.start:
            other.score = 1.0
            return
        if other.score > 0.5 and other.name_end - other.start > name.end - name.start:
            return
    mentions[first:last] = [Mention(name.start, name.end, legal_end(words, name.end), 1.0, name.spelling)]


def _attach(words: Words, mentions: list[Mention], known: dict[int, KnownName], stated: Stated) -> None:
    """Gives a ticker to the name before it, which is then surely a company's."""
    del mentions[
        bisect_right(mentions, stated.start - 1, key=START) : bisect_right(
            mentions, stated.end - 1, key=START
        )
    ]
    classes, end = words.classes, stated.after
    place = bisect_right(mentions, end - 1, key=START)
    before = mentions[place - 1] if place else None
    if not (before and before.end >= end):
        start, limit = end, max(end - _LONGEST_RUN, before.end if before else 0)
        while start > limit and classes[start - 1] & (CAPITAL | STOP) == CAPITAL:
            start -= 1
        if before and start == before.end:
            before = mentions[place - 1] = _mention(words, known, before.start, end, 1.0)
        elif start < end and not (
            before and words.tokens[before.end] in ".," and before.end > before.name_end
        ):
            mentions.insert(place, before := _mention(words, known, start, end, 1.0))
        else:
            near = (m for m in reversed(mentions[max(place - 4, 0) : place]) if m.score > 0.5)
            before = next((m for m in near if _is_described_until(words, m, end)), None)
    if before:
        before.score, before.tickers = 1.0, (*before.tickers, stated.ticker)


def _is_described_until(words: Words, mention: Mention, end: int) -> bool:
    between = words.classes[mention.end + 1 : end]
    return len(between) <= _LONGEST_DESCRIPTION and not any(bits & SENTENCE_END for bits in between)
