"""Whether two articles report the same event. A wrong yes hides news, so doubt means no.

Parties, activities, figures, places and words each add or take away points. `ENOUGH` points mean yes.
"""

import math

from classifier.english.activity_words import TYPICAL
from classifier.results import ActivityTag
from stream.archive.sketch import Sketch

ENOUGH = 3.0
_NEVER = -10.0
#: Words as equal as this are one text, or one template filled in twice.
_TEMPLATE = 0.75
#: A subject is named within so many characters.
_EARLY = 400

#: One report's takeover is another's merger, and one's closure another's job cuts.
_RELATED = (
    {"acquisition", "merger", "ownership"},
    {"ownership", "investment"},
    {"contract", "partnership"},
    {"partnership", "product-launch"},
    {"earnings", "profit-warning"},
    {"layoff", "closure", "bankruptcy"},
    {"lawsuit", "investigation"},
)
#: A company seldom has two of these within days, as it may well have two contracts or two launches.
_SINGULAR = frozenset(
    {"merger", "earnings", "profit-warning", "layoff", "bankruptcy", "strike", "cyber-attack", "rating"}
)
_SAME_PARTIES, _SAME_SINGULAR, _SAME_TYPE, _RELATED_TYPE, _OTHER_TYPE = 4.5, 3.2, 2.0, 1.5, -1.0
#: Where only one has the activity, and the other a word that is typical of it.
_IMPLIED = 0.75
_TWO_COMPANIES, _NO_COMPANY = 2.0, -1.5
_SAME_SUM, _SAME_COUNT, _OTHER_FIGURE = 2.75, 1.5, -2.5
_SAME_COUNTRY, _OTHER_COUNTRY = 0.4, -1.5
_SAME_NAME, _OTHER_NAMES = 0.7, -1.5
#: Each says what it is about, and they have none of that in common.
_OTHER_TOPICS = -1.0
#: Points for equal words, and for each shared topic up to three.
_WORDS, _TOPIC = 4.0, 0.5
#: One publisher's two articles are more often two developments than one.
_SAME_PUBLISHER = -1.5

#: Figures agree within rounding, or across currencies within the drift of these rates over some years.
_ROUNDING, _EXCHANGE = 1.06, 1.25
_PER_DOLLAR = {
    "USD": 1, "EUR": 0.9, "GBP": 0.77, "CHF": 0.88, "JPY": 140, "INR": 83, "CNY": 7.1, "KRW": 1350,
    "CAD": 1.36, "AUD": 1.5, "NZD": 1.65, "HKD": 7.8, "SGD": 1.33, "TWD": 31, "BRL": 5.3, "MXN": 18.5,
    "SEK": 10.2, "NOK": 10.4, "DKK": 6.7, "PLN": 3.9, "CZK": 22.5, "HUF": 355, "ZAR": 18, "AED": 3.67,
    "SAR": 3.75, "QAR": 3.64, "ILS": 3.6, "MYR": 4.4, "IDR": 16000, "THB": 34, "PHP": 57, "VND": 25000,
}  # fmt: skip
#: Smaller numbers, such as a day of the month, agree by chance.
_LEAST_COUNT = 32


def likeness(a: Sketch, b: Sketch) -> float:
    shared = _shared(a, b)
    if a.subjects and b.subjects and (not shared or _other_companies(a, b)):
        return _NEVER
    cosine = _cosine(a.terms, b.terms)
    if cosine > _TEMPLATE and contradict(a, b):
        return _NEVER
    figures = _figure_points(a, b)
    points = (_NO_COMPANY, 0.0, _TWO_COMPANIES)[min(len(shared), 2)] + _activities_points(a, b, shared)
    points += (figures if shared else min(figures, _SAME_COUNT)) + _WORDS * cosine
    if topics := len(a.topics & b.topics):
        points += _TOPIC * min(topics, 3)
    elif len(shared) < 2 and figures <= 0 and not (_may_be_vague(a) or _may_be_vague(b)):
        points += _OTHER_TOPICS
    if a.countries and b.countries:
        points += _OTHER_COUNTRY if a.countries.isdisjoint(b.countries) else _SAME_COUNTRY * bool(shared)
    if other_names := _other_names(a, b):
        points += _OTHER_NAMES * other_names
    elif shared and not a.names.keys().isdisjoint(b.names):
        points += _SAME_NAME
    return points + (_SAME_PUBLISHER if a.publisher and a.publisher == b.publisher else 0)


def contradict(a: Sketch, b: Sketch) -> bool:
    """Parts near-equal texts that fill one template, such as two firms' dividend notices."""
    return (
        _other_companies(a, b)
        or _other_names(a, b) > 0
        or (_has_other_figure(a, b) and _has_other_figure(b, a))
    )


def _may_be_vague(sketch: Sketch) -> bool:
    return len(sketch.topics) < 2 or any(activity.type in _SINGULAR for activity in sketch.activities)


def _knows(sketch: Sketch, id: str, word: str) -> bool:
    """A company may go by a shorter name, or go unrecognised."""
    return id in sketch.named or (len(word) > 3 and word in sketch.text)


def _shared(a: Sketch, b: Sketch) -> set[str]:
    """The subjects of one that the other knows too, unless all of them only stand by in the other."""
    shared: set[str] = set()
    for own, other in ((a, b), (b, a)):
        known = {id for id, word in own.subjects.items() if _knows(other, id, word)}
        early = (
            id
            for id in known - other.bystanders
            if id in other.named or own.subjects[id] in other.text[:_EARLY]
        )
        if len(known) > len(shared) and any(early):
            shared = known
    return shared


def _other_companies(a: Sketch, b: Sketch) -> bool:
    """Each turns on a company of which the other knows nothing."""
    return all(any(not _knows(y, *subject) for subject in x.subjects.items()) for x, y in ((a, b), (b, a)))


def _other_names(a: Sketch, b: Sketch) -> float:
    """0 unless each has a name that the other lacks, and most where those are in both headlines."""
    return min(
        max((weight for name, weight in own.names.items() if name not in other.text), default=0)
        for own, other in ((a, b), (b, a))
    )


def _activities_points(a: Sketch, b: Sketch, shared: set[str]) -> float:
    if a.activities and b.activities:
        return max(_activity_points(own, other, shared) for own in a.activities for other in b.activities)
    words = b.terms if a.activities else a.terms
    implied = (
        own for own in a.activities or b.activities if not words.keys().isdisjoint(TYPICAL.get(own.type, ()))
    )
    return _IMPLIED * max((_activity_points(own, own, shared) for own in implied), default=0)


def _activity_points(own: ActivityTag, other: ActivityTag, shared: set[str]) -> float:
    if own.type != other.type and not any({own.type, other.type} <= family for family in _RELATED):
        return _OTHER_TYPE
    parties = shared.intersection((*own.companies, *other.companies))
    if len(parties) > 1:
        return _SAME_PARTIES
    if not parties:
        return 0.0
    if own.type != other.type:
        return _RELATED_TYPE
    is_target = not parties.isdisjoint((*own.roles.get("target", ()), *other.roles.get("target", ())))
    return _SAME_SINGULAR if is_target or own.type in _SINGULAR else _SAME_TYPE


def _figure_points(a: Sketch, b: Sketch) -> float:
    """Sums are compared with sums, and counts with counts."""
    points = 0.0
    for is_money in (True, False):
        ours, theirs = (
            [
                (n, unit)
                for n, unit in own.figures
                if bool(unit) == is_money and (unit or n >= _LEAST_COUNT or n % 1)
            ]
            for own in (a, b)
        )
        if any(_agree(one, other) for one in ours for other in theirs):
            return _SAME_SUM if is_money else _SAME_COUNT
        if ours and theirs:
            points = _OTHER_FIGURE
    return points


def _has_other_figure(a: Sketch, b: Sketch) -> bool:
    return any(not any(_agree(one, other) for other in b.figures) for one in a.figures)


def _agree(one: tuple[float, str | None], other: tuple[float, str | None]) -> bool:
    (first, own_currency), (second, other_currency), margin = one, other, _ROUNDING
    if own_currency != other_currency:
        if own_currency not in _PER_DOLLAR or other_currency not in _PER_DOLLAR:
            return False
        first, second, margin = (
            first / _PER_DOLLAR[own_currency],
            second / _PER_DOLLAR[other_currency],
            _EXCHANGE,
        )
    return first <= second * margin and second <= first * margin


def _cosine(a: dict[str, float], b: dict[str, float]) -> float:
    dot = sum(a[term] * b[term] for term in a.keys() & b.keys())
    return dot and dot / math.hypot(*a.values()) / math.hypot(*b.values())
