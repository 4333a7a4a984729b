"""Parting "Delta gains as Spirit files for bankruptcy", where the first company only reacts to the news."""

from classifier.activities.opening import COMPANY, Sentence
from classifier.english.activity_words import AIMED, CLAUSE_MARKS, MOVES, POSTS

#: A clause's company may stand behind so many words, as in "after US carrier Spirit".
_EPITHET = 3


def split_clauses(sentence: Sentence, key: int) -> tuple[Sentence, Sentence] | None:
    """What comes before the key word's clause, and the rest. Only where each has a company of its own."""
    first = min(sentence.companies, default=key)
    for mark in range(key - 2, first + 1, -1):
        if _opens_clause(sentence, mark, key):
            rest = _part(sentence, mark + 1, len(sentence.symbols))
            is_about_first = sentence.symbols[key] in AIMED and len(rest.companies) == 1
            return None if is_about_first else (_part(sentence, 0, mark), rest)
    return None


def _opens_clause(sentence: Sentence, mark: int, key: int) -> bool:
    symbols = sentence.symbols
    opening = symbols[mark + 1 : min(mark + 2 + _EPITHET, key)]
    if COMPANY not in opening or "," in symbols[mark + 1 : key]:
        return False
    if symbols[mark] == ",":  # It more often parts the names of a list.
        return opening[0] == COMPANY and not MOVES.isdisjoint(symbols[max(mark - 2, 0) : mark])
    if symbols[mark] == "as":  # Not "such as Ford", "as well as Ford" or "as Ford's supplier".
        is_comparison = symbols[mark - 1] in ("SUCH", "well") or opening[0] == "well"
        after = mark + 2 + opening.index(COMPANY)
        return not is_comparison and POSTS.isdisjoint(symbols[after : after + 2])
    return symbols[mark] in CLAUSE_MARKS


def _part(whole: Sentence, start: int, end: int) -> Sentence:
    """It keeps the whole's span of tokens, which is quoted as evidence."""
    part = Sentence(whole.number, whole.start, whole.end)
    part.words, part.symbols = whole.words[start:end], whole.symbols[start:end]
    part.companies = {at - start: id for at, id in whole.companies.items() if start <= at < end}
    part.outsiders = {id for at, id in whole.companies.items() if not start <= at < end}
    return part
