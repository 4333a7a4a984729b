"""Measures of multi-label predictions (thesis 8.1), on Boolean matrices of articles by labels."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]
#: Three rows: each label's true positives, false positives and false negatives.
Counts = NDArray[np.integer[Any]]

SIBLING_CREDIT = 0.5


def indicator(label_sets: Sequence[Iterable[str]], labels: Sequence[str]) -> Flags:
    """A row for each set and a column for each of `labels`. Other labels are left out."""
    column_of = {label: column for column, label in enumerate(labels)}
    matrix = np.zeros((len(label_sets), len(labels)), dtype=bool)
    for row, given in enumerate(label_sets):
        matrix[row, [column_of[label] for label in given if label in column_of]] = True
    return matrix


def label_counts(truth: Flags, predicted: Flags) -> Counts:
    hits = (truth & predicted).sum(axis=0)
    return np.array([hits, predicted.sum(axis=0) - hits, truth.sum(axis=0) - hits])


def ratio(part: ArrayLike, whole: ArrayLike) -> Numbers:
    """Zero where the whole is zero."""
    return np.asarray(np.divide(part, np.where(np.equal(whole, 0), 1, whole)), dtype=np.float64)


def f1(hits: ArrayLike, false_alarms: ArrayLike, misses: ArrayLike) -> Numbers:
    """Eq. 23."""
    doubled = np.multiply(2, hits)
    return ratio(doubled, doubled + np.add(false_alarms, misses))


def micro_f1(counts: Counts) -> float:
    """Eq. 24."""
    return float(f1(*counts.sum(axis=1)))


def jaccard(truth: Flags, predicted: Flags) -> float:
    """The mean overlap of an article's two label sets, Read's "accuracy". Two empty sets agree."""
    return float(_overlaps(truth, predicted).mean())


def measure(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Micro (eq. 24) and macro (eq. 25) averages, Jaccard, and the Hamming and zero-one losses.

    Macro averages are over the labels that occur in `truth` or in `predicted`.
    """
    tally = _Tally(np.asarray(truth, dtype=bool), np.asarray(predicted, dtype=bool))
    return tally.measures(np.ones(len(tally.overlaps)))


def bootstrap(
    truth: Flags, predicted: Flags, rounds: int = 500, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """A 95% interval for each of `measure`'s values.

    Articles are reweighted at random (Rubin's Bayesian bootstrap). Drawing them with replacement would lose
    rare labels from most rounds, and so move the macro averages.
    """
    tally = _Tally(truth, predicted)
    random = np.random.default_rng(seed)
    draws = [tally.measures(random.exponential(size=len(truth))) for _ in range(rounds)]
    bounds = {name: np.quantile([draw[name] for draw in draws], [0.025, 0.975]) for name in draws[0]}
    return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}


def partial_credit(truth: Flags, predicted: Flags, families: Sequence[str]) -> dict[str, float]:
    """Micro averages in which a wrong label that is relevant (thesis 8.4) earns half a hit.

    `families` names each label's level-I sector. A wrong label is relevant if a true one is in its family,
    and a missed label is half found if a predicted one is.
    """
    same_family = sparse.csr_matrix(np.equal.outer(np.array(families), np.array(families)), dtype=np.float32)

    def credit(given: Flags, other: Flags) -> float:
        related = (sparse.csr_matrix(other, dtype=np.float32) @ same_family).toarray() > 0
        earned = (given & other).sum() + SIBLING_CREDIT * (given & ~other & related).sum()
        return float(ratio(earned, given.sum()))

    precision, recall = credit(predicted, truth), credit(truth, predicted)
    return {
        "precision": precision,
        "recall": recall,
        "f1": float(ratio(2 * precision * recall, precision + recall)),
    }


def _overlaps(truth: Flags, predicted: Flags) -> Numbers:
    union = (truth | predicted).sum(axis=1)
    return np.where(union > 0, ratio((truth & predicted).sum(axis=1), union), 1.0)


class _Tally:
    """Each article's share of every measure, so that a round of the bootstrap is three sparse products."""

    def __init__(self, truth: Flags, predicted: Flags) -> None:
        occurring = (truth | predicted).any(axis=0)
        kinds = (truth & predicted, ~truth & predicted, truth & ~predicted)
        self.outcomes = [sparse.csr_matrix(kind[:, occurring].T).astype(np.float64) for kind in kinds]
        self.overlaps = _overlaps(truth, predicted)
        self.wrong_share = (truth != predicted).sum(axis=1) / max(truth.shape[1], 1)

    def measures(self, weights: Numbers) -> dict[str, float]:
        hits, false_alarms, misses = (np.asarray(outcome @ weights) for outcome in self.outcomes)
        labels = max(len(hits), 1)
        values = {
            "micro_precision": ratio(hits.sum(), (hits + false_alarms).sum()),
            "micro_recall": ratio(hits.sum(), (hits + misses).sum()),
            "micro_f1": f1(hits.sum(), false_alarms.sum(), misses.sum()),
            "macro_precision": ratio(hits, hits + false_alarms).sum() / labels,
            "macro_recall": ratio(hits, hits + misses).sum() / labels,
            "macro_f1": f1(hits, false_alarms, misses).sum() / labels,
            "jaccard": np.average(self.overlaps, weights=weights),
            "hamming_loss": np.average(self.wrong_share, weights=weights),
            "zero_one_loss": np.average(self.wrong_share > 0, weights=weights),
        }
        return {name: float(value) for name, value in values.items()}
