"""Companies' names in other languages, where the English recogniser cannot read the context."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Final

from classifier.companies.known import AMBIGUOUS, CLEAR, OBSCURE, KnownName, known_names
from classifier.companies.mentions import Mention, legal_end
from classifier.english import cues
from classifier.knowledge import Knowledge
from classifier.text.tokens import spell
from classifier.text.words import CAPITAL, PUNCTUATION, SENTENCE_END, STOP, Words

_LONGEST_NAME: Final = 5
#: The score of a name that counts only beside a surer mention of its company.
_DOUBTFUL: Final = 0.1
#: Like a legal form, these follow only a company's name.
_GROUP_WORDS: Final = frozenset({"Group", "Gruppe", "Holding", "Holdings", "Groep", "Koncernen"})
#: Other legal forms with one capital, such as Sa and Ab, are words in some language.
_TITLED_FORMS: Final = frozenset({"Inc", "Ltd", "Corp", "Limited", "Oyj", "Ltda"})
#: German gives a capital to the article that opens a sentence, and to the noun that describes a company.
_BEFORE_NAME: Final = frozenset(
    "die der das des dem den eine einer einem bei von mit fur uber la le el il de het".split()  # noqa: SIM905
)
#: Words for a firm, folded. In German they end compounds, and these few are as often a clause's subject.
_ALSO_SUBJECTS: Final = (
    "unternehmen",
    "konzern",
    "hersteller",
    "anbieter",
    "betreiber",
    "tochter",
    "spezialist",
)
_FIRMS: Final = (
    *_ALSO_SUBJECTS,
    *"""firma konzerns unternehmens herstellers anbieters betreibers tochtergesellschaft zulieferer
    zulieferers bauer bauers versorger versorgers handler handlers dienstleister dienstleisters
    produzent produzenten marktkette handelskette modekette hotelkette discounter versicherer
    fluggesellschaft reederei brauerei verarbeiter ausruster entwickler investor rivale rivalen
    konkurrent konkurrenten riese riesen startup societe entreprise equipementier constructeur
    fabricant enseigne filiale empresa compania fabricante aerolinea constructora farmaceutica
    petrolera azienda societa bedrijf""".split(),  # noqa: SIM905
)
#: These mean a firm only at the end of a compound.
_ALSO_PEOPLE: Final = frozenset(
    """tochter bauer bauers rivale rivalen konkurrent konkurrenten riese riesen investor handler handlers
    entwickler produzent produzenten spezialist""".split()  # noqa: SIM905
)
#: What a firm often saves, makes or reports, in a clause that puts its verb last.
_OBJECTS: Final = frozenset(
    "geld personal strom gas wasser umsatz gewinn verlust insolvenz konkurs jobs autos".split()  # noqa: SIM905
)
_AFTER_DEAL: Final = ("von", "mit")
_DEALS: Final = frozenset(
    {"ubernahme", "ubernahmeangebot", "fusion", "zusammenschluss", "muttergesellschaft"}
)
#: Other languages have borrowed these of the English words that end companies' names.
_LOANS: Final = frozenset(
    """bank management software hotels restaurants resorts motor engineering consulting entertainment studios
    stores equity fintech automation analytics company capital automotive healthcare pharma biotech""".split()  # noqa: SIM905
)
_AFTER_HYPHEN: Final = frozenset(
    {"konzern", "konzerns", "aktie", "aktien", "tochter", "mutter", "werk", "filialen"}
)
_GERMAN_NOUN: Final = re.compile(r"(?:as|ung|[hk]eit|schaft|ion|tat|en|nis|nisse|eiter|[^aeiou]e)$")
_APOSTROPHE: Final = re.compile(r"['’](?=[A-ZÉ])")
_ELIDED: Final = re.compile(r"(\w*)\W*\b(?:d|l|qu|(?:de|a|da|ne|su)ll)$")


def without_elisions(text: str) -> str:
    """Parts "d'Airbus", so that the name is a word. "Caisse d'Epargne" and "L'Oréal" stay whole."""

    def parted(mark: re.Match[str]) -> str:
        elided = _ELIDED.search(text, max(mark.start() - 30, 0), mark.start())
        is_in_name = elided and elided[1][:1].isupper() and elided.start() > 0
        return f"{mark[0]} " if elided and not is_in_name else mark[0]

    return _APOSTROPHE.sub(parted, text) if "'" in text or "’" in text else text


def foreign_mentions(knowledge: Knowledge, words: Words) -> list[Mention]:
    """Known names that can mean little else, and any name with a legal form or after a word for a firm."""
    known = known_names(knowledge, words)
    mentions = list(_incorporated(words, {name.start: name for name in known}))
    taken = {place for mention in mentions for place in range(mention.start, mention.end)}

    def add(mention: Mention | None) -> None:
        if mention and taken.isdisjoint(span := range(mention.start, mention.end)):
            mentions.append(mention)
            taken.update(span)

    for name in known:
        if _is_spelt_so(words, name):
            is_sure = _is_sure(words, name) or _is_described(words, name.start, name.end)
            score = 1.0 if is_sure else _DOUBTFUL
            add(Mention(name.start, name.end, name.end, score, name.spelling))
    for last in words.where(cues.ENDING):
        add(_in_english(words, last))
    folded = words.folded
    for start in words.where(CAPITAL):
        if _may_introduce(folded[start - 1]):
            add(_described(words, start))
        if folded[start][-1:] == "s":
            add(_genitive(knowledge, words, start))
    unknown = (m for m in mentions if not m.spelling and m.name_end - m.start <= 2)
    firsts = {words.tokens[mention.start] for mention in unknown}
    if firsts:  # Their short forms.
        alone = (n for n in words.where(CAPITAL) if words.tokens[n] in firsts and n not in taken)
        mentions += [Mention(n, n + 1, n + 1, _DOUBTFUL) for n in alone if not words.classes[n + 1] & CAPITAL]
    return sorted(mentions, key=lambda mention: mention.start)


@lru_cache(maxsize=20_000)
def _may_introduce(word: str) -> bool:
    """A quick first test, since German has so many capitals."""
    return word in _AFTER_DEAL or word.endswith(_FIRMS)


def _is_firm(words: Words, place: int) -> bool:
    word = words.folded[place]
    return word.endswith(_FIRMS) and (word not in _ALSO_PEOPLE or words.tokens[place - 1] == "-")


def _is_described(words: Words, start: int, end: int) -> bool:
    """As in "der Autozulieferer Bosch", "la société Orange" and "der Bosch-Konzern"."""
    if words.tokens[end] == "-":
        return words.folded[end + 1] in _AFTER_HYPHEN
    return _is_firm(words, start - 1)


def _described(words: Words, start: int) -> Mention | None:
    """An unknown name beside a word for a firm. In German, a noun in that place has a capital too."""
    tokens, folded, classes = words.tokens, words.folded, words.classes
    follows_deal = folded[start - 1] in _AFTER_DEAL and folded[start - 2] in _DEALS
    if not (follows_deal or _is_firm(words, start - 1)) or folded[start] in _OBJECTS:
        return None
    end = start + 1
    while classes[end] & CAPITAL and end - start < _LONGEST_NAME:
        end += 1
    if tokens[end] == "-" or end - start > 3 or classes[start] & (cues.PLACE | cues.GIVEN_NAME | STOP):
        return None
    if (
        (follows_deal or tokens[start - 1].istitle())
        and _GERMAN_NOUN.search(folded[start])
        and end == start + 1
    ):
        return None
    is_clause = folded[start - 1] in _ALSO_SUBJECTS and tokens[start - 2] != "-"
    if is_clause and not (classes[end] & PUNCTUATION or end > start + 1 or not tokens[start].istitle()):
        return None
    return Mention(start, end, end, 1.0)


def _in_english(words: Words, last: int) -> Mention | None:
    """A name that ends in an English word such as "Petroleum" or "Therapeutics"."""
    if not words.tokens[last].istitle() or words.folded[last] in _LOANS or words.tokens[last + 1] == "-":
        return None
    start = _name_start(words, last, 0)
    is_name = start < last and words.classes[start] & CAPITAL and not words.classes[last + 1] & CAPITAL
    return Mention(start, last + 1, last + 1, 1.0) if is_name and words.tokens[last - 1] != "-" else None


def _genitive(knowledge: Knowledge, words: Words, start: int) -> Mention | None:
    """As in "Apples neuer Chef"."""
    word = words.folded[start]
    if len(word) < 5:
        return None
    spelling = knowledge.names.spellings.get(word[:-1])
    if not spelling or spelling.text != words.tokens[start][:-1]:
        return None
    is_clear = not spelling.ambiguous and knowledge.companies[spelling.company].prominent
    return Mention(start, start + 1, start + 1, 1.0 if is_clear else _DOUBTFUL, spelling)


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
    return name.kind == CLEAR or (
        name.kind == OBSCURE and bool(name.company.tickers or name.end > name.start + 1)
    )


def _incorporated(words: Words, known: dict[int, KnownName]) -> Iterator[Mention]:
    tokens, position = words.tokens, 0
    for form in words.where(cues.LEGAL | cues.ENDING):
        if form < position:
            continue
        if tokens[form] in _GROUP_WORDS and tokens[form - 1] != "-":
            name_end = form + 1
        elif words.classes[form] & cues.LEGAL and (
            not tokens[form].istitle() or "." in tokens[form] or tokens[form] in _TITLED_FORMS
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
    while start > limit and words.folded[start - 1] not in _BEFORE_NAME:
        if words.folded[start - 1].endswith(_FIRMS) and start < end:
            break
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
