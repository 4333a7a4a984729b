"""Everything that is reported about one system on one test set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from classifier.corpus.document import Document
from classifier.corpus.labelling import known_cells
from classifier.stages.calibration import Floats
from classifier.taxonomy import Taxonomy
from classifier.training import measures
from classifier.training.measures import Flags

_WORST_ERRORS = 15
_EXCERPT_CHARACTERS = 700
_CALIBRATION_BINS = 10
_LOWEST_CALIBRATED = 0.01


@dataclass(frozen=True)
class Outcome:
    """Articles by the taxonomy's sectors. `scores` are probabilities, for a system that has them."""

    taxonomy: Taxonomy
    truth: Flags
    predicted: Flags
    scores: Floats | None = None
    documents: Sequence[Document] | None = None


class SectorScore(Struct, frozen=True):
    id: str
    level: int
    articles: int
    predicted: int
    precision: float
    recall: float
    f1: float


class Mistake(Struct, frozen=True):
    id: str
    title: str
    text: str
    right: list[str]
    missed: list[str]
    wrong: list[str]


class CalibrationBin(Struct, frozen=True):
    """Of `cases` scores that average `score`, this `share` were right."""

    score: float
    share: float
    cases: int


class Scorecard(Struct):
    name: str
    articles: int
    measures: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    #: The measures at level I and at level II, for a taxonomy that has both.
    levels: dict[str, dict[str, float]]
    partial_credit: dict[str, float] | None
    sectors: list[SectorScore]
    worst_errors: list[Mistake]
    calibration: list[CalibrationBin]
    calibration_error: float | None
    training_seconds: float | None = None
    #: By kind of resampled test set, each measure's mean and standard deviation.
    test_sets: dict[str, dict[str, tuple[float, float]]] = {}


def _counted_cells(outcome: Outcome) -> tuple[Flags, Flags]:
    """The cells and the columns that count: level II only where an article is labelled to that depth."""
    first = outcome.taxonomy.is_level_one
    counted = first | outcome.truth[:, ~first].any()
    return known_cells(outcome.truth, outcome.taxonomy) & counted, counted


def counted_labels(outcome: Outcome) -> tuple[Flags, Flags]:
    """The true and the predicted labels, as every measure should see them."""
    known, counted = _counted_cells(outcome)
    return outcome.truth[:, counted], (outcome.predicted & known)[:, counted]


def score(name: str, outcome: Outcome) -> Scorecard:
    taxonomy, truth = outcome.taxonomy, outcome.truth
    known, counted = _counted_cells(outcome)
    first = taxonomy.is_level_one
    two_levels = bool(counted[~first].any())
    predicted = outcome.predicted & known
    levels, credit = {}, None
    if two_levels:
        levels = {
            n: measures.measure(truth[:, c], predicted[:, c]) for n, c in (("I", first), ("II", ~first))
        }
        families = [taxonomy.ids[root] for root in taxonomy.roots[~first]]
        credit = measures.partial_credit(truth[:, ~first], predicted[:, ~first], families)
    bins = [] if outcome.scores is None else calibration_bins(outcome.scores[known], truth[known])
    gaps, cases = [abs(b.score - b.share) for b in bins], [b.cases for b in bins]
    return Scorecard(
        name=name,
        articles=len(truth),
        measures=measures.measure(truth[:, counted], predicted[:, counted]),
        intervals=measures.bootstrap(truth[:, counted], predicted[:, counted]),
        levels=levels,
        partial_credit=credit,
        sectors=_sector_scores(taxonomy, truth, predicted),
        worst_errors=_worst_errors(outcome, predicted),
        calibration=bins,
        calibration_error=float(np.average(gaps, weights=cases)) if bins else None,
    )


def calibration_bins(scores: Floats, truth: Flags) -> list[CalibrationBin]:
    """Scores under 0.01 are left out: they are nearly all the cases, and would hide any fault."""
    kept = scores >= _LOWEST_CALIBRATED
    scores, truth = scores[kept], truth[kept]
    bin_of = np.minimum((scores * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    members = (bin_of == number for number in np.unique(bin_of))
    return [CalibrationBin(float(scores[m].mean()), float(truth[m].mean()), int(m.sum())) for m in members]


def _sector_scores(taxonomy: Taxonomy, truth: Flags, predicted: Flags) -> list[SectorScore]:
    counts = measures.label_counts(truth, predicted).T.tolist()
    return [
        SectorScore(
            sector.id,
            sector.level,
            hits + misses,
            hits + false_alarms,
            float(measures.ratio(hits, hits + false_alarms)),
            float(measures.ratio(hits, hits + misses)),
            float(measures.f1(hits, false_alarms, misses)),
        )
        for sector, (hits, false_alarms, misses) in zip(taxonomy.sectors, counts, strict=True)
        if hits + false_alarms + misses
    ]


def _worst_errors(outcome: Outcome, predicted: Flags) -> list[Mistake]:
    """The articles on which the system was most wrong, and most sure. Many turn out to be mislabelled."""
    if outcome.documents is None:
        return []
    truth, ids = outcome.truth, np.array(outcome.taxonomy.ids)
    distance = 1.0 if outcome.scores is None else np.abs(outcome.scores - truth)
    badness = ((truth != predicted) * distance).sum(axis=1) / (1 + (truth & predicted).sum(axis=1))
    mistakes = []
    for row in np.argsort(-badness, kind="stable")[:_WORST_ERRORS]:
        if badness[row] > 0:
            document, true, given = outcome.documents[row], truth[row], predicted[row]
            excerpt = document.text[:_EXCERPT_CHARACTERS] + "…" * (len(document.text) > _EXCERPT_CHARACTERS)
            kinds = (ids[kind].tolist() for kind in (true & given, true & ~given, ~true & given))
            mistakes.append(Mistake(document.id, document.title, excerpt, *kinds))
    return mistakes
