"""The thesis's two ways to combine stages (section 7.3)."""

from collections.abc import Mapping

import numpy as np

from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Choices, Combination, Decision, Stage


def _verdict(stage: Stage, batch: ArticleBatch) -> tuple[Scores, Choices]:
    taxonomy = batch.taxonomy
    scores = stage.scores(batch) * (stage.thresholds <= 1)
    chosen = (scores >= stage.thresholds) & (scores > 0)
    return taxonomy.raise_parents(scores), taxonomy.raise_parents(chosen)


class Pipeline(Combination, frozen=True, tag="pipeline"):
    """Each article takes the answer of the first stage that has one."""

    order: tuple[str, ...]

    def decide(self, stages: Mapping[str, Stage], batch: ArticleBatch) -> Decision:
        scores = np.zeros((len(batch.readings), len(batch.taxonomy)))
        waiting = np.ones((len(scores), 1), bool)
        backing = {}
        for name in self.order:
            own_scores, chosen = _verdict(stages[name], batch)
            answers = waiting & chosen.any(axis=1, keepdims=True)
            scores = np.where(answers, own_scores, np.maximum(scores, own_scores * waiting))
            backing[name] = chosen & waiting
            waiting &= ~answers
        return Decision(scores, np.logical_or.reduce(list(backing.values())), backing)


class Union(Combination, frozen=True, tag="union"):
    """Every sector that any stage chooses, with its best score."""

    members: tuple[str, ...]

    def decide(self, stages: Mapping[str, Stage], batch: ArticleBatch) -> Decision:
        verdicts = {name: _verdict(stages[name], batch) for name in self.members}
        backing = {name: chosen for name, (_, chosen) in verdicts.items()}
        scores = np.maximum.reduce([scores for scores, _ in verdicts.values()])
        return Decision(scores, np.logical_or.reduce(list(backing.values())), backing)
