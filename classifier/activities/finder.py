"""Who did what to whom: each activity's type first, then every company's role in it, then its status."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from classifier.activities.clauses import split_clauses
from classifier.activities.cues import Report, cue_scale, role_cues, status_cues, type_cues, word_cues
from classifier.activities.details import amount_of, jobs_of, sentence_text
from classifier.activities.opening import SENTENCES, Sentence, opening_with_companies
from classifier.activities.weights import Weights
from classifier.activity_types import ACTIVITY_TYPES, ActivityStatus
from classifier.english.activity_words import BUSINESS, GRAMMAR, TYPICAL, meanings
from classifier.formats.bundled import FOLDER
from classifier.reading import Reading
from classifier.results import ActivityTag
from classifier.text.words import Words

WEIGHTS_FILE = FOLDER / "activity-weights.npz"
#: Announced is what is left.
OTHER_STATUSES: tuple[ActivityStatus, ...] = ("possible", "abandoned")
THRESHOLD = 0.5
_LEAST_LOG_ODDS = math.log(THRESHOLD / (1 - THRESHOLD))
#: A sentence reports the activity too if its log-odds are this close to the best sentence's.
_ALSO_REPORTS = 2.5
_NAMING = frozenset(meaning for own in TYPICAL.values() for meaning in own)
_SUREST = 0.99
#: Business news has a new business word every so many tokens. Each one that is missing costs log-odds.
_TOKENS_A_WORD, _BUSINESS_WORDS, _MISSING_WORD = 80, 4, 0.8

Choice = TypeVar("Choice", bound=str)
#: By company: its role, and the probability that it has one.
Parties = dict[str, tuple[str, float]]


class ActivityModel(Struct, frozen=True):
    meanings: dict[str, str]
    #: Their outcomes are such as "layoff", "acquisition buyer" and "layoff possible".
    types: Weights
    roles: Weights
    statuses: Weights
    #: What a type's log-odds gain in the headline and in each sentence after it.
    offsets: tuple[float, ...] = (0.0, -0.3, -2.5, -3.5)
    #: Real news is less plainly worded than the examples, so the log-odds are shrunk and shifted.
    slope: float = 0.6
    shift: float = 0.4

    def check(self) -> None:
        """A stored model must have weights for all that `find` will ask of it."""
        for type in self.types.outcomes:
            if not (
                type in ACTIVITY_TYPES
                and all(f"{type} {role}" in self.roles.columns for role in ACTIVITY_TYPES[type])
                and all(f"{type} {status}" in self.statuses.columns for status in OTHER_STATUSES)
            ):
                raise ValueError(f"it has no roles or statuses for the activity {type!r}")
        if len(self.offsets) <= SENTENCES:
            raise ValueError("its activities are for fewer sentences than this release reads")

    def find(self, reading: Reading) -> tuple[ActivityTag, ...]:
        """Most probable first."""
        if not (sentences := opening_with_companies(reading.words, reading.companies, self.meanings)):
            return ()
        tags = []
        for type, chance, reports in self._probable_types(sentences, reading.words):
            for own, parties in self._separate(type, chance, sentences, reports):
                tags.append(self._activity(type, own, parties, sentences, reading))
        # Subscribers to results have always been sent the warnings too.
        for warning in [tag for tag in tags if tag.type == "profit-warning"]:
            if not any(t.type == "earnings" and set(warning.companies) <= set(t.companies) for t in tags):
                tags.append(replace(warning, type="earnings"))
        return tuple(sorted(tags, key=lambda tag: -tag.score))

    def log_odds(self, sentences: Sequence[Sentence]) -> NDArray[np.float64]:
        """A row for each sentence, and a column for each type."""
        log_odds = np.full((len(sentences), len(self.types.outcomes)), -np.inf)
        for row, sentence in enumerate(sentences):
            # After the lead, only a word that names a type can make up for the offset.
            if sentence.words and (sentence.number <= 1 or not _NAMING.isdisjoint(sentence.symbols)):
                log_odds[row] = self._own_log_odds(sentence) + self.offsets[sentence.number]
        return log_odds

    def _own_log_odds(self, sentence: Sentence) -> NDArray[np.float64]:
        """For each type, wherever the sentence stands."""
        cues = type_cues(sentence)
        return self.types.log_odds(cues, cue_scale(cues))

    def reports(self, type: str, sentences: Sequence[Sentence], log_odds: Sequence[float]) -> list[Report]:
        least = min(max(log_odds) - _ALSO_REPORTS, 0)
        reporting = (sentence for sentence, value in zip(sentences, log_odds, strict=True) if value >= least)
        return [self._report(type, sentence) for sentence in reporting]

    def _report(self, type: str, sentence: Sentence) -> Report:
        """Without an opening clause that says something else, of another company."""
        key = self._key_word(type, sentence)
        if len(sentence.companies) > 1 and (clauses := split_clauses(sentence, key)):
            opening, rest = clauses
            if self._own_log_odds(opening)[self.types.columns[type]] < 0:
                return rest, key - len(opening.symbols) - 1
        return sentence, key

    def _probable_types(
        self, sentences: Sequence[Sentence], words: Words
    ) -> Iterator[tuple[str, float, list[Report]]]:
        """The odds of a type are the sum of its odds in each sentence."""
        log_odds = self.log_odds(sentences)
        totals = self.slope * np.logaddexp.reduce(log_odds) + self.shift
        for column in (totals >= _LEAST_LOG_ODDS).nonzero()[0].tolist():
            if (total := float(totals[column]) - _outside_business(words)) >= _LEAST_LOG_ODDS:
                type = self.types.outcomes[column]
                yield (
                    type,
                    1 / (1 + math.exp(-total)),
                    self.reports(type, sentences, log_odds[:, column].tolist()),
                )

    def _key_word(self, type: str, sentence: Sentence) -> int:
        """The word that speaks most for the type, and if possible one that names it."""
        weights = self.types.each(word_cues(sentence), type) + self.types.each(sentence.symbols, type)
        typical = TYPICAL[type]
        ranks = [
            (symbol in typical, symbol.isupper() and symbol not in GRAMMAR and weight > 0, weight)
            for symbol, weight in zip(sentence.symbols, weights.tolist(), strict=True)
        ]
        return ranks.index(max(ranks))

    def _parties(self, type: str, chance: float, sentences: list[Sentence], reports: list[Report]) -> Parties:
        parties = {}
        for id, cues in role_cues(sentences, reports).items():
            odds = _odds(self.roles, cues, type, ACTIVITY_TYPES[type])
            if (party := chance * (1 - 1 / (1 + sum(odds.values())))) >= THRESHOLD:
                parties[id] = max(odds, key=odds.__getitem__), party
        return parties

    def _separate(
        self, type: str, chance: float, sentences: list[Sentence], reports: list[Report]
    ) -> list[tuple[list[Report], Parties]]:
        """A later sentence that gives a role to other companies reports another activity."""
        groups = [reports]
        if sum(sentence.number > 0 and bool(sentence.companies) for sentence, _ in reports) > 1:
            groups, held = [[]], Parties()
            for report in reports:
                own = self._parties(type, chance, [report[0]], [report])
                if report[0].number > 1 and _others_hold_a_role(own, held):
                    groups.append([])
                    held = {}
                groups[-1].append(report)
                held |= own
        if len(groups) == 1:
            found = [(reports, self._parties(type, chance, sentences, reports))]
        else:
            found = [(own, self._parties(type, chance, [s for s, _ in own], own)) for own in groups]
        return [(own, parties) for own, parties in found if parties]

    def _activity(
        self, type: str, reports: list[Report], parties: Parties, sentences: list[Sentence], reading: Reading
    ) -> ActivityTag:
        roles = {
            role: ids
            for role in ACTIVITY_TYPES[type]
            if (ids := tuple(id for id, (own, _) in parties.items() if own == role))
        }
        statuses = _odds(self.statuses, status_cues(reports), type, OTHER_STATUSES)
        statuses["announced"] = 1.0
        reporting = [sentence for sentence, _ in reports]
        return ActivityTag(
            type=type,
            score=round(min(max(chance for _, chance in parties.values()), _SUREST), 3),
            companies=tuple(id for ids in roles.values() for id in ids),
            status=max(statuses, key=statuses.__getitem__),
            roles=roles,
            amount=amount_of(type, reporting, sentences, reading),
            jobs=jobs_of(reporting, sentences, reading) if type == "layoff" else None,
            evidence=sentence_text(reading, reporting[0]),
        )


def _outside_business(words: Words) -> float:
    """Sport, politics and the arts borrow the verbs of business, but not its nouns."""
    expected = min((len(words.folded) - words.body) // _TOKENS_A_WORD, _BUSINESS_WORDS)
    found = len(BUSINESS.intersection(words.folded[: _TOKENS_A_WORD * (_BUSINESS_WORDS + 1)]))
    return max(expected - found, 0) * _MISSING_WORD


def _others_hold_a_role(parties: Parties, earlier: Parties) -> bool:
    taken = {role for role, _ in earlier.values()}
    kept = {role for id, (role, _) in parties.items() if id in earlier}
    return any(role in taken - kept for role, _ in parties.values())


def _odds(weights: Weights, cues: set[str], type: str, choices: Sequence[Choice]) -> dict[Choice, float]:
    totals, columns = weights.log_odds(cues), weights.columns
    return {choice: math.exp(min(totals[columns[f"{type} {choice}"]], 30)) for choice in choices}


@cache
def bundled_activities() -> ActivityModel:
    """As `python -m classifier.training.activities` fitted it."""
    with np.load(WEIGHTS_FILE) as arrays:
        types, roles, statuses = (
            Weights.from_arrays(arrays, name) for name in ("types", "roles", "statuses")
        )
    return ActivityModel(meanings(), types, roles, statuses)
