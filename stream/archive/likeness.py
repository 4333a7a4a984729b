"""Whether two articles report the same event. A wrong yes hides news, so doubt means no."""

import math
import re
from functools import lru_cache
from itertools import islice, pairwise

import Stemmer
from msgspec import Struct

from classifier.text.tokens import fold
from classifier.text.words import STOP_WORDS
from stream.records.event import Event

#: Companies with less salience are merely cited.
SALIENT = 0.3
SAME_EVENT = 0.4
#: One publisher's two articles are more often two developments than one.
SAME_PUBLISHERS_EVENT = 0.6
_LEAST_SHARED = 3
#: Names are compared by their start, so that India meets Indian.
_NAME_LETTERS = 5
_LEAD_WORDS, _READ_CHARACTERS = 60, 4000
_TITLE_WEIGHT, _ROUTINE_WEIGHT = 2.0, 0.3

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]{2,40}|[.!?:\n]")
_FIGURE = re.compile(r"[0-9]{1,15}(\.[0-9]+)?")
_YEAR = re.compile(r"(19|20)\d\d")
_stem = Stemmer.Stemmer("english", 0).stemWord
#: Words of any business story.
_ROUTINE = frozenset(
    _stem(word)
    for word in """
    agree analyst announce billion bn business chief company confirm corp cent dollar euro executive expect
    firm giant group inc ltd maker market million month new people percent plan plc pound quarter report set
    share statement take time told week world year
    """.split()  # noqa: SIM905
)
#: Headline writers' synonyms.
_SYNONYMS = {
    _stem(word): group.split()[0]
    for group in (
        "buy acquire acquisition takeover purchase bought",
        "cut axe slash shed layoff redundancy eliminate lay",
        "job staff worker employee role post workforce",
        "close shut closure",
        "plant factory",
        "rise jump climb surge soar rose",
        "fall drop slump plunge slide tumble fell",
        "appoint name hire pick",
        "quit resign",
        "launch unveil introduce",
        "fine penalty",
        "profit earnings",
        "sale revenue",
        "store shop",
        "sue lawsuit",
        "car vehicle",
        "jet aircraft plane",
    )
    for word in group.split()
}


class Sketch(Struct, frozen=True):
    """What an article's title and lead say, apart from its companies' names."""

    publisher: str | None
    salient: frozenset[str]
    countries: frozenset[str]
    weights: dict[str, float]


class Facts(Struct, frozen=True):
    """What an article turns on, and all that it knows of. Slower to gather than a sketch."""

    salient: frozenset[str]
    named: frozenset[str]
    #: The names and figures in the title and the first sentence.
    particulars: frozenset[str]
    words: frozenset[str]


def sketch(event: Event) -> Sketch:
    lead = (match[0] for match in islice(_TOKEN.finditer(event.text, 0, _READ_CHARACTERS), _LEAD_WORDS))
    weights = dict.fromkeys(map(_term, lead), 1.0) | {term: _TITLE_WEIGHT for _, term in _terms(event.title)}
    own = _company_terms(event)
    weights = {
        t: w * _ROUTINE_WEIGHT if t in _ROUTINE else w for t, w in weights.items() if t and t not in own
    }
    return Sketch(event.publisher, _salient(event), frozenset(event.countries), weights)


def facts(event: Event) -> Facts:
    title, body = _terms(event.title), _terms(event.text[:_READ_CHARACTERS])
    sentence = next((n for n, (token, term) in enumerate(body) if n > 8 and not term and token in ".\n"), 40)
    # A capital at the start of a sentence or in a headline proves nothing.
    names = {t for (before, _), (token, t) in pairwise(body) if _is_name(before, token)}
    opening = {term for _, term in title + body[:sentence] if term} - _company_terms(event) - _ROUTINE
    return Facts(
        salient=_salient(event),
        named=frozenset(company.id for company in event.companies),
        particulars=frozenset(t[:_NAME_LETTERS] for t in opening if t in names or t[0].isdigit()),
        words=frozenset(term[:_NAME_LETTERS] for _, term in title + body),
    )


def likeness(a: Sketch, b: Sketch) -> float:
    """The cosine of the two sketches' words if they may report one event, and otherwise 0."""
    if a.salient.isdisjoint(b.salient) or (
        a.countries and b.countries and a.countries.isdisjoint(b.countries)
    ):
        return 0
    shared = a.weights.keys() & b.weights.keys()
    if len(shared - _ROUTINE) < _LEAST_SHARED:
        return 0
    dot = sum(a.weights[term] * b.weights[term] for term in shared)
    cosine = dot / math.hypot(*a.weights.values()) / math.hypot(*b.weights.values())
    one_publisher = a.publisher and a.publisher == b.publisher
    return cosine if cosine >= (SAME_PUBLISHERS_EVENT if one_publisher else SAME_EVENT) else 0


def contradict(a: Facts, b: Facts) -> bool:
    """Each turns on a company, name or figure of which the other knows nothing.

    This also parts near-equal texts that fill one template, such as two firms' dividend notices.
    """
    companies = a.salient - b.named and b.salient - a.named
    return bool(companies or (a.particulars - b.words and b.particulars - a.words))


def _salient(event: Event) -> frozenset[str]:
    return frozenset(company.id for company in event.companies if company.salience >= SALIENT)


def _company_terms(event: Event) -> set[str]:
    spellings = " ".join(name for c in event.companies for name in (c.name, *c.mentions, *c.descriptors))
    return set(map(_term, _TOKEN.findall(spellings)))


def _is_name(before: str, token: str) -> bool:
    return token[0].isupper() and before[0].isalnum()


def _terms(text: str) -> list[tuple[str, str]]:
    """Each token with its stem, which is empty for marks, years and stop words."""
    return [(token, _term(token)) for token in _TOKEN.findall(text)]


@lru_cache(50_000)
def _term(token: str) -> str:
    word = fold(token)
    if word in STOP_WORDS or not word[:1].isalnum() or _YEAR.fullmatch(word):
        return ""
    if _FIGURE.fullmatch(figure := word.replace(",", "")):
        # One paper's 63.9 is another's 64.
        return f"{float(figure):.1e}".replace("e+0", "e")
    stem: str = _stem(word)
    return _SYNONYMS.get(stem, stem)
