"""An article's runs of capitalised words, and which of them the recogniser needs to judge."""

from typing import Final, final

from classifier.english import cues
from classifier.english.contexts import HONORIFICS, UNITS
from classifier.text.words import CAPITAL, SENTENCE_END, SHAPES, STOP, Words

# Echoes: how else the article writes a word. People go on by their last word, and firms by their first.
_IN_MID_SENTENCE: Final = 2
_BEGINS_A_RUN: Final = 4
_ENDS_A_RUN: Final = 8

_HEAD_WITHIN: Final = 8
#: The headline and the lead say whom the news is about, so few of their words are passed over.
_LEAD_TOKENS: Final = 60
#: The recogniser lists its words by frequency. So many of them are everyday ones.
_EVERYDAY_ROWS: Final = 5_000
_LINKING: Final = cues.LINK | CAPITAL
_NO_NAME_ALONE: Final = STOP | cues.PLACE
_NEVER_ALONE: Final = UNITS | HONORIFICS
_ENDS_A_FIRM: Final = cues.ENDING | cues.TRADE | cues.LEGAL


@final
class Run:
    """Capitalised words and known spellings that stand together."""

    def __init__(self, first: int, follows_link: bool, is_known: bool) -> None:
        self.first = self.last = first
        #: One word such as "of" stands between it and the run before, so the two may be one name.
        self.follows_link = follows_link
        self.is_linked = follows_link
        #: It has a token of a known spelling.
        self.is_known = is_known
        #: The last word of a descriptor that follows soon; -1 if none does.
        self.head = -1


def runs_of(words: Words, known: dict[int, int], heads: list[int]) -> list[Run]:
    """`known` has the tokens of known spellings, and `heads` the last of each descriptor."""
    tokens, classes = words.tokens, words.classes
    # A stop word is part of a name only in capitals, as US is, or in a known spelling.
    places = [
        n
        for n in words.where(CAPITAL)
        if not classes[n] & STOP or len(tokens[n]) == 1 or not tokens[n].istitle()
    ]
    if known:
        places.extend(known)
        places.sort()
    runs: list[Run] = []
    last = -3
    for place in places:
        if place > last + 2:
            runs.append(Run(place, False, place in known))
        elif place <= last + 1 or classes[last + 1] & cues.JOINER:
            run = runs[-1]
            run.last, run.is_known = place, run.is_known or place in known
        else:
            is_linked = classes[last + 1] & _LINKING != 0
            runs[-1].is_linked |= is_linked
            runs.append(Run(place, is_linked, place in known))
        last = place
    number = 0
    for head in heads:
        while number < len(runs) and runs[number].last <= head:
            if head - runs[number].last <= _HEAD_WITHIN:
                runs[number].head = head
            number += 1
    return runs


def echoes_of(words: Words, runs: list[Run], prose: int) -> dict[str, int]:
    """By folded word. Capitals say nothing before the token `prose`."""
    classes, folded = words.classes, words.folded
    echoes: dict[str, int] = {}
    for run in runs:
        first, last = run.first, run.last
        if first < prose:
            continue
        echo = 0 if classes[first - 1] & SENTENCE_END else _IN_MID_SENTENCE
        if first < last:
            echo |= _BEGINS_A_RUN
            for word in folded[first + 1 : last]:
                echoes[word] = echoes.get(word, 0) | _IN_MID_SENTENCE
            echoes[folded[last]] = echoes.get(folded[last], 0) | _IN_MID_SENTENCE | _ENDS_A_RUN
        echoes[folded[first]] = echoes.get(folded[first], 0) | echo
        if run.follows_link:
            link = folded[first - 1]
            echoes[link] = echoes.get(link, 0) | _IN_MID_SENTENCE | _BEGINS_A_RUN
    return echoes


def worth_scoring(words: Words, runs: list[Run], echoes: dict[str, int]) -> list[Run]:
    """All but those that plainly name no company. That saves a quarter of the recogniser's work."""
    title = set(words.folded[: words.body])
    return [run for run in runs if run.is_known or not _is_no_company(words, run, echoes, title)]


def is_everyday(words: Words, place: int) -> bool:
    form: int = words.forms.item(place)
    return 0 < form // SHAPES < _EVERYDAY_ROWS


def is_personal(words: Words, start: int, end: int) -> bool:
    """Whether several words read as a person's name: "Jane Smith" or "Sir John Henry Smith"."""
    has_given_name = end == start + 2 and words.classes[start] & cues.GIVEN_NAME != 0
    return (has_given_name or words.tokens[start] in HONORIFICS) and not words.classes[end - 1] & _ENDS_A_FIRM


def _is_no_company(words: Words, run: Run, echoes: dict[str, int], title: set[str]) -> bool:
    classes, first, last = words.classes, run.first, run.last
    if first == last and words.tokens[first] in _NEVER_ALONE:
        return True
    if (
        run.is_linked
        or classes[first - 1] & cues.HEAD
        or (classes[last + 1] | classes[last + 2]) & cues.LEGAL
    ):
        return False
    if first == last and classes[first] & _NO_NAME_ALONE:
        return True  # "I" or "Spain"
    word = words.folded[first]
    if word in title or first < words.body + _LEAD_TOKENS:
        return False
    if first < last:
        is_public = classes[last] & cues.PUBLIC and not classes[last] & _ENDS_A_FIRM
        return run.head < 0 and (bool(is_public) or is_personal(words, first, last + 1))
    echo = echoes.get(word, 0)
    if echo & (_BEGINS_A_RUN | _ENDS_A_RUN):
        return not echo & _BEGINS_A_RUN  # A surname.
    return run.head < 0 and is_everyday(words, first)
