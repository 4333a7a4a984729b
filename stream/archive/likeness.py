"""Whether two articles report the same event. A wrong yes hides news, so doubt means no.

Parties, activities, figures, places and words each add or take away points. `ENOUGH` points mean yes.
"""

from typing import Final

from classifier.english.activity_words import TYPICAL
from stream.archive.sketch import OPENING_CHARACTERS, TOPIC_WEIGHT, Activity, Figure, Sketch, Subject

ENOUGH: Final = 3.0
_NEVER: Final = -10.0
#: Words as equal as this are one text, or one template filled in twice.
_TEMPLATE: Final = 0.75

#: One report's takeover is another's merger, and one's closure another's job cuts.
_FAMILIES: Final = (
    {"acquisition", "merger", "ownership"},
    {"ownership", "investment"},
    {"contract", "partnership"},
    {"partnership", "product-launch"},
    {"earnings", "profit-warning"},
    {"layoff", "closure", "bankruptcy"},
    {"lawsuit", "investigation"},
)
_RELATED: Final = frozenset((one, other) for family in _FAMILIES for one in family for other in family)
#: A company seldom has two of these within days, as it may well have two contracts or two launches.
_SINGULAR: Final = frozenset(
    {"merger", "earnings", "profit-warning", "layoff", "bankruptcy", "strike", "cyber-attack", "rating"}
)
_SAME_PARTIES, _SAME_SINGULAR, _SAME_TYPE, _RELATED_TYPE, _OTHER_TYPE = 4.5, 3.2, 2.0, 1.5, -1.0
#: Where only one has the activity, and the other a word that is typical of it.
_IMPLIED: Final = 0.75
_TWO_COMPANIES, _NO_COMPANY = 2.0, -1.5
_SAME_SUM, _SAME_COUNT, _OTHER_FIGURE = 2.75, 1.5, -2.5
_SAME_COUNTRY, _OTHER_COUNTRY = 0.4, -1.5
_SAME_NAME, _OTHER_NAMES = 0.7, -1.5
#: Each says what it is about, and they have none of that in common.
_OTHER_TOPICS: Final = -1.0
#: Points for equal words, and for each shared topic up to three.
_WORDS, _TOPIC = 4.0, 0.5
#: One publisher's two articles are more often two developments than one.
_SAME_PUBLISHER: Final = -1.5

#: Figures agree within rounding, or across currencies within the drift of these rates over some years.
_ROUNDING, _EXCHANGE = 1.06, 1.25
_PER_DOLLAR: Final = {
    "USD": 1, "EUR": 0.9, "GBP": 0.77, "CHF": 0.88, "JPY": 140, "INR": 83, "CNY": 7.1, "KRW": 1350,
    "CAD": 1.36, "AUD": 1.5, "NZD": 1.65, "HKD": 7.8, "SGD": 1.33, "TWD": 31, "BRL": 5.3, "MXN": 18.5,
    "SEK": 10.2, "NOK": 10.4, "DKK": 6.7, "PLN": 3.9, "CZK": 22.5, "HUF": 355, "ZAR": 18, "AED": 3.67,
    "SAR": 3.75, "QAR": 3.64, "ILS": 3.6, "MYR": 4.4, "IDR": 16000, "THB": 34, "PHP": 57, "VND": 25000,
}  # fmt: skip


def likeness(a: Sketch, b: Sketch) -> float:
    ours, theirs = _known_subjects(a, b), _known_subjects(b, a)
    if len(ours) < len(a.subjects) and len(theirs) < len(b.subjects):
        return _NEVER
    shared = ours if _any_is_prominent(ours, b) else []
    if len(theirs) > len(shared) and _any_is_prominent(theirs, a):
        shared = theirs
    if a.subjects and b.subjects and not shared:
        return _NEVER
    cosine, topics = _compare_terms(a, b)
    if cosine > _TEMPLATE and contradict(a, b):
        return _NEVER
    points = _WORDS * cosine + (_TWO_COMPANIES if len(shared) > 1 else 0.0 if shared else _NO_COMPANY)
    if a.activities or b.activities:
        points += _activities_points(a, b, {id for id, _ in shared})
    figures = _figure_points(a, b)
    points += figures if shared else min(figures, _SAME_COUNT)
    if topics:
        points += _TOPIC * min(topics, 3)
    elif len(shared) < 2 and figures <= 0 and not (_may_be_vague(a) or _may_be_vague(b)):
        points += _OTHER_TOPICS
    if a.countries and b.countries:
        if not any(country in b.countries for country in a.countries):
            points += _OTHER_COUNTRY
        elif shared:
            points += _SAME_COUNTRY
    if a.names and b.names:
        if other_names := _other_names(a, b):
            points += _OTHER_NAMES * other_names
        elif shared and not dict(a.names).keys().isdisjoint(dict(b.names)):
            points += _SAME_NAME
    return points + (_SAME_PUBLISHER if a.publisher and a.publisher == b.publisher else 0.0)


def contradict(a: Sketch, b: Sketch) -> bool:
    """Parts near-equal texts that fill one template, such as two firms' dividend notices."""
    return (
        (len(_known_subjects(a, b)) < len(a.subjects) and len(_known_subjects(b, a)) < len(b.subjects))
        or _other_names(a, b) > 0
        or (_has_other_figure(a, b) and _has_other_figure(b, a))
    )


def _known_subjects(own: Sketch, other: Sketch) -> list[Subject]:
    """Those that the other names too. There a company may go by a shorter name, or go unrecognised."""
    known = []
    for subject in own.subjects:
        id, word = subject
        if id in other.named or (len(word) > 3 and word in other.text):
            known.append(subject)
    return known


def _any_is_prominent(subjects: list[Subject], sketch: Sketch) -> bool:
    for id, word in subjects:
        if id not in sketch.bystanders and (id in sketch.named or word in sketch.text[:OPENING_CHARACTERS]):
            return True
    return False


def _compare_terms(a: Sketch, b: Sketch) -> tuple[float, int]:
    """Their cosine, and the number of topics in common."""
    dot, topics = 0.0, 0
    for term in a.terms:
        if term in b.terms:
            ours, theirs = a.terms[term], b.terms[term]
            dot += ours * theirs
            if ours >= TOPIC_WEIGHT and theirs >= TOPIC_WEIGHT:
                topics += 1
    return dot and dot / a.norm / b.norm, topics


def _may_be_vague(sketch: Sketch) -> bool:
    return sketch.topic_count < 2 or any(activity.type in _SINGULAR for activity in sketch.activities)


def _other_names(a: Sketch, b: Sketch) -> float:
    """0 unless each has a name that the other lacks, and most where those are in both headlines."""
    ours = _weightiest_missing_name(a, b)
    return ours and min(ours, _weightiest_missing_name(b, a))


def _weightiest_missing_name(own: Sketch, other: Sketch) -> float:
    most = 0.0
    for name, weight in own.names:
        if weight > most and name not in other.text:
            most = weight
    return most


def _activities_points(a: Sketch, b: Sketch, shared: set[str]) -> float:
    if a.activities and b.activities:
        return max(_activity_points(own, other, shared) for own in a.activities for other in b.activities)
    words = b.terms if a.activities else a.terms
    implied = (
        own for own in a.activities or b.activities if not words.keys().isdisjoint(TYPICAL.get(own.type, ()))
    )
    return _IMPLIED * max((_activity_points(own, own, shared) for own in implied), default=0.0)


def _activity_points(own: Activity, other: Activity, shared: set[str]) -> float:
    if own.type != other.type and (own.type, other.type) not in _RELATED:
        return _OTHER_TYPE
    parties = shared.intersection(own.parties + other.parties)
    if len(parties) > 1:
        return _SAME_PARTIES
    if not parties:
        return 0.0
    if own.type != other.type:
        return _RELATED_TYPE
    is_target = not parties.isdisjoint(own.targets + other.targets)
    return _SAME_SINGULAR if is_target or own.type in _SINGULAR else _SAME_TYPE


def _figure_points(a: Sketch, b: Sketch) -> float:
    """Sums are compared with sums, and counts with counts."""
    if not (a.figures and b.figures):
        return 0.0
    if any(_is_among(own, b.sums) for own in a.sums):
        return _SAME_SUM
    if any(_is_among(own, b.counts) for own in a.counts):
        return _SAME_COUNT
    return _OTHER_FIGURE if (a.sums and b.sums) or (a.counts and b.counts) else 0.0


def _has_other_figure(a: Sketch, b: Sketch) -> bool:
    return not all(_is_among(own, b.figures) for own in a.figures)


def _is_among(figure: Figure, others: tuple[Figure, ...]) -> bool:
    number, currency = figure
    for other, other_currency in others:
        margin = _ROUNDING
        if currency != other_currency:
            if currency not in _PER_DOLLAR or other_currency not in _PER_DOLLAR:
                continue
            other, margin = other / _PER_DOLLAR[other_currency] * _PER_DOLLAR[currency], _EXCHANGE
        if number <= other * margin and other <= number * margin:
            return True
    return False
