"""Giving capitals back to a headline that has none, since names are found by theirs."""

from classifier.companies.known import spellings_from
from classifier.companies.runs import is_everyday
from classifier.english import cues
from classifier.knowledge import Knowledge
from classifier.text.tokens import fold, tokenise
from classifier.text.words import Words


def with_capitals(knowledge: Knowledge, title: str, words: Words) -> str:
    """For its first word, places, and the prominent names that can mean nothing else. `words` are its own."""
    pieces: list[str] = []
    spelt: dict[str, str] = {}
    offset = end = 0
    for position, token in enumerate(words.tokens[: words.body - 1]):
        if position >= end:
            name, end = _sure_name(knowledge, words, position)
            spelt = {fold(word): word for word in tokenise(name)}
        is_capital = position == 0 or (words.classes[position] & cues.PLACE and token != "us")
        if (found := title.find(token, offset)) >= 0:
            plain = token.capitalize() if is_capital else token
            pieces += title[offset:found], spelt.get(words.folded[position], plain)
            offset = found + len(token)
    return "".join(pieces) + title[offset:]


def _sure_name(knowledge: Knowledge, words: Words, start: int) -> tuple[str, int]:
    """Its spelling, which is empty if none starts here, and where it ends."""
    for spelling, end in reversed(spellings_from(knowledge, words, start)):
        # "ups" is a word sooner than UPS.
        is_word = end == start + 1 and spelling.text.isupper() and is_everyday(words, start)
        is_doubtful = spelling.ambiguous or is_word
        if start == 0 or (knowledge.companies[spelling.company].prominent and not is_doubtful):
            return spelling.text, end
    return "", start + 1
