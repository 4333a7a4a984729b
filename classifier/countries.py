"""Where the news takes place."""

from collections.abc import Sequence
from typing import Final

from classifier.companies.finder import prominence
from classifier.companies.origins import place_at
from classifier.english import cues
from classifier.english import place_words as english
from classifier.english.words import POSSESSIVES
from classifier.places import PLACE_START, Gazetteer, Place, place_key
from classifier.reading import Reading
from classifier.results import ActivityTag
from classifier.text.words import CAPITAL, SENTENCE_END, STOP, Words

_TOKENS: Final = 500
_MOST_PLACES: Final = 20
_MOST_COUNTRIES: Final = 3
#: A further country needs this share of the first one's weight.
_SHARE: Final = 0.5
#: Below this a country is only mentioned in passing.
_LEAST_WEIGHT: Final = 0.4
_LEAST_FURTHER: Final = 1.35
_KIND_WEIGHTS: Final = {"adjectives": 0.6, "signs": 0.3}
#: Factors for "in Poland", "PARIS (Reuters)", "Swedish carmaker" and "Air France".
_LOCATED: Final = 1.5
_DATELINE: Final = 1.0
_ORIGIN: Final = 0.2
_IN_NAME: Final = 0.05
#: Weights of the subject company's home, and of the first currency sign. Dollars price the world's deals.
_HOME: Final = 0.7
_CURRENCY: Final = 0.6
_DOLLAR: Final = 0.3
_SUBJECT_SALIENCE: Final = 0.3
#: The news happens to these, rather than to a buyer, an investor, a supplier or a claimant.
_AFFECTED_ROLES: Final = ("target", "subject", "defendant", "customer")
#: A region with this weight, as in "EU fines Google", is the scene, wherever the company is from.
_REGION_WEIGHT: Final = 1.5
_REGION_KINDS: Final = ("names", "adjectives", "places")
_DATELINE_TOKENS: Final = 6
_DATELINE_ENDS: Final = frozenset({",", "(", "–", "—", ":", "/"})
_SIGNS: Final = ("$", "£", "¥", "₹", "₩", "€")
_SIGN_PREFIXES: Final = ("NZ", "HK", "A", "C", "S", "R")
_SIGN_CHARACTERS: Final = 1200


def find_countries(places: Gazetteer, reading: Reading, activities: Sequence[ActivityTag]) -> tuple[str, ...]:
    """ISO 3166 codes, most prominent first."""
    weights = _named(places, reading)
    if weights.pop("", 0) < _REGION_WEIGHT and (home := _home(reading, activities)):
        weights[home] = weights.get(home, 0) + _HOME
    sign = _currency_sign(reading.title) or _currency_sign(reading.text[:_SIGN_CHARACTERS])
    if sign and (issuers := places.get(sign.lower())):
        country = issuers[0].country
        weights[country] = weights.get(country, 0) + (_DOLLAR if sign == "$" else _CURRENCY)
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_COUNTRIES]
    least = max(_LEAST_FURTHER, _SHARE * weights[ranked[0]]) if ranked else 0
    # The home and the currency alone never add a country to one that is named.
    further = [country for country in ranked[1:] if weights[country] >= least]
    return (ranked[0], *further) if ranked and weights[ranked[0]] > _LEAST_WEIGHT else ()


def _home(reading: Reading, activities: Sequence[ActivityTag]) -> str | None:
    """Of the company that the news happens to. A bystander's says nothing."""
    companies = [company for company in reading.companies[:1] if company.salience >= _SUBJECT_SALIENCE]
    for activity in activities[:1]:
        affected = {id for role in _AFFECTED_ROLES for id in activity.roles.get(role, ())}
        parties = (company for company in reading.companies if company.id in activity.companies)
        companies = sorted(parties, key=lambda company: company.id not in affected)
    return next((c.known.country for c in companies if c.known and c.known.country), None)


def _named(places: Gazetteer, reading: Reading) -> dict[str, float]:
    """The weight of each country that the text names, and under "" of all regions."""
    words = reading.words
    found: list[tuple[Place, int, int]] = []
    end = 0
    for start in words.where(PLACE_START, _TOKENS):
        if start >= end and (place := place_at(places, words, start)):
            end = start + 1 + len(place.rest)
            if place.country or place.kind in _REGION_KINDS:
                found.append((place, start, end))
                if len(found) == _MOST_PLACES:
                    break
    owned = _owned(reading, end) if found else {}
    weights: dict[str, float] = {}
    for place, start, end in found:
        country = place.country
        if place.kind == "doubtful":
            country = _settle(places, words, place, start, [other for other, _, _ in found])
            if not country:
                continue
        factor = owned.get(start) or _context(words, place, start, end, owned)
        if factor == _ORIGIN and _is_bought(words, start):
            factor = 1.0
        weight = factor * _KIND_WEIGHTS.get(place.kind, 1.0) * prominence(start, words)
        weights[country] = weights.get(country, 0) + weight
    return weights


def _owned(reading: Reading, limit: int) -> dict[int, float]:
    """The tokens that belong to a company's name or its descriptor, with what a place there is worth."""
    spans = [(d.start, d.end, _ORIGIN) for d in reading.descriptors if d.single and d.start < limit]
    for company in reading.companies:
        spans += [(d.start, d.end, _ORIGIN) for d in company.descriptors if d.start < limit]
        spans += [(m.start, m.end, _IN_NAME) for m in company.mentions if m.start < limit]
    return {position: worth for start, end, worth in spans for position in range(start, end)}


def _settle(places: Gazetteer, words: Words, place: Place, start: int, others: list[Place]) -> str:
    """A name such as Jordan or Georgia needs a preposition, or a sure place of the same country."""
    key = place_key(words.tokens[start])
    sure = {other.country for other in others if other.kind != "doubtful"}
    for namesake in reversed(places[key]):
        if namesake.kind == "doubtful" and namesake.country in sure:
            return namesake.country
    located = (
        words.tokens[start - 1].lower() in english.LOCATIVES and words.tokens[start + 1] not in POSSESSIVES
    )
    proper = (
        key in english.COMMON_NOUNS and start >= words.body and not words.classes[start - 1] & SENTENCE_END
    )
    return place.country if located or proper else ""


def _currency_sign(text: str) -> str:
    """The first one, with its country's letters, as in HK$."""
    if not (places := [text.index(sign) for sign in _SIGNS if sign in text]):
        return ""
    first = min(places)
    return next((prefix for prefix in _SIGN_PREFIXES if text.endswith(prefix, 0, first)), "") + text[first]


def _is_bought(words: Words, start: int) -> bool:
    """In "buys a Romanian baker" the descriptor does tell the scene."""
    return not english.BUYING.isdisjoint(map(str.lower, words.tokens[max(start - 2, 0) : start]))


def _context(words: Words, place: Place, start: int, end: int, owned: dict[int, float]) -> float:
    """How surely the words around a place make it the scene."""
    tokens, classes = words.tokens, words.classes
    before, after = tokens[start - 1].lower(), tokens[end]
    if classes[start - 1] & (cues.GIVEN_NAME | cues.PERSON_TITLE) and classes[start - 1] & CAPITAL:
        return _IN_NAME if classes[start - 1] & cues.GIVEN_NAME or place.kind == "doubtful" else 1.0
    if 0 <= start - words.body < _DATELINE_TOKENS and after in _DATELINE_ENDS and tokens[start].isupper():
        return _DATELINE
    if before == english.ARTICLE:
        before = tokens[start - 2].lower()
    if (after == "-" and tokens[end + 1].lower() in english.ORIGINS) or tokens[start - 2] in english.ORIGINS:
        return _ORIGIN
    if owned.get(end + (after in POSSESSIVES)) == _IN_NAME and before not in english.LOCATIVES:
        return _ORIGIN
    longer_name = (
        start >= words.body and classes[end] & (CAPITAL | STOP | cues.PUBLIC | cues.PLACE) == CAPITAL
    )
    if longer_name and place.kind not in ("names", "adjectives", "signs"):
        return _ORIGIN
    return _LOCATED if before in english.LOCATIVES else 1.0
