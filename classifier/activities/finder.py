"""From trigger phrases to activities, each with its probability and its companies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from classifier.activities.opening import Opening
from classifier.activities.phrases import TRIGGER, phrase_book
from classifier.reading import Reading
from classifier.results import ActivityTag
from classifier.text.words import Words

THRESHOLD = 0.5
_SUREST = 0.99
#: A sentence that starts within so many tokens of the body is the lead. Later ones lose weight.
_LEAD = 20
_HALF_WEIGHT_AFTER = 150
#: One sentence is the whole story of a brief, while a long article returns to its subject.
_BRIEF_TOKENS = 100
_BRIEF_WEIGHT = 0.9
_LONG_WEIGHT = 0.5
#: The tokens that show which field the article is in.
_SETTING_TOKENS = 90
#: What is left of a phrase's strength in a sentence with no company, inside and outside business news.
_IN_BUSINESS = 0.87
_OUTSIDE_BUSINESS = 0.62
#: And when it is denied, lies in the past, or stands among words of sport, politics or the arts.
_DENIED = 0.3
_BACKGROUND = 0.45
_OTHER_FIELD = 0.4
_MOST_COMPANIES = 4
_SUBJECT_SALIENCE = 0.3
_CITED_SALIENCE = 0.1
#: A bid that is denied or refused is still news of a deal.
_DEALS = ("acquisition", "merger")


@dataclass(slots=True)
class _Report:
    """One sentence's statement of an activity."""

    chance: float
    companies: list[str]


@dataclass(slots=True)
class _Setting:
    """What the article's field leaves of a sentence's weight."""

    with_company: float
    without_company: float


class ActivityFinder:
    def __init__(self, threshold: float = THRESHOLD) -> None:
        self._book = phrase_book()
        self._threshold = threshold

    def find(self, reading: Reading) -> tuple[ActivityTag, ...]:
        """Most probable first."""
        opening = Opening(reading, self._book.vocabulary)
        sentences: dict[str, dict[int, _Report]] = {}
        for activity, start, report in self._reports(reading, opening):
            reports = sentences.setdefault(activity, {})
            if start not in reports or report.chance > reports[start].chance:
                reports[start] = report
        tags = []
        for activity, reports in sentences.items():
            score = min(1 - math.prod(1 - report.chance for report in reports.values()), _SUREST)
            if score >= self._threshold:
                companies = _participants(reading, list(reports.values()))
                tags.append(ActivityTag(activity, round(score, 3), companies))
        return tuple(sorted(tags, key=lambda tag: -tag.score))

    def _reports(self, reading: Reading, opening: Opening) -> Iterator[tuple[str, int, _Report]]:
        """Each match's activity, the start of its sentence, and its weight."""
        symbols, phrases = opening.symbols, self._book.phrases
        setting = None
        for key in opening.where(TRIGGER):
            matched = ""
            for phrase in phrases.get(symbols[key], ()):
                if phrase.activity == matched or not (span := phrase.span(symbols, key)):
                    continue
                start, end = opening.sentence(key)
                if span[0] < start or span[1] >= end:
                    continue
                matched = phrase.activity
                setting = setting or self._setting(reading, opening)
                companies = opening.companies(start, end)
                chance = phrase.strength * _position_weight(start, reading.words)
                chance *= setting.with_company if companies else setting.without_company
                chance *= self._standing(matched, symbols, start, end, span[0], key < reading.words.body)
                yield matched, start, _Report(chance, companies)

    def _standing(
        self, activity: str, symbols: list[str], start: int, end: int, first: int, headline: bool
    ) -> float:
        """Whether the sentence gives the activity as news."""
        lists = self._book.lists
        before = symbols[max(start, first - 5) : first]
        if activity not in _DEALS and not lists["DENIAL"].isdisjoint(before):
            return _DENIED
        if not lists["ASIDE"].isdisjoint(before[-3:]):
            return _BACKGROUND
        if headline:
            return 1.0
        near = f" {' '.join(symbols[max(start, first - 10) : min(end, first + 16)])} "
        if activity != "earnings" and (" last year " in near or " in yyyy " in near or " ago " in near):
            return _BACKGROUND
        return 1.0

    def _setting(self, reading: Reading, opening: Opening) -> _Setting:
        """Sport, politics and the arts borrow the words of business."""
        lists = self._book.lists
        lead = opening.symbols[: reading.words.body + _SETTING_TOKENS]
        foreign = len(lists["OTHERFIELD"].intersection(lead))
        business = len(lists["BUSINESS"].intersection(lead)) + (2 if _subject(reading) else 0)
        if foreign > business:
            return _Setting(_OTHER_FIELD, _OTHER_FIELD * _OUTSIDE_BUSINESS)
        in_business = business + bool(reading.descriptors) > foreign
        return _Setting(1.0, _IN_BUSINESS if in_business else _OUTSIDE_BUSINESS)


def _position_weight(start: int, words: Words) -> float:
    if start < words.body:
        return 1.0
    brevity = min(_BRIEF_TOKENS / (len(words.tokens) - words.body), 1)
    lead = _LONG_WEIGHT + (_BRIEF_WEIGHT - _LONG_WEIGHT) * brevity
    return lead * _HALF_WEIGHT_AFTER / (_HALF_WEIGHT_AFTER + max(start - words.body - _LEAD, 0))


def _subject(reading: Reading) -> list[str]:
    return [company.id for company in reading.companies[:1] if company.salience >= _SUBJECT_SALIENCE]


def _participants(reading: Reading, reports: list[_Report]) -> tuple[str, ...]:
    """Those of the strongest sentences, most salient first."""
    best = max(report.chance for report in reports)
    named = {id for report in reports if report.chance >= best / 2 for id in report.companies}
    ids = [c.id for c in reading.companies if c.id in named and c.salience >= _CITED_SALIENCE]
    return tuple(ids[:_MOST_COMPANIES] or _subject(reading))
