"""Learning from labels what the model so far gets wrong.

Each sector has a logistic model over the terms, with the model's own log-odds as a fixed offset. So one label
moves only the articles that are like it, and many labels outweigh the base.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from classifier.corpus.labelling import known_cells
from classifier.features.terms import TermCounts, TermSpec, Vocabulary, count_terms
from classifier.learning.bases import adjustable, decisions
from classifier.learning.knowledge.votes import fading
from classifier.learning.observation import ObservedArticle
from classifier.model.file import Model
from classifier.stages.batch import Item, Scores
from classifier.stages.odds import conditional_logits, logit, sigmoid
from classifier.stages.shift import ShiftStage
from classifier.svm import Hyperplane, weight_matrix

_SPEC = TermSpec()
_COST = 25.0
#: The weight of an article by the source of its sectors, and of one that only holds the model steady.
_WEIGHTS, _STEADYING_WEIGHT = {"correction": 2.0, "import": 1.0, "feed": 0.2}, 0.3
#: The least share of its weight that an old label keeps.
_OLDEST_WEIGHT = 0.25
_CORRECTIONS_WITH_RARE_TERMS = 500
_SMALLEST_WEIGHT = 0.01
#: A row whose probability is this close to its target does not shape the fit.
_IDLE_ERROR = 0.01
_MOST_ROWS = 6_000
_PASSES = 5
#: In each pass, a correction that is not yet given with this probability gains so many times its weight.
_SURE, _INSISTENCE = 0.8, 4.0
#: Events name the stage from this score.
_NAMED_FROM = 0.75

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class _Targets:
    """The matrices are articles by sectors. A level-II cell is conditional on its parent."""

    offsets: Scores
    #: 1 or 0 from a label; for an unlabelled article the model's own probability, which holds it steady.
    wanted: Scores
    #: 0 where nothing is known.
    weights: Scores
    #: The articles that must come out as labelled.
    insisted: NDArray[np.bool_]


def learn_labels(
    model: Model, examples: Sequence[ObservedArticle], steadying: Sequence[Item], half_life: float
) -> ShiftStage | None:
    """The stage that mends the model's answers to the `examples`, and keeps those to `steadying`."""
    taught = {(article.title, article.text) for article in examples}
    items = [article.item for article in examples] + [item for item in steadying if item[:2] not in taught]
    terms, scores = [], []
    for batch, decision in decisions(adjustable(model), items):
        terms += [count_terms(reading.words, _SPEC) for reading in batch.readings]
        scores.append(decision.scores)
    targets = _targets(model, examples, np.vstack(scores), half_life)
    vocabulary = _vocabulary(terms, targets)
    if not len(vocabulary.keys):
        return None
    x = vocabulary.matrix(terms).astype(np.float64)
    planes = [_fit_sector(x, targets, column, threshold) for column, threshold in enumerate(model.thresholds)]
    if not any(len(plane.terms) for plane in planes):
        return None
    weights = csr_array(weight_matrix(planes, len(vocabulary.keys)))
    return ShiftStage(
        np.full(len(planes), _NAMED_FROM), vocabulary, weights, np.zeros(len(planes), np.float32)
    )


def _targets(model: Model, examples: Sequence[ObservedArticle], scores: Scores, half_life: float) -> _Targets:
    """The first rows of `scores` are the examples'."""
    taxonomy, count = model.taxonomy, len(examples)
    offsets = conditional_logits(scores, taxonomy)
    likely = scores >= model.thresholds / 2
    wanted, weights = sigmoid(offsets), np.full(scores.shape, _STEADYING_WEIGHT)
    weights *= taxonomy.is_level_one | likely[:, taxonomy.roots]
    truth = taxonomy.indicators([article.seen.sectors for article in examples])
    known = known_cells(truth, taxonomy) & (taxonomy.is_level_one | truth[:, taxonomy.roots])
    # A feed's sector is one of an article's, and maybe not the only one.
    complete = np.array([[article.seen.is_labelled] for article in examples])
    known &= complete | truth
    kept = np.maximum(fading([article.seen.time for article in examples], half_life), _OLDEST_WEIGHT)
    trust = (kept * [_WEIGHTS[article.seen.source] for article in examples])[:, None]
    wanted[:count] = np.where(known, truth, wanted[:count])
    weights[:count] = np.where(known, trust, weights[:count] * ~complete)
    insisted = np.zeros(len(scores), bool)
    insisted[:count] = [article.seen.source == "correction" for article in examples]
    return _Targets(offsets, wanted, weights, insisted)


def _vocabulary(terms: list[TermCounts], targets: _Targets) -> Vocabulary:
    # Rare words are what tells a corrected article from its neighbours.
    rare = [terms[row].keys for row in np.flatnonzero(targets.insisted)[:_CORRECTIONS_WITH_RARE_TERMS]]
    fewest = 2 if len(terms) < 6_000 else 3
    return Vocabulary.fit(terms, _SPEC, fewest, np.concatenate([np.empty(0, np.uint64), *rare]))


def _fit_sector(x: csr_array, targets: _Targets, column: int, threshold: float) -> Hyperplane:
    """Fit on the rows that are in error, then take in those that the fit has disturbed."""
    rows = np.flatnonzero(targets.weights[:, column])
    offsets, wanted = targets.offsets[rows, column], targets.wanted[rows, column]
    weights = _COST * targets.weights[rows, column]
    floor, ceiling = logit(np.array([max(_SURE, (1 + threshold) / 2), threshold / 2]))
    solution, shifts, active = np.zeros(x.shape[1]), np.zeros(len(rows)), np.zeros(len(rows), bool)
    for number in range(_PASSES):
        logits = offsets + shifts
        errors = np.abs(sigmoid(logits) - wanted)
        errors[active] = 0
        joining = np.argsort(-errors)[:_MOST_ROWS]
        joining = joining[errors[joining] > _IDLE_ERROR * (1 + 2 * number)]
        unmet = active & targets.insisted[rows] & np.where(wanted == 1, logits < floor, logits > ceiling)
        if not (len(joining) or unmet.any()):
            break
        active[joining] = True
        weights[unmet] *= _INSISTENCE
        part = x[rows[active]]
        terms = np.flatnonzero(np.bincount(part.indices, minlength=x.shape[1]))
        if len(terms):
            solution[terms] = _solve(
                part[:, terms], offsets[active], wanted[active], weights[active], solution[terms]
            )
        shifts = (x @ solution)[rows]
    terms = np.flatnonzero(np.abs(solution) > _SMALLEST_WEIGHT)
    return Hyperplane(terms, solution[terms].astype(np.float32), 0.0)


def _solve(x: csr_array, offsets: Vector, wanted: Vector, weights: Vector, start: Vector) -> Vector:
    """Newton's method on the weighted log loss plus half the squared length."""
    at, curvature = start, np.empty(0)

    def loss(w: Vector) -> tuple[float, Vector]:
        z = offsets + x @ w
        value = w @ w / 2 + weights @ (np.logaddexp(0, z) - wanted * z)
        return value, w + (weights * (sigmoid(z) - wanted)) @ x

    def hessian_times(w: Vector, direction: Vector) -> Vector:
        nonlocal at, curvature
        if w is not at or not len(curvature):
            p = sigmoid(offsets + x @ w)
            at, curvature = w, weights * p * (1 - p)
        return np.asarray(direction + (curvature * (x @ direction)) @ x)

    options: Any = {"gtol": 0.05 * len(wanted) ** 0.25, "maxiter": 25, "initial_trust_radius": 20.0}
    return minimize(loss, start, jac=True, hessp=hessian_times, method="trust-ncg", options=options).x
