"""Learning from labels what the model so far gets wrong.

Each sector has a logistic model over the terms, with the model's own log-odds as a fixed offset. So one label
moves only the articles that are like it, and many labels outweigh the base.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from classifier.features.terms import TermCounts, TermSpec, Vocabulary
from classifier.stages.batch import Scores
from classifier.stages.odds import logit, sigmoid
from classifier.stages.shift import ShiftStage
from classifier.svm import Hyperplane, weight_matrix

SPEC = TermSpec()
COST = 25.0
_SMALLEST_WEIGHT = 0.01
#: A row whose probability is this close to its target does not shape the fit.
_IDLE_ERROR = 0.01
_MOST_ROWS = 6_000
_PASSES = 5
_INSISTENCE = 4.0
_SURE = 0.8
_BACKING_SHIFT = 0.75

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Targets:
    """The matrices are articles by sectors. A level-II cell is conditional on its parent."""

    terms: list[TermCounts]
    offsets: Scores
    #: 1 or 0 from a label; for an unlabelled article the model's own probability, which holds it steady.
    wanted: Scores
    #: 0 where nothing is known.
    weights: Scores
    #: The articles that must come out as labelled.
    insisted: NDArray[np.bool_]


def supervise(targets: Targets, thresholds: Vector) -> ShiftStage | None:
    # Rare words are what tells a corrected article from its neighbours.
    rare = [targets.terms[row].keys for row in np.flatnonzero(targets.insisted)[:500]]
    fewest = 2 if len(targets.terms) < 6_000 else 3
    vocabulary = Vocabulary.fit(targets.terms, SPEC, fewest, np.concatenate([np.empty(0, np.uint64), *rare]))
    if not len(vocabulary.keys):
        return None
    x = vocabulary.vectors(vocabulary.counts(targets.terms)).astype(np.float64)
    planes = [_fit_sector(x, targets, column, threshold) for column, threshold in enumerate(thresholds)]
    if not any(len(plane.terms) for plane in planes):
        return None
    return ShiftStage(
        np.full(len(planes), _BACKING_SHIFT),
        vocabulary,
        csr_array(weight_matrix(planes, len(vocabulary.keys))),
        np.zeros(len(planes), np.float32),
    )


def _fit_sector(x: csr_array, targets: Targets, column: int, threshold: float) -> Hyperplane:
    """Fit on the rows that are in error, then take in those that the fit has disturbed."""
    rows = np.flatnonzero(targets.weights[:, column])
    offsets, wanted = targets.offsets[rows, column], targets.wanted[rows, column]
    weights = COST * targets.weights[rows, column]
    floor, ceiling = logit(np.array([max(_SURE, (1 + threshold) / 2), threshold / 2]))
    solution, shifts, active = np.zeros(x.shape[1]), np.zeros(len(rows)), np.zeros(len(rows), bool)
    for number in range(_PASSES):
        logits = offsets + shifts
        errors = np.abs(sigmoid(logits) - wanted)
        errors[active] = 0
        joining = np.argsort(-errors)[:_MOST_ROWS]
        joining = joining[errors[joining] > _IDLE_ERROR * (1 + 2 * number)]
        unheard = active & targets.insisted[rows] & np.where(wanted == 1, logits < floor, logits > ceiling)
        if not (len(joining) or unheard.any()):
            break
        active[joining] = True
        weights[unheard] *= _INSISTENCE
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
        return w @ w / 2 + weights @ (np.logaddexp(0, z) - wanted * z), w + (
            weights * (sigmoid(z) - wanted)
        ) @ x

    def hessian_times(w: Vector, direction: Vector) -> Vector:
        nonlocal at, curvature
        if w is not at or not len(curvature):
            p = sigmoid(offsets + x @ w)
            at, curvature = w, weights * p * (1 - p)
        return np.asarray(direction + (curvature * (x @ direction)) @ x)

    options: Any = {"gtol": 0.05 * len(wanted) ** 0.25, "maxiter": 25, "initial_trust_radius": 20.0}
    return minimize(loss, start, jac=True, hessp=hessian_times, method="trust-ncg", options=options).x
