"""The inputs of a learned combination, worked out together in a few steps.

An input is a signal, a product `a*b`, or a view of a signal:

- `/best`: its highest value in the article;
- `/rival`: its highest value among the other sectors of the level;
- `/lead`: its distance behind the best of the sector's siblings.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from classifier.stages.batch import Scores
from classifier.stages.calibration import best_rivals
from classifier.taxonomy import Taxonomy

_VIEWS = ("", "best", "rival", "lead")


class Formula:
    """Weighted sums of named inputs, for the sectors in `columns`."""

    def __init__(self, taxonomy: Taxonomy, columns: NDArray[np.bool_], *sums: Mapping[str, float]) -> None:
        self._taxonomy, self._columns = taxonomy, columns.nonzero()[0]
        names = list({name: None for weights in sums for name in weights})
        self._weights = np.array([[weights.get(name, 0.0) for name in names] for weights in sums])
        pairs = [name.split("*") if "*" in name else (name, "bias") for name in names]
        factors = sorted({factor for pair in pairs for factor in pair}, key=_order)
        self._signals = [factor.partition("/")[0] for factor in factors]
        self._left = np.array([factors.index(left) for left, _ in pairs], np.intp)
        self._right = np.array([factors.index(right) for _, right in pairs], np.intp)
        #: The factors of each view stand together, from these places on.
        self._best, self._rival, self._lead = (sum(_order(f)[0] < n for f in factors) for n in (1, 2, 3))

    def inputs(self, signals: Mapping[str, Scores]) -> Scores:
        """Inputs by articles by sectors."""
        taxonomy, best, rival, lead = self._taxonomy, self._best, self._rival, self._lead
        factors = np.empty((len(self._signals), len(signals["length"]), len(taxonomy)))
        for place, name in enumerate(self._signals):
            factors[place] = signals[name]
        if lead < len(factors):
            bests = np.maximum.reduce(factors[lead:].take(taxonomy.families.T, 2), 2)
            factors[lead:] -= bests.take(taxonomy.family_of, 2)
        factors = factors.take(self._columns, 2)
        if best < rival:
            factors[best:rival] = np.maximum.reduce(factors[best:rival], 2, keepdims=True)
        if rival < lead:
            factors[rival:lead] = best_rivals(factors[rival:lead])
        return factors.take(self._left, 0) * factors.take(self._right, 0)

    def log_odds(self, signals: Mapping[str, Scores]) -> Scores:
        """Sums by articles by sectors."""
        inputs = self.inputs(signals)
        sums: Scores = self._weights.dot(inputs.reshape(len(inputs), inputs.shape[1] * inputs.shape[2]))
        return sums.reshape(len(sums), *inputs.shape[1:])


def _order(factor: str) -> tuple[int, str]:
    return _VIEWS.index(factor.partition("/")[2]), factor
