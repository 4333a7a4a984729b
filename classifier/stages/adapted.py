"""A base model's decision, adjusted by what rebuilds have learned. With nothing learned it is the base's."""

from collections.abc import Mapping

import numpy as np

from classifier.stages.batch import ArticleBatch
from classifier.stages.combine import Pipeline, Union
from classifier.stages.interface import Combination, Decision, Stage, Thresholds
from classifier.stages.learned import Learned
from classifier.stages.odds import conditional_logits, joint_scores
from classifier.taxonomy import Taxonomy

_FAINT = 0.1


class Adapted(Combination, frozen=True, tag="adapted"):
    base: Pipeline | Union | Learned
    #: The base's thresholds, by sector.
    thresholds: Thresholds
    #: The stages that adjust it, in order.
    steps: tuple[str, ...]

    def decide(self, stages: Mapping[str, Stage], batch: ArticleBatch) -> Decision:
        taxonomy = batch.taxonomy
        base = self.base.decide({name: s for name, s in stages.items() if name not in self.steps}, batch)
        # Where children are scored by themselves, the ratio of two faint scores says nothing.
        least_parent = 1e-12 if self.is_learned() else _FAINT
        logits = conditional_logits(base.scores, taxonomy, least_parent)
        before = joint_scores(logits, taxonomy)
        for name in self.steps:
            logits = stages[name].adjust(batch, logits)
        scores = joint_scores(logits, taxonomy)
        # A base may choose by more than thresholds, so its choice stands until the score moves against it.
        clears = scores >= self.thresholds
        chosen = np.where(base.chosen, clears | (scores >= before), clears & (scores > before))
        chosen &= chosen[:, taxonomy.roots]
        backing = {name: backed & chosen for name, backed in base.backing.items()}
        for name in self.steps:
            own, stage = stages[name].scores(batch), stages[name]
            lifted = chosen & ~base.chosen & (own > 0.5)
            backing[name] = lifted | (chosen & (own >= stage.thresholds))
        # A child may rise with its parent alone, and then owes that to the parent's stages.
        unbacked = chosen & ~np.logical_or.reduce(list(backing.values()))
        backing = {name: own | (unbacked & own[:, taxonomy.roots]) for name, own in backing.items()}
        return Decision(scores, chosen, backing)

    def sector_thresholds(self, stages: Mapping[str, Stage], taxonomy: Taxonomy) -> Thresholds:
        return self.thresholds

    def is_learned(self) -> bool:
        return self.base.is_learned()

    def parts(self) -> tuple[Combination, tuple[str, ...]]:
        return self.base, self.steps
