"""From a broker's description of a share, such as "ROCHE HLDG LTD SPONSORED ADR", to its company's name."""

import re
from functools import lru_cache

from classifier.english.contexts import OF
from classifier.english.cues import OPTIONAL_ENDINGS
from classifier.english.holdings import SHARE_WORDING, SHORT_ENDINGS
from classifier.english.legal_forms import FORMS
from classifier.knowledge import Knowledge
from classifier.text.names import plain_key

#: Any may be written as "S A" or "S.A.".
_LEGAL_FORM = re.compile(
    r"(?<=\w)[\s,]+(?:{})(?![\w'])".format(
        "|".join(r"[\s./]?".join(form) for form in (*FORMS.split(), "as"))
    ),
    re.IGNORECASE,
)
_LEFT_OUT = OPTIONAL_ENDINGS | {OF}
_MOST_COMPARED = 200
#: Brokers cut a description off at 24 characters or more.
_SHORTEST_CUT = 24


def company_name(description: str, has_code: bool, knowledge: Knowledge) -> str:
    """A known company's if it describes one, and otherwise without the words about the share."""
    name = SHARE_WORDING.sub("", description)
    # With no symbol or ISIN, a name in capitals may be a private firm's, which must not be guessed at.
    if knowledge.with_name(name) or (name == description and not (has_code and name.isupper())):
        return name
    name = " ".join(SHORT_ENDINGS.get(word.upper().rstrip("."), word) for word in name.split())
    # Whatever follows the legal form is about the share, and "L OREAL" has lost its apostrophe.
    plain = _LEGAL_FORM.split(name)[0]
    for short in dict.fromkeys((name, plain, re.sub(r"^(\w) ", r"\1'", plain))):
        if knowledge.with_name(short):
            return short
        if whole := _unabbreviated(short, knowledge):
            return whole
    return name


def _unabbreviated(name: str, knowledge: Knowledge) -> str | None:
    """The only known name with the same first word, and others that may be cut short, as FINL is."""
    if len(words := _telling_words(name)) < 2:
        return None
    found = {
        company.id: spelling
        for company in knowledge.completions(words[0], _MOST_COMPARED)
        for spelling in (company.name, *company.aliases)
        if (whole := _telling_words(spelling))[:1] == words[:1]
        and (len(whole) == len(words) or (len(whole) > len(words) and len(name) >= _SHORTEST_CUT))
        and all(map(_abbreviates, words, whole))
    }
    return found.popitem()[1] if len(found) == 1 else None


@lru_cache(4096)
def _telling_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in plain_key(name).split() if word.isalnum() and word not in _LEFT_OUT)


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)
