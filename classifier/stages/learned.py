"""A learned combination: P(industry news) × P(level I | industry news) × P(level II | its parent).

Each factor is a logistic model over the stages' signals, which are named `stage.signal`. No weight belongs to
a single sector, so few examples fit them. An input is a signal, a product `a*b`, or a view of a signal:

- `/best`: its highest value in the article;
- `/rival`: its highest value among the other sectors of the level;
- `/lead`: its distance behind the best of the sector's siblings.
"""

from collections.abc import Mapping
from typing import Protocol, cast

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.stages.batch import Batch, Scores, sigmoid
from classifier.stages.calibration import rival_margins
from classifier.stages.combine import Decision, Stage
from classifier.taxonomy import Taxonomy


class SignalStage(Stage, Protocol):
    def signals(self, batch: Batch) -> dict[str, Scores]:
        """Each is articles by sectors, or one column for the whole article.

        Signals that are multiplied must be bounded, or an extreme article would turn the sum around.
        """


class Learned(Struct, frozen=True, tag="learned"):
    industry: dict[str, float]
    level_one: dict[str, float]
    level_two: dict[str, float]
    #: For level I and for level II.
    thresholds: tuple[float, float]
    #: Sectors whose firms and words turn up in every other sector's news, as lenders and advisers.
    bystanders: tuple[str, ...] = ()
    #: The weights and intercept of an SVM that tells industry news from the rest.
    gate: tuple[NDArray[np.float32], float] | None = None

    def decide(self, stages: Mapping[str, Stage], batch: Batch) -> Decision:
        taxonomy, signals = batch.taxonomy, self.signals(stages, batch)
        first, roots = taxonomy.is_level_one, taxonomy.roots

        def probability(weights: dict[str, float], columns: NDArray[np.bool_]) -> Scores:
            terms = (weight * view(signals, name, taxonomy, columns) for name, weight in weights.items())
            return sigmoid(sum(terms, np.zeros((1, 1))))

        scores = np.empty((len(batch.readings), len(taxonomy)))
        scores[:, first] = probability(self.industry, first) * probability(self.level_one, first)
        scores[:, ~first] = scores[:, roots[~first]] * probability(self.level_two, ~first)
        chosen = scores >= np.where(first, *self.thresholds)
        chosen &= chosen[:, roots]
        own = {name: stage.scores(batch) for name, stage in stages.items()}
        backing = {name: chosen & (own[name] >= stage.thresholds) for name, stage in stages.items()}
        # Where only weak signs added up, name every stage that saw any.
        unbacked = chosen & ~np.logical_or.reduce(list(backing.values()))
        return Decision(scores, chosen, {name: backing[name] | unbacked & (own[name] > 0) for name in own})

    def signals(self, stages: Mapping[str, Stage], batch: Batch) -> dict[str, Scores]:
        bystanders = np.zeros((1, len(batch.taxonomy)))
        bystanders[0, [batch.taxonomy.columns[id] for id in self.bystanders]] = 1
        signals = {
            "bias": np.ones((1, 1)),
            "length": np.log(batch.lengths.clip(20, 2000) / 100),
            "bystander": bystanders,
        }
        if self.gate:
            signals["gate"] = (batch.vectors @ self.gate[0])[:, None] + self.gate[1]
        for name, stage in stages.items():
            for key, values in cast(SignalStage, stage).signals(batch).items():
                signals[f"{name}.{key}"] = values
        return signals


def view(signals: Mapping[str, Scores], name: str, taxonomy: Taxonomy, columns: NDArray[np.bool_]) -> Scores:
    """An input for the sectors in `columns`. It has those columns, or a single one."""
    if "*" in name:
        left, right = name.split("*")
        return view(signals, left, taxonomy, columns) * view(signals, right, taxonomy, columns)
    signal, _, kind = name.partition("/")
    values = signals[signal]
    if kind == "lead":
        values = values - values[:, taxonomy.families].max(axis=2)[:, taxonomy.family_of]
    values = values[:, columns] if values.shape[1] > 1 else values
    if kind == "best":
        values = values.max(axis=1, keepdims=True)
    elif kind == "rival":
        values = np.asarray(rival_margins(values, np.zeros(values.shape[1], int)), float)
    return values
