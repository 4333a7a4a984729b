"""A learned combination: P(industry news) × P(level I | industry news) × P(level II | its parent).

Each factor is a logistic model over the stages' signals, which are named `stage.signal`. No weight belongs to
a single sector, so few examples fit them. An input is a signal, a product `a*b`, or a view of a signal:

- `/best`: its highest value in the article;
- `/rival`: its highest value among the other sectors of the level;
- `/lead`: its distance behind the best of the sector's siblings.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.calibration import best_rivals
from classifier.stages.interface import Combination, Decision, Stage, Thresholds
from classifier.stages.odds import sigmoid
from classifier.taxonomy import Taxonomy


class Learned(Combination, frozen=True, tag="learned"):
    industry: dict[str, float]
    level_one: dict[str, float]
    level_two: dict[str, float]
    #: For level I and for level II.
    thresholds: tuple[float, float]
    #: Sectors whose firms and words turn up in every other sector's news, as lenders and advisers.
    bystanders: tuple[str, ...] = ()
    #: The weights and intercept of an SVM that tells industry news from the rest.
    gate: tuple[NDArray[np.float32], float] | None = None

    def decide(self, stages: Mapping[str, Stage], batch: ArticleBatch) -> Decision:
        taxonomy, signals = batch.taxonomy, self.signals(stages, batch)
        first, roots = taxonomy.is_level_one, taxonomy.roots

        one, two = Inputs(signals, taxonomy, first), Inputs(signals, taxonomy, ~first)
        scores = np.empty((len(batch.readings), len(taxonomy)))
        scores[:, first] = one.probability(self.industry) * one.probability(self.level_one)
        scores[:, ~first] = scores[:, roots[~first]] * two.probability(self.level_two)
        chosen = scores >= self.sector_thresholds(stages, taxonomy)
        chosen &= chosen[:, roots]
        own = {name: stage.scores(batch) for name, stage in stages.items()}
        backing = {name: chosen & (own[name] >= stage.thresholds) for name, stage in stages.items()}
        # Where only weak signs added up, name every stage that saw any.
        unbacked = chosen & ~np.logical_or.reduce(list(backing.values()))
        return Decision(scores, chosen, {name: backing[name] | unbacked & (own[name] > 0) for name in own})

    def sector_thresholds(self, stages: Mapping[str, Stage], taxonomy: Taxonomy) -> Thresholds:
        return np.where(taxonomy.is_level_one, *self.thresholds).astype(np.float64)

    def is_learned(self) -> bool:
        return True

    def signals(self, stages: Mapping[str, Stage], batch: ArticleBatch) -> dict[str, Scores]:
        bystanders = np.zeros((1, len(batch.taxonomy)))
        bystanders.put([batch.taxonomy.columns[id] for id in self.bystanders], 1)
        signals = {
            "bias": np.ones((1, 1)),
            "length": np.log(batch.lengths.clip(20, 2000) / 100),
            "bystander": bystanders,
        }
        if self.gate:
            signals["gate"] = (batch.vectors @ self.gate[0])[:, None] + self.gate[1]
        for name, stage in stages.items():
            for key, values in stage.signals(batch).items():
                signals[f"{name}.{key}"] = values
        return signals


class Inputs(dict[str, Scores]):
    """The inputs for some sectors, by name, each worked out once. Each has their columns, or just one."""

    def __init__(self, signals: Mapping[str, Scores], taxonomy: Taxonomy, columns: NDArray[np.bool_]) -> None:
        self._signals, self._taxonomy, self._columns = signals, taxonomy, columns.nonzero()[0]
        self._rows = len(signals["length"])

    def probability(self, weights: Mapping[str, float]) -> Scores:
        return sigmoid(self.log_odds(weights))

    def log_odds(self, weights: Mapping[str, float]) -> Scores:
        inputs = [self[name] for name in weights]
        stacked = np.empty((len(inputs), self._rows, max((own.shape[1] for own in inputs), default=1)))
        for place, own in enumerate(inputs):
            stacked[place] = own
        return np.asarray(np.einsum("i,ijk->jk", np.fromiter(weights.values(), float), stacked))

    def __missing__(self, name: str) -> Scores:
        left, _, right = name.partition("*")
        self[name] = self[left] * self[right] if right else self._view(*name.split("/"))
        return self[name]

    def _view(self, signal: str, kind: str = "") -> Scores:
        values = self._signals[signal]
        if kind == "best":
            return np.asarray(self[signal].max(axis=1, keepdims=True))
        if kind == "rival":
            return np.asarray(best_rivals(self[signal]), float)
        if kind == "lead":
            bests = values.take(self._taxonomy.families, axis=1).max(axis=2)
            values = values - bests.take(self._taxonomy.family_of, axis=1)
        return values.take(self._columns, axis=1) if values.shape[1] > 1 else values
