"""Training pools and test sets (thesis 7.2.1 and 8.2.2). Each function returns row numbers, in order."""

import numpy as np
from numpy.typing import NDArray

from classifier.training.measures import Flags

Rows = NDArray[np.intp]


def balanced_pools(y: Flags, k: int = 600, test_share: float = 0.25, seed: int = 0) -> tuple[Rows, Rows]:
    """A training and a test pool with up to `k` articles a label, collected from the rarest label up.

    Articles already collected for a rarer label count towards `k`. Having no label counts as one more label.
    """
    random = np.random.default_rng(seed)
    y = _with_no_label(y)
    train, test = np.zeros(len(y), dtype=bool), np.zeros(len(y), dtype=bool)
    for label in np.argsort(y.sum(axis=0), kind="stable"):
        own = y[:, label]
        quota = min(k, int(own.sum()))
        for_test = int(quota * test_share)
        free = random.permutation(np.flatnonzero(own & ~train & ~test))
        to_train = max(0, quota - for_test - int((own & train).sum()))
        to_test = max(0, for_test - int((own & test).sum()))
        train[free[:to_train]] = True
        test[free[to_train : to_train + to_test]] = True
    return np.flatnonzero(train), np.flatnonzero(test)


def random_pool(articles: int, size: int, seed: int = 0) -> Rows:
    """A sample that keeps the corpus's own distribution of labels."""
    return np.sort(np.random.default_rng(seed).permutation(articles)[:size])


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
