"""Companies' names in other languages, where the English recogniser cannot read the context."""

import re
from collections.abc import Iterator, Sequence

from classifier.companies.known import AMBIGUOUS, CLEAR, OBSCURE, KnownName
from classifier.companies.mentions import Mention, legal_end
from classifier.english import cues
from classifier.text.tokens import spell
from classifier.text.words import CAPITAL, PUNCTUATION, SENTENCE_END, Words

_LONGEST_NAME = 5
#: The score of a name that counts only beside a surer mention of its company.
_DOUBTFUL = 0.1
#: Like a legal form, these follow only a company's name.
_GROUP_WORDS = frozenset({"Group", "Gruppe", "Holding", "Holdings", "Groep", "Koncernen"})
#: Other legal forms with one capital, such as Sa and Ab, are words in some language.
_TITLED_FORMS = frozenset({"Inc", "Ltd", "Corp", "Limited", "Oyj", "Ltda"})
#: German gives a capital to the article that opens a sentence, and to the noun that describes a company.
_BEFORE_NAME = re.compile(
    r"die|der|das|des|dem|den|eine[rm]?|bei|von|mit|fur|uber|la|le|el|il|de|het"
    r"|.*(?:firma|unternehmen|konzern|tochter|tochtergesellschaft|hersteller|anbieter|betreiber|spezialist)"
)


def foreign_mentions(words: Words, known: Sequence[KnownName]) -> list[Mention]:
    """Known names that can mean little else, and any name with a legal form."""
    mentions = list(_incorporated(words, {name.start: name for name in known}))
    taken = {place for mention in mentions for place in range(mention.start, mention.end)}
    for name in known:
        if taken.isdisjoint(range(name.start, name.end)) and _is_spelt_so(words, name):
            score = 1.0 if _is_sure(words, name) else _DOUBTFUL
            mentions.append(Mention(name.start, name.end, name.end, score, name.spelling))
            taken.update(range(name.start, name.end))
    unknown = (m for m in mentions if not m.spelling and m.name_end - m.start <= 2)
    firsts = {words.tokens[mention.start] for mention in unknown}
    if firsts:  # Their short forms.
        alone = (n for n in words.where(CAPITAL) if words.tokens[n] in firsts and n not in taken)
        mentions += [Mention(n, n + 1, n + 1, _DOUBTFUL) for n in alone if not words.classes[n + 1] & CAPITAL]
    return sorted(mentions, key=lambda mention: mention.start)


def _is_spelt_so(words: Words, name: KnownName) -> bool:
    """Über is not Uber."""
    return (
        not name.spelling.text.isascii()
        or spell(words.tokens[name.start : name.end]).replace("’", "'").isascii()
    )


def _is_sure(words: Words, name: KnownName) -> bool:
    """A prominent listed firm's name is seldom a word in this language too, but it may be a surname."""
    if name.kind == AMBIGUOUS:
        before, after = words.classes[name.start - 1], words.classes[name.end]
        is_alone = not (
            before & cues.GIVEN_NAME or after & CAPITAL or words.classes[name.start] & cues.GIVEN_NAME
        )
        return is_alone and name.spelling.text == name.company.name and bool(name.company.tickers)
    return name.kind == CLEAR or (name.kind == OBSCURE and bool(name.company.tickers))


def _incorporated(words: Words, known: dict[int, KnownName]) -> Iterator[Mention]:
    tokens, position = words.tokens, 0
    for form in words.where(cues.LEGAL | cues.ENDING):
        if form < position:
            continue
        if tokens[form] in _GROUP_WORDS and tokens[form - 1] != "-":
            name_end = form + 1
        elif words.classes[form] & cues.LEGAL and (
            not tokens[form].istitle() or tokens[form] in _TITLED_FORMS
        ):
            name_end = form - (tokens[form - 1] in (",", "&"))
        else:
            continue
        start, end = _name_start(words, min(name_end, form), position), legal_end(words, name_end)
        if end <= form or start >= min(name_end, form):
            continue
        names = (known[n] for n in range(start, form) if n in known and known[n].end >= min(name_end, form))
        name = next((name for name in names if name.start == start or name.kind == CLEAR), None)
        yield Mention(name.start if name else start, name_end, end, 1.0, name.spelling if name else None)
        position = end


def _name_start(words: Words, end: int, earliest: int) -> int:
    tokens, classes = words.tokens, words.classes
    start, limit = end, max(end - _LONGEST_NAME, earliest)
    while start > limit and not _BEFORE_NAME.fullmatch(words.folded[start - 1]):
        before = classes[start - 1]
        # Some names have no capital: "igus GmbH".
        is_small_name = tokens[start] == "-" or (start == end and tokens[end] not in _GROUP_WORDS)
        if not (
            before & CAPITAL
            or tokens[start - 1] in ("-", "&")
            or (is_small_name and not before & (PUNCTUATION | SENTENCE_END))
        ):
            break
        start -= 1
    while start < end and classes[start] & PUNCTUATION:
        start += 1
    return start
