"""Training pools, folds and test sets (thesis 7.2.1 and 8.2.2). A pool or set is row numbers, in order."""

import numpy as np
from numpy.typing import NDArray

from classifier.training.measures import Flags

Rows = NDArray[np.intp]


def balanced_pool(y: Flags, each: int, seed: int = 0) -> Rows:
    """Up to so many articles of `each` label, collected from the rarest label up.

    Articles already collected for a rarer label count too. Having no label counts as one more label.
    """
    random, y = np.random.default_rng(seed), _with_no_label(y)
    chosen = np.zeros(len(y), dtype=bool)
    for label in np.argsort(y.sum(axis=0), kind="stable"):
        free = random.permutation(np.flatnonzero(y[:, label] & ~chosen))
        chosen[free[: max(0, each - int((y[:, label] & chosen).sum()))]] = True
    return np.flatnonzero(chosen)


def random_pool(articles: int, size: int, seed: int = 0) -> Rows:
    """A sample that keeps the corpus's own distribution of labels."""
    return np.sort(np.random.default_rng(seed).permutation(articles)[:size])


def mixed_pool(y: Flags, size: int, each: int) -> Rows:
    """A random pool, and enough more for `each` of the rare labels."""
    return np.union1d(random_pool(len(y), size), balanced_pool(y, each))


def stratified_folds(y: Flags, folds: int) -> Rows:
    """Each row's fold. The rows that share a rarest label are cut into consecutive runs.

    That spreads every label over the folds, and keeps one day's reports of a story in the same fold.
    """
    by_rarity = np.argsort(y.sum(axis=0), kind="stable")
    strata = np.where(y.any(axis=1), y[:, by_rarity].argmax(axis=1), y.shape[1])
    fold_of = np.zeros(len(y), dtype=np.intp)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        fold_of[rows] = (np.arange(len(rows)) * folds // len(rows) + stratum) % folds
    return fold_of


def permuted_set(y: Flags, size: int, seed: int = 0) -> Rows:
    """About `size` articles in which each label has another label's share, as far as its articles allow.

    Articles with no label keep their share.
    """
    random = np.random.default_rng(seed)
    y = _with_no_label(y)
    shares = y.sum(axis=0) / y.sum()
    shares[:-1] = random.permutation(shares[:-1])
    chosen = np.zeros(len(y), dtype=bool)
    for label in np.argsort(shares, kind="stable"):
        free = random.permutation(np.flatnonzero(y[:, label] & ~chosen))
        chosen[free[: round(shares[label] * size)]] = True
    return np.flatnonzero(chosen)


def _with_no_label(y: Flags) -> Flags:
    return np.column_stack([y, ~y.any(axis=1)])
