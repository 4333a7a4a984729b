"""Sets of labels, and the rules that choose one from calibrated probabilities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from classifier.multilabel.base import with_best
from classifier.stages.calibration import Floats
from classifier.stages.odds import logit
from classifier.training.measures import Flags
from classifier.training.thresholds import global_threshold, smooth_thresholds

MAX_SETS = 2_000
_SUREST = 1e-3
_EVIDENCE_WEIGHT = 0.9
_FREQUENCY_WEIGHT = 0.15


def distinct_sets(y: Flags) -> tuple[Flags, NDArray[np.intp], NDArray[np.intp]]:
    """The sets, each row's set, and each set's number of rows."""
    packed = np.ascontiguousarray(np.packbits(y, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, set_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return y[firsts], set_of, counts


def overlaps(these: Flags, those: Flags) -> Floats:
    """The Jaccard index of each of `these` with each of `those`. Two empty sets agree."""
    shared = these.astype(np.float32) @ those.T.astype(np.float32)
    either = these.sum(axis=1, dtype=np.float32)[:, None] + those.sum(axis=1, dtype=np.float32) - shared
    return np.where(either > 0, shared / np.maximum(either, 1), np.float32(1))


@dataclass
class Thresholds:
    thresholds: Floats
    at_least_one: bool

    def __call__(self, probabilities: Floats) -> Flags:
        given = probabilities >= self.thresholds
        return with_best(probabilities, given) if self.at_least_one else given


@dataclass
class ExpectedJaccard:
    """Of the sets met in training, the one with the best expected overlap with the true one."""

    sets: Flags
    log_counts: Floats

    def __call__(self, probabilities: Floats) -> Flags:
        evidence = logits(probabilities) @ self.sets.T
        beliefs = softmax(_EVIDENCE_WEIGHT * evidence + _FREQUENCY_WEIGHT * self.log_counts, axis=1)
        return np.asarray(self.sets[(beliefs @ overlaps(self.sets, self.sets)).argmax(axis=1)])


def logits(probabilities: Floats) -> Floats:
    return logit(probabilities, _SUREST)


def commonest_sets(y: Flags) -> tuple[Flags, Floats]:
    sets, _, counts = distinct_sets(y)
    kept = np.argsort(-counts, kind="stable")[:MAX_SETS]
    return sets[kept], np.log(counts[kept])


def fit_rule(decision: str, held_out: Floats, y: Flags) -> Thresholds | ExpectedJaccard:
    """Where every training row has a label, so will every other row."""
    at_least_one = bool(y.any(axis=1).all())
    if decision == "sets":
        return ExpectedJaccard(*commonest_sets(y))
    if decision == "f1":
        return Thresholds(smooth_thresholds(held_out, y), at_least_one)
    if decision == "jaccard":
        scores = np.maximum(held_out, at_least_one & with_best(held_out, np.zeros_like(y)))
        return Thresholds(np.full(y.shape[1], global_threshold(scores, y, "jaccard")), at_least_one)
    raise ValueError(f"`decision` must be 'f1', 'jaccard' or 'sets', and is {decision!r}")
