"""One method on one data set: thresholds from the development rows, then predictions for the test rows."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import cast

import numpy as np
from msgspec.structs import replace

from classifier.experiments.fitting import Fitted, Fitter
from classifier.experiments.recipe import Method, Recipe
from classifier.model.file import Model
from classifier.multilabel.learners import LEARNERS
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.combine import Pipeline, Union
from classifier.stages.interface import Decision, Stage
from classifier.training.own import own_model
from classifier.training.predictions import Predictions
from classifier.training.stored_articles import attachments
from classifier.training.thresholds import global_threshold, label_thresholds, objective_value

#: What joint tuning may multiply the odds of a stage's thresholds by; of equals, the first is kept.
_ODDS_FACTORS = (1, 1.5, 1 / 1.5, 2.5, 1 / 2.5, 4, 1 / 4, 8, 20, 100)


class _Scored(Stage, frozen=True):
    """A stage's scores for some rows, which lets the combinations that serve articles decide here too."""

    values: Scores

    def scores(self, batch: ArticleBatch) -> Scores:
        return self.values


@dataclass
class Trials:
    """Each stage is fitted once, however many combinations use it."""

    recipe: Recipe
    fitter: Fitter
    _fits: dict[tuple[str, bool], tuple[Fitted, float]] = field(default_factory=dict)
    _scored: dict[tuple[str, bool], _Scored] = field(default_factory=dict)

    def predictions(self, method: Method) -> Predictions:
        dataset = self.fitter.dataset
        decision = self._decide(method, self._final_stages(method))
        documents = dataset.texts(dataset.test) if dataset.documents else None
        return Predictions(
            dataset.taxonomy, dataset.y[dataset.test], decision.chosen, decision.scores, documents
        )

    def seconds(self, method: Method) -> float:
        """The time that fitting took, without the tuning."""
        return sum(self._fit(stage, stage.refit)[1] for stage in self._stages(method))

    def model(self, method: Method) -> Model:
        """A model file's contents that tag as the method did."""
        final = self._final_stages(method)
        stages = {
            stage.name: replace(
                self._fit(stage, stage.refit)[0].stage(), thresholds=final[stage.name].thresholds
            )
            for stage in self._stages(method)
        }
        dataset = self.fitter.dataset
        documents = dataset.texts(dataset.training)
        model = own_model(self.fitter.starter, documents, dataset.taxonomy, stages, _combination(method))
        return replace(model, attachments=attachments(documents, dataset.taxonomy, with_corpus=False))

    def _stages(self, method: Method) -> list[Method]:
        return [self.recipe.method(name) for name in method.members] or [method]

    def _final_stages(self, method: Method) -> dict[str, _Scored]:
        stages = self._stages(method)
        factors = self._joint_factors(method, stages) if method.members and method.threshold != "own" else {}
        return {s.name: _scaled(self._score(s, on_test=True), factors.get(s.name, 1)) for s in stages}

    def _joint_factors(self, method: Method, stages: Sequence[Method]) -> dict[str, float]:
        """Move each stage's thresholds in turn, for the best result of the whole (thesis 8.3)."""
        truth = self.fitter.dataset.y[self.fitter.dataset.development]

        def value(factors: dict[str, float]) -> float:
            scored = {s.name: _scaled(self._score(s, on_test=False), factors[s.name]) for s in stages}
            return objective_value(truth, self._decide(method, scored).chosen, method.objective)

        factors = dict.fromkeys(method.members, 1.0)
        for name in method.members * 2:
            factors = max(({**factors, name: factor} for factor in _ODDS_FACTORS), key=value)
        return factors

    def _score(self, method: Method, on_test: bool) -> _Scored:
        if (method.name, on_test) not in self._scored:
            dataset, rule = self.fitter.dataset, _rule(method)
            fitted, _ = self._fit(method, with_development=on_test and method.refit)
            values = fitted.scores(dataset.test if on_test else dataset.development)
            thresholds, live = fitted.thresholds.copy(), fitted.thresholds <= 1
            if isinstance(rule, float):
                thresholds[live] = rule
            elif rule != "own" and on_test:
                thresholds = self._score(method, on_test=False).thresholds
            elif rule != "own":
                tune = global_threshold if rule == "global" else label_thresholds
                thresholds[live] = tune(
                    values[:, live], dataset.y[dataset.development][:, live], method.objective
                )
            self._scored[method.name, on_test] = _Scored(thresholds, values)
        return self._scored[method.name, on_test]

    def _fit(self, method: Method, with_development: bool) -> tuple[Fitted, float]:
        if (method.name, with_development) not in self._fits:
            dataset, start = self.fitter.dataset, time.perf_counter()
            rows = np.union1d(dataset.training, dataset.development) if with_development else dataset.training
            fitted = self.fitter.fit(method, rows, decides=_rule(method) == "own")
            self._fits[method.name, with_development] = fitted, time.perf_counter() - start
        return self._fits[method.name, with_development]

    def _decide(self, method: Method, stages: dict[str, _Scored]) -> Decision:
        # A combination asks a batch only for its size and its taxonomy.
        rows = range(len(next(iter(stages.values())).values))
        batch = SimpleNamespace(readings=rows, taxonomy=self.fitter.dataset.taxonomy)
        return _combination(method).decide(stages, cast(ArticleBatch, batch))


def _rule(method: Method) -> str | float:
    return method.threshold or ("global" if method.estimator in (*LEARNERS, "rote") else "own")


def _combination(method: Method) -> Pipeline | Union:
    return Pipeline(method.pipeline) if method.pipeline else Union(method.union or (method.name,))


def _scaled(scored: _Scored, factor: float) -> _Scored:
    old = np.minimum(scored.thresholds, 1)
    new = old * factor / (1 + old * (factor - 1))
    return _Scored(np.where(scored.thresholds > 1, scored.thresholds, np.minimum(new, 1)), scored.values)
