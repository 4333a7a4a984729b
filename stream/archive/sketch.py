"""What an article's headline and lead say, in the form in which two articles are compared."""

import math
import re
import sys
from functools import cache, lru_cache
from typing import Final

from classifier.activities.figures import figures
from classifier.english import story_words
from classifier.english.activity_words import meanings
from classifier.english.words import STOP_WORDS, stemmer
from classifier.places import Place, gazetteer
from classifier.results import ActivityTag
from classifier.text.tokens import fold
from stream.archive.facets import SALIENT
from stream.archive.words import plain
from stream.records.event import Event

#: So much of the headline and the text is kept whole. Of what follows, only words with a capital are.
OPENING_CHARACTERS: Final = 400
#: Terms of this weight or more are topics: they tell an event from another of its kind.
TOPIC_WEIGHT: Final = 1.0
_TITLE_WEIGHT: Final = 2.0
_LEAD_WEIGHT: Final = 0.5
_ROUTINE_SHARE: Final = 0.3
#: Names are compared by their start, so that India meets Indian.
_NAME_LETTERS: Final = 5
_LEAD_CHARACTERS: Final = 350
_KNOWN_CHARACTERS: Final = 2500
#: Smaller numbers, such as a day of the month, agree by chance.
_LEAST_COUNT: Final = 32

_WORD: Final = re.compile(r"[^\W\d_](?:[^\W_]+|\.(?=[A-Z]\.))+|[.!?:\n–—]")
_CAPITALISED: Final = re.compile(r"[A-Z][^ \n]+")
_DATELINE = re.compile(r"^[A-Z]{3}[^:–—\n]{0,60}?(?:: |[–—]| - |--(?!\())|\([A-Za-z]+ ?: ?[A-Z.]+\)")
_FIRST_SENTENCE = re.compile(r".{40,}?(?:[a-z]{4}\.\s|\n)", re.DOTALL)
_stem_bytes = stemmer()


def _stem(word: str) -> str:
    return _stem_bytes(word.encode(errors="replace")).decode()


_ROUTINE = frozenset(map(_stem, story_words.ROUTINE))
_SYNONYMS = {_stem(word): group.split()[0] for group in story_words.SYNONYMS for word in group.split()}


#: A company's id, and a telling word of its name.
Subject = tuple[str, str]
#: A number, with its currency if it is money.
Figure = tuple[float, str | None]


class Activity:
    def __init__(self, tag: ActivityTag) -> None:
        self.type: str = tag.type
        self.parties: tuple[str, ...] = tag.companies
        self.targets: tuple[str, ...] = tag.roles.get("target", ())


class Sketch:
    """Thousands are kept, so its small collections are tuples."""

    def __init__(self, event: Event) -> None:
        self.publisher: str | None = event.publisher
        about = _subjects(event)
        #: The companies that it is about or that take part.
        self.subjects: tuple[Subject, ...] = tuple(about.items())
        owners = {company.parent for company in event.companies if company.id in about}
        #: The ids of all its companies, and of their owners.
        self.named: tuple[str, ...] = tuple(
            {sys.intern(id) for c in event.companies for id in (c.id, c.parent) if id}
        )
        #: Of its companies, those that are no subject and own none.
        self.bystanders: tuple[str, ...] = tuple({c.id for c in event.companies} - about.keys() - owners)
        self.activities = tuple(Activity(tag) for tag in event.activities)

        lead: str = _DATELINE.sub("", event.text[:_LEAD_CHARACTERS])
        first: str = match[0] if (match := _FIRST_SENTENCE.match(lead)) else lead
        read = _Vocabulary(event)
        read.add(lead[len(first) :], _LEAD_WEIGHT)
        read.add(first, TOPIC_WEIGHT)
        read.add(event.title, _TITLE_WEIGHT)
        #: Stems and meanings with their weights, apart from its companies' names.
        self.terms = read.terms
        self.norm = math.hypot(*read.terms.values())
        self.topic_count = sum(weight >= TOPIC_WEIGHT for weight in read.terms.values())

        #: The countries, the other proper names and the figures in its headline and first sentence.
        self.countries = tuple(read.countries)
        self.names = tuple(read.names.items())
        stated = {(value, currency) for value, currency, _, _ in figures(f"{event.title}\n{first}")}
        self.figures: tuple[Figure, ...] = tuple(own for own in stated if own[1] or not _is_year(own[0]))
        self.sums = tuple(own for own in self.figures if own[1])
        self.counts = tuple(
            (n, unit) for n, unit in self.figures if not unit and (n >= _LEAST_COUNT or n % 1)
        )

        text = plain(f"{event.title}\n{event.text[:_KNOWN_CHARACTERS]}")
        further: list[str] = _CAPITALISED.findall(text, text.rfind(" ", 0, OPENING_CHARACTERS) + 1)
        #: All the names that it knows of, in lower case and without accents.
        self.text = f"{text[:OPENING_CHARACTERS]} {' '.join(further)}".lower()


class _Word:
    """What a spelling means, worked out once for all articles."""

    def __init__(self, spelling: str, place: Place | None = None) -> None:
        #: The term is empty for marks and stop words.
        term, self.is_topic, self.country = _place_term(place, spelling) if place else _term(spelling)
        self.term = sys.intern(term)
        self.lower = spelling if spelling.islower() else spelling.lower()
        self.is_letters = spelling.isalpha()
        self.is_long_lower_case = len(spelling) > 3 and spelling.islower()
        self.name = plain(self.lower)[:_NAME_LETTERS] if self.is_topic and spelling.istitle() else ""
        #: The places of two words that it starts, by their second.
        self.long_places = _long_places().get(self.lower) if spelling[0].isupper() else None


_word: Final = lru_cache(30_000)(_Word)


class _Vocabulary:
    """The terms, names and countries of some passages."""

    def __init__(self, event: Event) -> None:
        spellings = " ".join(
            [name for c in event.companies for name in (c.name, *c.mentions, *c.descriptors)]
        )
        self._company_words: set[str] = set(_WORD.findall(spellings.lower()))
        self.terms: dict[str, float] = {}
        self.names: dict[str, float] = {}
        self.countries: set[str] = set()

    def add(self, passage: str, weight: float) -> None:
        spellings: list[str] = _WORD.findall(passage)
        words: list[_Word] = list(map(_word, spellings))
        # A capital proves nothing at the start of a sentence, or in a headline that has one on every word.
        capitals_tell = any(word.is_long_lower_case for word in words)
        routine_weight = weight * _ROUTINE_SHARE
        for at, word in enumerate(words):
            if word.long_places and at + 1 < len(words) and words[at + 1].lower in word.long_places:
                word = _Word(spellings[at], word.long_places[words[at + 1].lower])
                words[at + 1] = _word(":")
            if not word.term or word.lower in self._company_words:
                continue
            self.terms[word.term] = weight if word.is_topic else routine_weight
            if weight >= TOPIC_WEIGHT:
                if word.country:
                    self.countries.add(word.country)
                if word.name and capitals_tell and at and words[at - 1].is_letters:
                    self.names[word.name] = weight


def _subjects(event: Event) -> dict[str, str]:
    parties = {id for activity in event.activities for id in activity.companies}
    return {
        sys.intern(company.id): _telling_word(company.mentions[0] if company.mentions else company.name)
        for company in event.companies
        if company.id in parties or (company.salience >= SALIENT and not parties)
    }


def key_word(event: Event) -> str | None:
    """Where no company leads to other reports: the headline's word that they are likeliest to share."""
    topics = [own for own in _WORD.findall(event.title) if _word(own).is_topic and not _word(own).country]
    lead = event.text[:_LEAD_CHARACTERS]
    return max(topics, key=lambda word: (word in lead, word[0].isupper()), default=None)


def _term(word: str) -> tuple[str, bool, str]:
    """Its term, whether that is a topic, and its country, if any."""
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
def _long_places() -> dict[str, dict[str, Place]]:
    """Those of two words, by the first and then the second."""
    found = {
        first: {p.rest[0]: p for p in places if len(p.rest) == 1} for first, places in gazetteer().items()
    }
    return {first: places for first, places in found.items() if places}


@lru_cache(4096)
def _telling_word(name: str) -> str:
    return plain(next((word for word in _WORD.findall(name) if _word(word).is_topic), name)).lower()


def _is_year(number: float) -> bool:
    return 1990 <= number < 2100 and not number % 1
