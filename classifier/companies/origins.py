"""Where an article names a place, and which country it gives a company, as in "Germany's Merck"."""

from classifier.companies.descriptors import Descriptor
from classifier.companies.mentions import Mention
from classifier.english import cues
from classifier.english import place_words as english
from classifier.english.contexts import ARTICLES, POSSESSIVE
from classifier.places import Gazetteer, Place
from classifier.text.words import CAPITAL, Words


def stated_country(places: Gazetteer, words: Words, mention: Mention, descriptor: Descriptor | None) -> str:
    """As in "Germany's Merck", "German drugmaker Merck" and "Merck, the German group". Empty if none."""
    folded, end = words.folded, mention.end
    opening = min(mention.start, descriptor.start) if descriptor else mention.start
    if folded[opening - 1] == POSSESSIVE and words.classes[opening - 2] & cues.PLACE:
        window = range(max(opening - 3, 0), opening - 1)
    elif descriptor:
        window = range(descriptor.start, descriptor.end)
    elif folded[end] == "," and folded[end + 1] in ARTICLES:
        window = range(end + 2, end + 3)
    else:
        return ""
    for position in window:
        place = place_at(places, words, position)
        if place and place.kind in ("names", "adjectives"):
            country: str = place.country
            return country
    return ""


def place_at(places: Gazetteer, words: Words, start: int) -> Place | None:
    """The one with the longest name that starts at this token."""
    token = words.tokens[start]
    if token in ("Us", "US") and not _is_the_country(words, start):
        return None
    is_capital = words.classes[start] & CAPITAL
    for place in places.get(words.folded[start].replace(".", ""), ()):
        if is_capital or (place.kind == "signs" and len(token) > 2 and token not in english.CAPITAL_SIGNS):
            rest: list[str] = place.rest
            if not rest or _goes_on_with(words, start + 1, rest):
                return place
    return None


def _goes_on_with(words: Words, start: int, rest: list[str]) -> bool:
    end = start + len(rest)
    following = [word.replace(".", "") for word in words.folded[start:end]]
    return following == rest and words.classes[end - 1] & CAPITAL != 0


def _is_the_country(words: Words, position: int) -> bool:
    """Not the pronoun of "About Us" or "CONTACT US", nor the currency of "US $5m"."""
    tokens = words.tokens
    is_sign = tokens[position + 1].startswith("$")
    return tokens[position] == "US" and tokens[position - 1] not in english.BEFORE_PRONOUN and not is_sign
