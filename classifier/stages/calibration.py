"""Margins to probabilities: Platt's sigmoid, extended by the margin of the best rival label.

Labels compete for an article. A margin of -0.3 means much when every other label is at -1, and little when
another is at +1. The logit is piecewise linear in the label's own margin, and in its rival's.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.stages.odds import sigmoid

Floats = NDArray[np.floating[Any]]

KNEE = -0.5
_RIVAL_LIMIT = 1.5


@dataclass(frozen=True)
class Calibration:
    """`coefficients` is labels by `inputs`. Rivals share a value in `levels`."""

    coefficients: Floats
    levels: NDArray[np.integer[Any]]

    def probabilities(self, margins: Floats) -> Floats:
        terms = inputs(margins, rival_margins(margins, self.levels))
        logits = np.einsum("dlk,lk->dl", terms, self.coefficients)
        return sigmoid(logits)


def inputs(margins: Floats, rivals: Floats) -> Floats:
    """Along a new last axis: one, the margin's three segments, and the rival's two."""
    segments = (np.minimum(margins - KNEE, 0), np.clip(margins, KNEE, 0), np.maximum(margins, 0))
    return np.stack([np.ones_like(margins), *segments, np.minimum(rivals, 0), np.maximum(rivals, 0)], axis=-1)


def rival_margins(margins: Floats, levels: NDArray[np.integer[Any]]) -> Floats:
    """For each article and label, the best margin among the other labels of the same level."""
    if not (levels != levels[0]).any():
        return best_rivals(margins)
    rivals = np.zeros_like(margins)
    for level in set(levels.tolist()):
        rivals[:, levels == level] = best_rivals(margins[:, levels == level])
    return rivals


def best_rivals(values: Floats) -> Floats:
    """For each cell, the highest of the others in its row."""
    if values.shape[1] < 2:
        return np.zeros_like(values)
    top = np.partition(values, -2, axis=1)
    rivals = np.where(values >= top[:, -1:], top[:, -2:-1], top[:, -1:])
    return np.asarray(np.minimum(np.maximum(rivals, -_RIVAL_LIMIT), _RIVAL_LIMIT))
