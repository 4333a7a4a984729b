"""A learned combination: P(industry news) × P(level I | industry news) × P(level II | its parent).

Each factor is a logistic model over the stages' signals, which are named `stage.signal`. No weight belongs to
a single sector, so few examples fit them. `formula.py` says how inputs are made from signals.
"""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.formula import Formula
from classifier.stages.interface import Combination, Decision, Stage, Thresholds
from classifier.stages.odds import sigmoid
from classifier.taxonomy import Taxonomy

_BIAS = np.ones((1, 1))


class _Plan(NamedTuple):
    """What depends on the weights and the sectors alone, and so is worked out once."""

    taxonomy: Taxonomy
    level_one: Formula
    level_two: Formula
    children: NDArray[np.intp]
    bystanders: Scores
    thresholds: Thresholds


class Learned(Combination, frozen=True, dict=True, tag="learned"):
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
        plan, signals = self._plan(batch.taxonomy), self.signals(stages, batch)
        industry, level_one = sigmoid(plan.level_one.log_odds(signals))
        scores = (industry * level_one).take(batch.taxonomy.family_of, 1)
        scores[:, plan.children] *= sigmoid(plan.level_two.log_odds(signals)[0])
        chosen = scores >= plan.thresholds
        chosen &= chosen.take(batch.taxonomy.roots, 1)
        if not np.count_nonzero(chosen):
            return Decision(scores, chosen, dict.fromkeys(stages, chosen))
        own = {name: stage.scores(batch) for name, stage in stages.items()}
        backing = {name: chosen & (own[name] >= stage.thresholds) for name, stage in stages.items()}
        # Where only weak signs added up, name every stage that saw any.
        unbacked = chosen & ~reduce(or_, backing.values())
        return Decision(scores, chosen, {name: backing[name] | unbacked & (own[name] > 0) for name in own})

    def sector_thresholds(self, stages: Mapping[str, Stage], taxonomy: Taxonomy) -> Thresholds:
        return self._plan(taxonomy).thresholds

    def is_learned(self) -> bool:
        return True

    def signals(self, stages: Mapping[str, Stage], batch: ArticleBatch) -> dict[str, Scores]:
        signals = {
            "bias": _BIAS,
            "length": np.log(np.minimum(np.maximum(batch.lengths, 20), 2000) / 100),
            "bystander": self._plan(batch.taxonomy).bystanders,
        }
        if self.gate:
            weights, intercept = self.gate
            margins = [own.values.dot(weights.take(own.columns)) + intercept for own in batch.vectors]
            signals["gate"] = np.array(margins, float)[:, None]
        for name, stage in stages.items():
            for key, values in stage.signals(batch).items():
                signals[f"{name}.{key}"] = values
        return signals

    def _plan(self, taxonomy: Taxonomy) -> _Plan:
        plan: _Plan | None = vars(self).get("plan")
        if plan is None or plan.taxonomy is not taxonomy:
            first, bystanders = taxonomy.is_level_one, np.zeros((1, len(taxonomy)))
            bystanders.put([taxonomy.columns[id] for id in self.bystanders], 1)
            plan = vars(self)["plan"] = _Plan(
                taxonomy,
                Formula(taxonomy, first, self.industry, self.level_one),
                Formula(taxonomy, ~first, self.level_two),
                np.flatnonzero(~first),
                bystanders,
                np.where(first, *self.thresholds).astype(np.float64),
            )
        return plan
