"""Everything that is reported about one system on one test set."""

import numpy as np
from msgspec import Struct

from classifier.stages.calibration import Floats
from classifier.taxonomy import Taxonomy
from classifier.training import measures
from classifier.training.measures import Flags
from classifier.training.predictions import Predictions

_WORST_ERRORS = 15
_EXCERPT_CHARACTERS = 700
_CALIBRATION_BINS = 10
_LOWEST_CALIBRATED = 0.01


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


def score(name: str, predictions: Predictions) -> Scorecard:
    taxonomy, truth = predictions.taxonomy, predictions.truth
    known, counted = predictions.counted_cells()
    first = taxonomy.is_level_one
    two_levels = bool(counted[~first].any())
    predicted = predictions.predicted & known
    levels, credit = {}, None
    if two_levels:
        levels = {
            n: measures.measure(truth[:, c], predicted[:, c]) for n, c in (("I", first), ("II", ~first))
        }
        families = [taxonomy.ids[root] for root in taxonomy.roots[~first]]
        credit = measures.partial_credit(truth[:, ~first], predicted[:, ~first], families)
    bins = [] if predictions.scores is None else calibration_bins(predictions.scores[known], truth[known])
    gaps, cases = [abs(b.score - b.share) for b in bins], [b.cases for b in bins]
    return Scorecard(
        name=name,
        articles=len(truth),
        measures=measures.measure(truth[:, counted], predicted[:, counted]),
        intervals=measures.bootstrap(truth[:, counted], predicted[:, counted]),
        levels=levels,
        partial_credit=credit,
        sectors=_sector_scores(taxonomy, truth, predicted),
        worst_errors=_worst_errors(predictions, predicted),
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


def _worst_errors(predictions: Predictions, predicted: Flags) -> list[Mistake]:
    """The articles on which the system was most wrong, and most sure. Many turn out to be mislabelled."""
    if predictions.documents is None:
        return []
    truth, ids = predictions.truth, np.array(predictions.taxonomy.ids)
    distance = 1.0 if predictions.scores is None else np.abs(predictions.scores - truth)
    badness = ((truth != predicted) * distance).sum(axis=1) / (1 + (truth & predicted).sum(axis=1))
    mistakes = []
    for row in np.argsort(-badness, kind="stable")[:_WORST_ERRORS]:
        if badness[row] > 0:
            document, true, given = predictions.documents[row], truth[row], predicted[row]
            excerpt = document.text[:_EXCERPT_CHARACTERS] + "…" * (len(document.text) > _EXCERPT_CHARACTERS)
            kinds = (ids[kind].tolist() for kind in (true & given, true & ~given, ~true & given))
            mistakes.append(Mistake(document.id, document.title, excerpt, *kinds))
    return mistakes
