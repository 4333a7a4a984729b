"""How a method does as its training rows grow: on the fixed test set, and test-then-train in time order."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from classifier.errors import InputError
from classifier.evaluation.curves import Curve, Point
from classifier.experiments.datasets import Dataset, date_order
from classifier.experiments.estimators import build_estimator
from classifier.experiments.recipe import Data, Method
from classifier.experiments.trials import Trials
from classifier.multilabel.catalogue import METHODS
from classifier.training.measures import Flags, measure
from classifier.training.predictions import Predictions
from classifier.training.sampling import Rows


def learning_curve(trials: Trials, method: Method, data: Data) -> Curve:
    """Each sample holds the one before. The rows left over are offered to the method as unlabelled."""
    dataset = trials.fitter.dataset
    pool = np.random.default_rng(trials.recipe.seed).permutation(
        np.union1d(dataset.training, dataset.development)
    )
    points = []
    for size in sorted({min(size, len(pool)) for size in data.curve}):
        own = _trials(trials, data, np.sort(pool[:size]), dataset.test, unlabelled=pool[size:])
        predicted = own.predictions(method).predicted
        points.append(_point(dataset, size, dataset.test, predicted, own.seconds(method)))
    return Curve("learning", data.name, method.name, points)


def online_curve(trials: Trials, method: Method, data: Data) -> Curve:
    """All the rows, in time order. Each point scores every batch so far, and sums the time of learning."""
    dataset = trials.fitter.dataset
    # A matrix has no dates, so its files' order stands for them.
    order = date_order(dataset.documents) if dataset.documents else np.arange(len(dataset.y))
    batches = data.online_batches or 2
    ends = sorted({max(1, len(order) * number // batches) for number in range(1, batches + 1)})
    answers, spent, points = [], 0.0, []
    for end, (predicted, seconds) in zip(ends[1:], _batches(trials, method, data, order, ends), strict=True):
        answers.append(predicted)
        spent += seconds
        points.append(_point(dataset, end, order[ends[0] : end], np.vstack(answers), spent))
    return Curve("online", data.name, method.name, points)


def _batches(
    trials: Trials, method: Method, data: Data, order: Rows, ends: list[int]
) -> Iterator[tuple[Flags, float]]:
    """For each batch but the first, its predictions, and the seconds of learning just before it.

    A method that cannot be updated is fitted again on everything before each batch.
    """
    dataset = trials.fitter.dataset
    if method.estimator in METHODS and not method.members and not method.level and not method.threshold:
        estimator = build_estimator(method, dataset.taxonomy, 0, None)
        if hasattr(estimator, "partial_fit"):
            x, y = trials.fitter.online_features(method, order[: ends[0]])[order], dataset.y[order]
            for start, middle, end in zip([0, *ends], ends, ends[1:], strict=False):
                began = time.perf_counter()
                estimator.partial_fit(x[start:middle], y[start:middle])
                seconds = time.perf_counter() - began
                yield dataset.taxonomy.raise_parents(estimator.predict(x[middle:end])), seconds
            return
    for start, end in pairwise(ends):
        own = _trials(trials, data, order[:start], order[start:end], unlabelled=order[:0])
        yield own.predictions(method).predicted, own.seconds(method)


def _trials(trials: Trials, data: Data, known: Rows, test: Rows, unlabelled: Rows) -> Trials:
    if len(known) < 4:
        raise InputError(f"{len(known)} rows are too few to learn from; use fewer batches or larger sizes")
    cut = min(len(known) - 1, max(1, round(len(known) * (1 - data.development_share))))
    dataset = replace(
        trials.fitter.dataset, training=known[:cut], development=known[cut:], test=test, unlabelled=unlabelled
    )
    return Trials(trials.recipe, trials.fitter.on(dataset))


def _point(dataset: Dataset, rows: int, tested: Rows, predicted: Flags, seconds: float) -> Point:
    values = measure(*Predictions(dataset.taxonomy, dataset.y[tested], predicted).counted_labels())
    return Point(rows, values["jaccard"], values["micro_f1"], seconds)
