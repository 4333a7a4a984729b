"""The first of two steps: which words may name a company here, known or not."""

from bisect import bisect_left
from typing import Final

from classifier.companies.descriptors import Descriptor
from classifier.companies.known import AMBIGUOUS, BRAND, CLEAR, OBSCURE, KnownName
from classifier.companies.mentions import Mention, legal_end, name_end_of, start_of
from classifier.companies.runs import is_personal
from classifier.companies.spans import Span
from classifier.companies.stated_tickers import Stated, stated_tickers
from classifier.english import contexts, cues, figures
from classifier.text.words import CAPITAL, NUMBER, SENTENCE_END, STOP, Words

#: From this score, a span counts if it has a descriptor or a legal form, or is a prominent firm's clear name.
PLAUSIBLE: Final = 0.1
#: A ticker may follow a short description of its company.
_LONGEST_DESCRIPTION: Final = 20
_LONGEST_RUN: Final = 6
_BETWEEN: Final = cues.JOINER | cues.LINK
_BEFORE_OWN_NAME: Final = CAPITAL | STOP | cues.HEAD | cues.ROLE
_NO_OPENING: Final = cues.ENDING | cues.LEGAL | cues.TRADE | cues.HEAD | _BETWEEN
_PERSONAL: Final = CAPITAL | cues.GIVEN_NAME


def find_mentions(
    words: Words, spans: list[Span], known: list[KnownName], descriptors: list[Descriptor]
) -> list[Mention]:
    """In order and without overlaps, each with its score."""
    by_start = {name.start: name for name in known}
    inside = {place: name for name in known for place in range(name.start + 1, name.end)}
    after_descriptor = {place: d.end for d in descriptors if d.single for place in range(d.start, d.end)}
    mentions: list[Mention] = []
    position = 0
    for span in spans:
        # A span that begins within a known name begins with it.
        around = inside.get(span.start)
        first = around.start if around and around.start >= position else span.start
        described = after_descriptor.get(first, 0)
        if first < described < span.end and first not in by_start and _may_open(words, described):
            first = described  # "Recruiter Hartsome Staffing"
        for start, end in _parts(words, by_start, first, span.end):
            if start >= position:
                mentions.append(mention := _mention(words, by_start, start, end, span.score))
                position = mention.end
    for name in known:
        if _needs_no_context(name):
            _insist(words, mentions, name)
    for stated in stated_tickers(words):
        _attach(words, mentions, by_start, stated)
    return mentions


def _may_open(words: Words, place: int) -> bool:
    """Whether a name starts here, after a descriptor that is no part of it as "Bank" and "Airlines" are."""
    return not (words.classes[place - 1] & cues.ENDING or words.classes[place] & _NO_OPENING)


def _parts(words: Words, known: dict[int, KnownName], start: int, end: int) -> list[tuple[int, int]]:
    """A span without loose ends, cut where a prominent name ends in "'s" or meets another."""
    classes = words.classes
    while start < end and classes[start] & _BETWEEN and not classes[start] & CAPITAL and start not in known:
        start += 1
    while start < end - 1 and classes[end - 1] & _BETWEEN and not classes[end - 1] & CAPITAL:
        end -= 1
    start += end > start + 1 and words.tokens[start] in contexts.LEADING_LEGAL_FORMS and start not in known
    is_owner = words.folded[start + 1] == contexts.POSSESSIVE and start not in known
    if end > start + 2 and classes[start] & cues.PLACE and is_owner:
        start += 2  # "Japan's Sharp"
    start += end > start + 1 and classes[start] & cues.CREDIT > 0 and words.tokens[start].isupper()
    parts = []
    while (name := known.get(start)) and name.end < end and name.company.prominent:
        following = known.get(name.end + (words.tokens[name.end] in ("-", "/")))
        if words.folded[name.end] == contexts.POSSESSIVE:
            end = name.end
        elif name.kind == CLEAR and following and following.kind <= AMBIGUOUS and following.end == end:
            parts.append((start, name.end))
            start = following.start
        else:
            break
    is_currency = end == start + 1 and classes[end] & NUMBER and words.tokens[start] in figures.CODES
    if start < end and not is_currency:
        parts.append((start, end))
    return parts


def _mention(words: Words, known: dict[int, KnownName], start: int, end: int, score: float) -> Mention:
    name = known.get(start)
    name_end = end if end == start + 1 else name_end_of(words, start, end)
    if name and name.end >= name_end:
        name_end = name.end
        is_surname = words.classes[start - 1] & _PERSONAL == _PERSONAL and name_end == start + 1
        if is_surname or (name.spelling.ambiguous and _ends_another_name(words, start)):
            score *= score / 2
        elif name.kind == CLEAR and score >= PLAUSIBLE:
            score = 1.0
    elif name and not _is_part_of(words, name, name_end):
        name = None
    if not name and name_end > start + 1 and is_personal(words, start, name_end):
        score /= 2
    if (with_form := legal_end(words, name_end)) > name_end and score >= PLAUSIBLE:
        score = 1.0
    elif not name and name_end == start + 1 and words.classes[start] & (cues.PLACE | cues.ENDING):
        score /= 2  # "California" or "Group" alone
    return Mention(start, name_end, max(end, with_form), score, name.spelling if name else None)


def _ends_another_name(words: Words, start: int) -> bool:
    """As in "Pat Cummins" and "Stoke-on-Trent". Capitals say less in a title."""
    classes = words.classes
    if start <= words.body:
        return False
    if words.tokens[start - 1] == "-":
        return words.tokens[start - 3] == "-"
    return classes[start - 1] & _BEFORE_OWN_NAME == CAPITAL and not classes[start - 2] & SENTENCE_END


def _is_part_of(words: Words, name: KnownName, end: int) -> bool:
    """Whether a longer name is the known company's, as "Ford India" and "Barclays Capital" are."""
    company, spelling = name.company, name.spelling
    if cues.OPTIONAL_ENDINGS.issuperset(words.folded[name.end : end]):
        return company.prominent or not spelling.ambiguous
    is_local_arm = spelling.text == company.name and all(
        bits & cues.PLACE for bits in words.classes[name.end : end]
    )
    return name.kind == CLEAR or (company.prominent and is_local_arm)


def _needs_no_context(name: KnownName) -> bool:
    """A product counts as its maker, and the operator's and learned names outrank the recogniser."""
    return name.kind == BRAND or (name.kind in (CLEAR, OBSCURE) and name.company.source != "starter")


def _count_before(mentions: list[Mention], place: int) -> int:
    return bisect_left(mentions, place, key=start_of)


def _insist(words: Words, mentions: list[Mention], name: KnownName) -> None:
    """Unless the recogniser takes it for a part of another company's name."""
    first, last = _count_before(mentions, name.start), _count_before(mentions, name.end)
    if first and mentions[first - 1].end > name.start:
        first -= 1
    for other in mentions[first:last]:
        if other.spelling is name.spelling and other.start == name.start:
            other.score = 1.0
            return
        if other.score > 0.5 and other.name_end - other.start > name.end - name.start:
            return
    mentions[first:last] = [Mention(name.start, name.end, legal_end(words, name.end), 1.0, name.spelling)]


def _attach(words: Words, mentions: list[Mention], known: dict[int, KnownName], stated: Stated) -> None:
    """Gives a ticker to the name before it, which is then surely a company's."""
    del mentions[_count_before(mentions, stated.start) : _count_before(mentions, stated.end)]
    classes, end = words.classes, stated.after
    place = _count_before(mentions, end)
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
    between = range(mention.end + 1, end)
    return len(between) <= _LONGEST_DESCRIPTION and not any(words.classes[n] & SENTENCE_END for n in between)
