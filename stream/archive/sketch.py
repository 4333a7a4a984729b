"""What an article's headline and lead say, in the form in which two articles are compared."""

import re
from functools import cache, lru_cache

from msgspec import Struct

from classifier.activities.figures import figures
from classifier.english import story_words
from classifier.english.activity_words import meanings
from classifier.english.words import STOP_WORDS, stemmer
from classifier.places import Place, gazetteer
from classifier.results import ActivityTag
from classifier.text.tokens import fold
from stream.records.event import Event

#: Companies with less salience are merely cited.
SALIENT = 0.3
#: Names are compared by their start, so that India meets Indian.
_NAME_LETTERS = 5
_LEAD_CHARACTERS, _KNOWN_CHARACTERS = 350, 2500
_TITLE_WEIGHT, _ROUTINE_WEIGHT = 2.0, 0.3
_YEARS = range(1990, 2100)

_WORD = re.compile(r"[^\W\d_](?:[^\W_]|\.(?=[A-Z]\.)){1,40}|[.!?:\n–—]")
_DATELINE = re.compile(r"^[A-Z]{3}[^:–—\n]{0,60}?(?:: |[–—]| - |--(?!\())|\([A-Za-z]+ ?: ?[A-Z.]+\)")
_FIRST_SENTENCE = re.compile(r".{40,}?(?:[a-z]{4}\.\s|\n)", re.DOTALL)
_stem_bytes = stemmer()


def _stem(word: str) -> str:
    return _stem_bytes(word.encode(errors="replace")).decode()


_ROUTINE = frozenset(map(_stem, story_words.ROUTINE))
_SYNONYMS = {_stem(word): group.split()[0] for group in story_words.SYNONYMS for word in group.split()}


class Sketch(Struct, frozen=True, gc=False):
    publisher: str | None
    #: The companies that it is about or that take part, by id, each with a telling word of its name.
    subjects: dict[str, str]
    #: The ids of all its companies, and of their owners.
    named: frozenset[str]
    #: Of its companies, those that are no subject and own none.
    bystanders: frozenset[str]
    activities: tuple[ActivityTag, ...]
    #: Stems and meanings with their weights, apart from its companies' names.
    terms: dict[str, float]
    #: Of those, the ones that tell this event from another of its kind.
    topics: frozenset[str]
    #: The countries, the other proper names and the figures in its headline and first sentence.
    countries: frozenset[str]
    names: dict[str, float]
    figures: tuple[tuple[float, str | None], ...]
    #: Its first paragraphs, in lower case: all that it knows of.
    text: str


def subjects(event: Event) -> dict[str, str]:
    parties = {id for activity in event.activities for id in activity.companies}
    return {
        company.id: _telling_word(company.mentions[0] if company.mentions else company.name)
        for company in event.companies
        if company.id in parties or (company.salience >= SALIENT and not parties)
    }


def sketch(event: Event) -> Sketch:
    lead = _DATELINE.sub("", event.text[:_LEAD_CHARACTERS])
    first = match[0] if (match := _FIRST_SENTENCE.match(lead)) else lead
    spellings = " ".join(name for c in event.companies for name in (c.name, *c.mentions, *c.descriptors))
    own = set(_WORD.findall(spellings.lower()))
    terms: dict[str, float] = {}
    names: dict[str, float] = {}
    topics, countries = set(), set()
    for text, weight in ((lead[len(first) :], 0.5), (first, 1.0), (event.title, _TITLE_WEIGHT)):
        words = _WORD.findall(text)
        # A capital proves nothing at the start of a sentence, or in a headline that has one on every word.
        capitals_tell = any(len(word) > 3 and word.islower() for word in words)
        for position, word in enumerate(words):
            term, is_topic, country = _term(word)
            if word[0].isupper() and (
                place := _long_places().get(" ".join(words[position : position + 2]).lower())
            ):
                term, is_topic, country = _place_term(place, word)
                words[position + 1] = ":"
            if not term or word.lower() in own:
                continue
            terms[term] = weight if is_topic else weight * _ROUTINE_WEIGHT
            if weight >= 1 and is_topic:
                topics.add(term)
            if weight >= 1 and country:
                countries.add(country)
            is_name = (
                is_topic and capitals_tell and word.istitle() and position and words[position - 1].isalpha()
            )
            if weight >= 1 and is_name:
                names[word.lower()[:_NAME_LETTERS]] = weight
    stated = {(value, currency) for value, currency, _, _ in figures(f"{event.title}\n{first}")}
    about = subjects(event)
    owners = {company.parent for company in event.companies if company.id in about}
    return Sketch(
        publisher=event.publisher,
        subjects=about,
        named=frozenset(id for company in event.companies for id in (company.id, company.parent) if id),
        bystanders=frozenset({c.id for c in event.companies} - about.keys() - owners),
        activities=tuple(ActivityTag(a.type, a.score, a.companies, roles=a.roles) for a in event.activities),
        terms=terms,
        topics=frozenset(topics),
        countries=frozenset(countries),
        names=names,
        figures=tuple((value, currency) for value, currency in stated if currency or value not in _YEARS),
        text=f"{event.title}\n{event.text[:_KNOWN_CHARACTERS]}".lower(),
    )


def key_word(event: Event) -> str | None:
    """Where no company leads to other reports: the headline's word that they are likeliest to share."""
    topics = [word for word in _WORD.findall(event.title) if _term(word)[1] and not _term(word)[2]]
    lead = event.text[:_LEAD_CHARACTERS]
    return max(topics, key=lambda word: (word in lead, word[0].isupper()), default=None)


@lru_cache(10_000)
def _term(word: str) -> tuple[str, bool, str]:
    """Its term, which is empty for marks and stop words; whether it is a topic; and its country, if any."""
    folded = fold(word).replace(".", "")
    for place in gazetteer().get(folded, ()):
        if word[0].isupper() and not place.rest and place.kind != "doubtful":
            return _place_term(place, word)
    if folded in STOP_WORDS or not folded.isalnum():
        return "", False, ""
    stem, meaning = _stem(folded), meanings().get(folded)
    if stem in _SYNONYMS:
        return _SYNONYMS[stem], True, ""
    if meaning in story_words.EMPTY_MEANINGS:
        return "", False, ""
    if meaning and meaning not in story_words.PARTICULAR_MEANINGS:
        return meaning, False, ""
    return stem, stem not in _ROUTINE, ""


def _place_term(place: Place, word: str) -> tuple[str, bool, str]:
    """Denmark and Danish are one term, and a town is a topic of its own."""
    is_town = "places" in place.kind
    return fold(word) if is_town else place.country or "region", is_town, place.country


@cache
def _long_places() -> dict[str, Place]:
    """Those of two words."""
    places = ((first, place) for first, namesakes in gazetteer().items() for place in namesakes)
    return {f"{first} {place.rest[0]}": place for first, place in places if len(place.rest) == 1}


def _telling_word(name: str) -> str:
    words = _WORD.findall(name)
    return next((word for word in words if _term(word)[1]), name).lower()
