"""Choosing, on development data, the score from which a label is given."""

from typing import Literal

import numpy as np

from classifier.stages.calibration import Floats
from classifier.training.measures import Flags, f1, jaccard, label_counts, micro_f1

Objective = Literal["micro-f1", "macro-f1", "jaccard"]

_CANDIDATES = 100
_PRIOR_DECISIONS = 20
_LOWEST = 0.2


def objective_value(truth: Flags, predicted: Flags, objective: Objective) -> float:
    if objective == "jaccard":
        return jaccard(truth, predicted)
    counts = label_counts(truth, predicted)
    return micro_f1(counts) if objective == "micro-f1" else float(f1(*counts).mean())


def global_threshold(scores: Floats, truth: Flags, objective: Objective) -> float:
    """The one threshold that does best; of equals, the middle one."""
    candidates = _candidates(scores, truth)
    return _best(candidates, [objective_value(truth, scores >= t, objective) for t in candidates])


def label_thresholds(scores: Floats, truth: Flags, objective: Objective, min_positives: int = 3) -> Floats:
    """A threshold a label, each in turn with the others held. Rarer labels keep the global one."""
    thresholds = np.full(truth.shape[1], global_threshold(scores, truth, objective))
    predicted = scores >= thresholds
    hits, given = (truth & predicted).sum(axis=1), predicted.sum(axis=1)
    wanted = truth.sum(axis=1)
    for label in np.flatnonzero(truth.sum(axis=0) >= min_positives):
        own = truth[:, label]
        hits -= own & predicted[:, label]
        given -= predicted[:, label]
        candidates = np.append(_candidates(scores[:, label], own), thresholds[label])
        trials = scores[:, label] >= np.sort(candidates)[:, None]
        trial_hits, trial_given = hits + (trials & own), given + trials
        if objective == "jaccard":
            union = wanted + trial_given - trial_hits
            values = np.where(union > 0, trial_hits / np.maximum(union, 1), 1).mean(axis=1)
        elif objective == "micro-f1":
            found = trial_hits.sum(axis=1)
            values = f1(found, trial_given.sum(axis=1) - found, wanted.sum() - found)
        else:
            values = f1(*label_counts(own[:, None], trials.T))
        thresholds[label] = _best(np.sort(candidates), values.tolist())
        chosen = scores[:, label] >= thresholds[label]
        hits += own & chosen
        given += chosen
    return thresholds


def smooth_thresholds(probabilities: Floats, truth: Flags) -> Floats:
    """The thresholds that maximise micro-F1 plus macro-F1, if the probabilities are calibrated.

    Giving a label with probability p changes an F1 of F by (2p - F) / (true + predicted labels), so the best
    threshold is a weighted mean of half the micro-F1 and half the label's own. Nothing is searched for,
    which is why it holds up for a label with three examples.
    """
    counts = label_counts(truth, probabilities >= 0.4)
    decisions = 2 * counts[0] + counts[1] + counts[2]
    own = (2 * counts[0] + _PRIOR_DECISIONS * f1(*counts).mean()) / (decisions + _PRIOR_DECISIONS)
    micro_share, macro_share = 1 / max(decisions.sum(), 1), 1 / (len(decisions) * np.maximum(decisions, 1))
    blend = (micro_f1(counts) * micro_share + own * macro_share) / (micro_share + macro_share)
    return np.asarray(np.maximum(blend / 2, _LOWEST), dtype=np.float32)


def _candidates(scores: Floats, truth: Flags) -> Floats:
    """Midpoints below the true labels' scores, since only there can a lower threshold gain anything."""
    distinct = np.unique(scores).astype(np.float64)
    if not truth.any():
        return np.array([max(0.5, distinct.max(initial=0) + 1e-6)])
    steps = np.unique(np.quantile(scores[truth], np.linspace(0, 1, _CANDIDATES), method="nearest"))
    below = distinct[np.maximum(np.searchsorted(distinct, steps) - 1, 0)]
    middles = (steps + below) / 2
    # A score of zero means "no evidence", as from a rote stage that knows none of the companies.
    return np.asarray(np.where(steps == 0, 1e-9, middles))


def _best(candidates: Floats, values: list[float]) -> float:
    best = np.flatnonzero(np.isclose(values, max(values), rtol=0, atol=1e-12))
    return float(candidates[best[len(best) // 2]])
