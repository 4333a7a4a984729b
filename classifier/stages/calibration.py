"""Margins to probabilities: Platt's sigmoid, extended by the margin of the best rival label.

Labels compete for an article. A margin of -0.3 means much when every other label is at -1, and little when
another is at +1. The logit is piecewise linear in the label's own margin, and in its rival's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.stages.odds import sigmoid

Floats = NDArray[np.floating[Any]]

KNEE = -0.5
_RIVAL_LIMIT = 1.5
_FLOORS = np.array([1, -np.inf, KNEE, 0, -np.inf, 0])[:, None]
_CEILINGS = np.array([1, 0, 0, np.inf, 0, np.inf])[:, None]


@dataclass(frozen=True)
class Calibration:
    """`coefficients` is labels by `inputs`. Rivals share a value in `levels`."""

    coefficients: Floats
    levels: NDArray[np.integer[Any]]

    def probabilities(self, margins: Floats) -> Floats:
        rivals = rival_margins(margins, self.levels) if self._heeds_rivals else margins
        return sigmoid(np.vecdot(inputs(margins, rivals), self.coefficients))

    @cached_property
    def _heeds_rivals(self) -> bool:
        return bool(self.coefficients[:, -2:].any())


def inputs(margins: Floats, rivals: Floats) -> Floats:
    """Along a new last axis: one, the margin's three segments, and the rival's two."""
    terms = np.empty((6, margins.size))
    terms[:4], terms[4:] = margins.ravel(), rivals.ravel()
    terms[1] -= KNEE
    np.minimum(np.maximum(terms, _FLOORS), _CEILINGS, out=terms)
    return terms.T.reshape(*margins.shape, 6)


def rival_margins(margins: Floats, levels: NDArray[np.integer[Any]]) -> Floats:
    """For each article and label, the best margin among the other labels of the same level."""
    if not (levels != levels[0]).any():
        return best_rivals(margins)
    rivals = np.zeros_like(margins)
    for level in set(levels.tolist()):
        rivals[:, levels == level] = best_rivals(margins[:, levels == level])
    return rivals


def best_rivals(values: Floats) -> Floats:
    """For each cell, the highest of the others along the last axis."""
    if values.shape[-1] < 2:
        return np.zeros_like(values)
    top = values.copy()
    top.partition(-2)
    rivals = np.where(values >= top[..., -1:], top[..., -2:-1], top[..., -1:])
    return np.asarray(np.minimum(np.maximum(rivals, -_RIVAL_LIMIT), _RIVAL_LIMIT))
