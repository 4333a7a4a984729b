"""Where an article has the spellings of known companies, whether or not it means them."""

from msgspec import Struct

from classifier.english import cues
from classifier.knowledge import Company, Knowledge
from classifier.text.names import Spelling
from classifier.text.tokens import spell
from classifier.text.words import CAPITAL, NUMBER, PUNCTUATION, Words

#: How far a spelling alone shows that the company is meant. An obscure company is one that is not prominent.
CLEAR, AMBIGUOUS, OBSCURE, OBSCURE_AMBIGUOUS, BRAND, MISCASED = KINDS = range(6)
_OPENS = CAPITAL | cues.NAME_START
_LONGEST_NAME = 12
#: Up to this length, SAIL is not Sail.
_SHORT = 4


class KnownName(Struct, gc=False):
    start: int
    end: int
    spelling: Spelling
    company: Company
    kind: int


def known_names(knowledge: Knowledge, words: Words) -> list[KnownName]:
    """The longest at each place, from left to right."""
    tokens, folded, classes, array = words.tokens, words.folded, words.classes, words.class_array
    longest, companies, length = knowledge.names.longest, knowledge.companies, len(tokens)
    found, position = [], 0
    for start in ((array & _OPENS == _OPENS) | (array & cues.SMALL_NAME_START != 0)).nonzero()[0].tolist():
        if not (classes[start] & cues.WHOLE_NAME or classes[start + 1] & cues.NAME_SECOND):
            continue
        limit = min(start + _LONGEST_NAME, length)
        while position <= start < limit:
            spelling, end = longest(folded, start, limit)
            if spelling is None:
                break
            text, written = spelling.text, tokens[start] if end == start + 1 else spell(tokens[start:end])
            limit = end - 1
            if written != text and (
                written == written.lower()
                # "US steel tariffs" does not name US Steel.
                or not (classes[end - 1] & (CAPITAL | NUMBER | PUNCTUATION) or text.endswith(tokens[end - 1]))
            ):
                continue
            company = companies[spelling.company]
            if written != text and len(written) <= _SHORT and folded[start] == written.lower():
                kind = MISCASED
            elif spelling.brand:
                kind = OBSCURE_AMBIGUOUS if spelling.ambiguous else BRAND
            else:
                kind = (CLEAR if company.prominent else OBSCURE) + spelling.ambiguous
            found.append(KnownName(start, end, spelling, company, kind))
            position = end
    return found
