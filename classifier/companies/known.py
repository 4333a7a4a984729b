"""Where an article has the spellings of known companies, whether or not it means them."""

from typing import Final, final

from classifier.english import cues
from classifier.knowledge import Company, Knowledge
from classifier.text.names import SKIPPED, Spelling, key_part
from classifier.text.tokens import spell
from classifier.text.words import CAPITAL, NUMBER, PUNCTUATION, Words

#: How far a spelling alone shows that the company is meant. An obscure company is one that is not prominent.
CLEAR: Final = 0
AMBIGUOUS: Final = 1
OBSCURE: Final = 2
OBSCURE_AMBIGUOUS: Final = 3
BRAND: Final = 4
MISCASED: Final = 5
KINDS: Final = 6
_OPENS: Final = cues.NAME_START | cues.SMALL_NAME_START
_NO_SMALL_WORD: Final = CAPITAL | NUMBER | PUNCTUATION
_LONGEST_NAME: Final = 12
#: Up to this length, SAIL is not Sail.
_SHORT: Final = 4


@final
class KnownName:
    def __init__(self, start: int, end: int, spelling: Spelling, company: Company, kind: int) -> None:
        self.start, self.end = start, end
        self.spelling, self.company, self.kind = spelling, company, kind


def known_names(knowledge: Knowledge, words: Words) -> list[KnownName]:
    """The longest at each place, from left to right."""
    classes = words.classes
    found, position = [], 0
    for start in words.where(CAPITAL | cues.SMALL_NAME_START):
        bits = classes[start]
        may_start = bits & _OPENS and (bits & cues.WHOLE_NAME or classes[start + 1] & cues.NAME_SECOND)
        if may_start and start >= position and (name := _name_at(knowledge, words, start)):
            found.append(name)
            position = name.end
    return found


def _name_at(knowledge: Knowledge, words: Words, start: int) -> KnownName | None:
    tokens = words.tokens
    for spelling, end in reversed(spellings_from(knowledge, words, start)):
        text: str = spelling.text
        written = tokens[start] if end == start + 1 else spell(tokens[start:end])
        if written != text and (
            written == written.lower()
            # "US steel tariffs" does not name US Steel.
            or not (words.classes[end - 1] & _NO_SMALL_WORD or text.endswith(tokens[end - 1]))
        ):
            continue
        company = knowledge.companies[spelling.company]
        if written != text and len(written) <= _SHORT and words.folded[start] == written.lower():
            kind = MISCASED
        elif spelling.brand:
            kind = OBSCURE_AMBIGUOUS if spelling.ambiguous else BRAND
        else:
            kind = (CLEAR if company.prominent else OBSCURE) + spelling.ambiguous
        return KnownName(start, end, spelling, company, kind)
    return None


def spellings_from(knowledge: Knowledge, words: Words, start: int) -> list[tuple[Spelling, int]]:
    """The known spellings that begin at a token, in any letter case, shortest first; and where each ends."""
    spellings: dict[str, Spelling | None] = knowledge.names.spellings
    folded, classes = words.folded, words.classes
    key, found = key_part(folded[start]), []
    if classes[start] & cues.WHOLE_NAME and (spelling := spellings.get(key)):
        found.append((spelling, start + 1))
    if not classes[start + 1] & cues.NAME_SECOND:
        return found
    for position in range(start + 1, min(start + _LONGEST_NAME, len(folded))):
        word = folded[position]
        if word not in SKIPPED:
            key = f"{key} {key_part(word)}"
            if key not in spellings:
                break
            if spelling := spellings[key]:
                found.append((spelling, position + 1))
        elif word == "." and len(folded[position - 1].replace(".", "")) > 2:
            break  # A full stop after a whole word ends the sentence.
    return found
