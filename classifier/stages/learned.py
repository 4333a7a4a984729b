"""A learned combination: one logistic model for all level-I sectors, and one for a child given its parent.

Stages offer signals, named `stage.signal`. A weight's name may add a view of the signal: `/rival` is its best
value among the other level-I sectors, `/child` among the sector's children, and `/lead` is a level-II sector's
distance behind the best of its family. No weight belongs to a single sector, so few examples fit them.
"""

from collections.abc import Iterable, Mapping
from typing import Protocol, cast

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.stages.batch import Batch, Scores, sigmoid
from classifier.stages.calibration import rival_margins
from classifier.stages.combine import Decision, Stage


class SignalStage(Stage, Protocol):
    def signals(self, batch: Batch) -> dict[str, Scores]:
        """Each is articles by sectors, or one column that speaks of the whole article."""


class Learned(Struct, frozen=True, tag="learned"):
    level_one: dict[str, float]
    level_two: dict[str, float]
    #: For level I and for level II.
    thresholds: tuple[float, float]
    #: Sectors whose firms and words turn up in every other sector's news, as lenders and advisers.
    bystanders: tuple[str, ...] = ()
    #: A linear score over the terms: is this industry news at all?
    gate: tuple[NDArray[np.float32], float] | None = None

    def decide(self, stages: Mapping[str, Stage], batch: Batch) -> Decision:
        taxonomy = batch.taxonomy
        first, roots = taxonomy.is_level_one, taxonomy.roots
        logits = np.zeros((len(batch.readings), len(taxonomy)))
        for columns, weights in ((first, self.level_one), (~first, self.level_two)):
            inputs = self.inputs(stages, batch, weights, columns)
            logits[:, columns] = sum(weights[name] * values for name, values in inputs.items())
        scores = sigmoid(logits)
        scores[:, ~first] *= scores[:, roots[~first]]
        chosen = scores >= np.where(first, *self.thresholds)
        chosen &= chosen[:, roots]
        backing = {name: chosen & (stage.scores(batch) >= stage.thresholds) for name, stage in stages.items()}
        unbacked = chosen & ~np.logical_or.reduce(list(backing.values()))
        if unbacked.any():
            # Weak signs added up. Name every stage that saw any.
            for name, stage in stages.items():
                backing[name] |= unbacked & (stage.scores(batch) > 0)
        return Decision(scores, chosen, backing)

    def inputs(
        self, stages: Mapping[str, Stage], batch: Batch, names: Iterable[str], columns: NDArray[np.bool_]
    ) -> dict[str, Scores]:
        """The named inputs for the sectors in `columns`. Each has those columns, or one, or one row."""
        signals = batch.once(self, lambda: self._signals(stages, batch))
        taxonomy = batch.taxonomy
        inputs = {}
        for name in names:
            signal, _, view = name.partition("/")
            values = signals[signal]
            if view in ("child", "lead"):
                best = values[:, taxonomy.families].max(axis=2)[:, taxonomy.family_of]
                values = best if view == "child" else values - best
            values = values[:, columns] if values.shape[1] > 1 else values
            inputs[name] = (
                rival_margins(values, np.zeros(values.shape[1], int)) if view == "rival" else values
            )
        return inputs

    def _signals(self, stages: Mapping[str, Stage], batch: Batch) -> dict[str, Scores]:
        bystanders = np.zeros((1, len(batch.taxonomy)))
        bystanders[0, [batch.taxonomy.columns[id] for id in self.bystanders]] = 1
        signals = {"bias": np.ones((1, 1)), "length": np.log(batch.lengths / 100), "bystander": bystanders}
        if self.gate:
            signals["gate"] = (batch.vectors @ self.gate[0])[:, None] + self.gate[1]
        for name, stage in stages.items():
            signals |= {
                f"{name}.{key}": value for key, value in cast(SignalStage, stage).signals(batch).items()
            }
        return signals
