"""The pairs of labels that classifiers mistake for each other (thesis 5.1.1)."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy import sparse

from classifier.training.measures import Flags, ratio


class ConfusablePair(Struct, frozen=True):
    first: str
    second: str
    #: Eq. 1: the share of the first's false positives that have the second label, and the reverse.
    r1: float
    r2: float
    #: Eq. 2.
    score: float
    #: The false positives behind both shares.
    mistakes: int


def confusable_pairs(truth: Flags, predicted: Flags, labels: Sequence[str]) -> list[ConfusablePair]:
    """Eq. 3, highest first, without the pairs that score zero."""
    false_positives = predicted & ~truth
    shared = (sparse.csr_matrix(false_positives.T, dtype=np.int32) @ sparse.csr_matrix(truth)).toarray()
    shares = ratio(shared, false_positives.sum(axis=0)[:, None])
    scores = np.sqrt(shares * shares.T)
    pairs = [
        ConfusablePair(
            labels[m],
            labels[n],
            float(shares[m, n]),
            float(shares[n, m]),
            float(scores[m, n]),
            int(shared[m, n] + shared[n, m]),
        )
        for m, n in np.argwhere(np.triu(scores, 1))
    ]
    return sorted(pairs, key=lambda pair: (-pair.score, -pair.mistakes))
