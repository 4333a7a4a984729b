"""Fitting the calibration to held-out margins. A rare label borrows its curve from the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from classifier.stages.calibration import Calibration, Floats, inputs, rival_margins
from classifier.stages.odds import sigmoid
from classifier.training.measures import Flags

# What a linear SVM's margins usually mean; it decides the curve only when there is next to no data.
_USUAL = np.array([0.5, 5.0, 4.0, 3.0, 0.0, 0.0])
_POOLED_PRECISION = 0.2
_TREND_PRECISION = 2.0
_LABEL_PRECISION = 6.0
_MIN_SLOPE = 1.0


def fit_calibration(
    margins: Floats,
    truth: Flags,
    weights: Floats,
    positives: NDArray[np.integer[Any]],
    levels: NDArray[np.integer[Any]],
    high_negatives: int = 1500,
) -> Calibration:
    """One curve for all labels, bent by each label's number of `positives`, then one a label near to it.

    `weights` has a value for each article and label; zero leaves the pair out. Beyond a label's
    `high_negatives`, or as many as it has positives, its negatives are sampled.
    """
    rivals = rival_margins(margins, levels)
    sizes = np.log(np.maximum(positives, 1))
    sizes -= sizes.mean()
    samples = []
    for label in range(truth.shape[1]):
        rows, row_weights = _informative_rows(
            margins[:, label], truth[:, label], weights[:, label], high_negatives
        )
        samples.append((inputs(margins[rows, label], rivals[rows, label]), truth[rows, label], row_weights))

    width = len(_USUAL)
    pooled = _logistic(
        np.vstack([np.hstack([x, x * size]) for (x, _, _), size in zip(samples, sizes, strict=True)]),
        np.concatenate([y for _, y, _ in samples]),
        np.concatenate([w for _, _, w in samples]),
        np.concatenate([_USUAL, np.zeros(width)]),
        np.repeat([_POOLED_PRECISION, _TREND_PRECISION], width),
    )
    precision = np.full(width, _LABEL_PRECISION)
    coefficients = [
        _logistic(*sample, pooled[:width] + size * pooled[width:], precision)
        for sample, size in zip(samples, sizes, strict=True)
    ]
    return Calibration(np.array(coefficients, dtype=np.float32), levels)


def fit_shared_curve(margins: Floats, truth: Flags) -> Floats:
    """One row of coefficients for all these labels, for a stage that has no held-out margins of its own.

    It heeds no rival, which makes it quicker to serve.
    """
    x = inputs(margins.ravel(), np.zeros(margins.size))
    return _logistic(x, truth.ravel(), np.ones(len(x)), _USUAL, np.full(len(_USUAL), _POOLED_PRECISION))


def _informative_rows(
    margins: Floats, truth: Flags, weights: Floats, highest: int
) -> tuple[NDArray[np.intp], Floats]:
    """The positives, the highest negatives, and evenly spaced others that stand for the rest."""
    negatives = np.flatnonzero(~truth & (weights > 0))
    negatives = negatives[np.argsort(-margins[negatives], kind="stable")]
    positives = np.flatnonzero(truth & (weights > 0))
    highest = max(highest, len(positives))
    rest = negatives[highest:]
    step = 1 + 3 * len(rest) // highest
    whole = np.concatenate([positives, negatives[:highest]])
    spaced = rest[step // 2 :: step]
    return np.concatenate([whole, spaced]), np.concatenate([weights[whole], weights[spaced] * step])


def _logistic(x: Floats, y: Flags, weights: Floats, centre: Floats, precision: Floats) -> Floats:
    """Logistic regression with a Gaussian prior about `centre`. A higher margin never lowers the result."""
    x = x.astype(np.float64)

    def loss(coefficients: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = x @ coefficients
        shift = coefficients - centre
        value = weights @ (np.logaddexp(0, logits) - y * logits) + precision @ shift**2 / 2
        return float(value), (weights * (sigmoid(logits) - y)) @ x + precision * shift

    bounds = [(_MIN_SLOPE if 1 <= i <= 3 else -np.inf, np.inf) for i in range(len(centre))]
    start = np.asarray(centre, dtype=np.float64)
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
