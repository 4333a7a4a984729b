"""Running a recipe: what `sectorwire experiment` does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from classifier.errors import InputError
from classifier.evaluation.labels.pictures import pca_scatter
from classifier.evaluation.report import Report
from classifier.evaluation.scorecard import score
from classifier.experiments.curves import learning_curve, online_curve
from classifier.experiments.datasets import Dataset, load_dataset
from classifier.experiments.estimators import check_estimator
from classifier.experiments.fitting import Fitter
from classifier.experiments.grids import grids, online_grids
from classifier.experiments.recipe import Data, Method, Recipe
from classifier.experiments.trials import Trials
from classifier.model.file import Model
from classifier.training.measures import measure
from classifier.training.own import FEWEST_EXAMPLES
from classifier.training.parallel import Progress, no_progress
from classifier.training.predictions import Predictions
from classifier.training.sampling import permuted_set, random_pool


def run_recipe(
    recipe: Recipe,
    folder: Path,
    only: Sequence[str] = (),
    *,
    with_model: bool = False,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> tuple[Report, Model | None]:
    """Score every method, or `only` those named. `with_model` also makes the one method's model."""
    methods = [recipe.method(name) for name in only] or recipe.methods
    if with_model and (len(methods) > 1 or len(recipe.data) > 1):
        raise InputError("a model is saved from one method on one data set; choose the method with --only")
    for method in recipe.methods:
        # A misspelt option should not wait for the methods before it.
        with _naming(method):
            check_estimator(method)
    report, model = Report(recipe.title, notes=list(recipe.notes)), None
    plan = [(data, [m for m in methods if not m.data or data.name in m.data]) for data in recipe.data]
    cards = {}
    total = sum(len(own) for _, own in plan)
    progress("Methods", 0, total)
    for data, own in plan:
        if not own:
            continue
        dataset = load_dataset(data, folder, recipe.seed, report.notes)
        if with_model and dataset.documents is None:
            raise InputError("a model that tags articles cannot be made from a matrix of features")
        report.notes.append(_describe(data, dataset))
        trials = Trials(recipe, Fitter(dataset, recipe.seed, n_jobs, progress))
        for method in own:
            with _naming(method):
                predictions = trials.predictions(method)
                report.curves += [learning_curve(trials, method, data)] if data.curve else []
                report.curves += [online_curve(trials, method, data)] if data.online_batches else []
            card = score(f"{data.name}: {method.name}" if len(recipe.data) > 1 else method.name, predictions)
            card.training_seconds = trials.seconds(method)
            card.test_sets = _resampled(data, predictions, recipe.seed)
            report.scorecards.append(card)
            cards[data.name, method.name] = card
            model = trials.model(method) if with_model else None
            progress("Methods", len(report.scorecards), total)
        if data.scatter:
            x = trials.fitter.features(Method("scatter"), dataset.training)[0](dataset.training)
            report.pictures.append(
                pca_scatter(x, dataset.y[dataset.training], dataset.taxonomy.ids, data.name)
            )
    report.grids = grids(recipe, cards) + online_grids(report.curves)
    return report, model


@contextmanager
def _naming(method: Method) -> Iterator[None]:
    """Estimators refuse a recipe's bad options with ValueError or TypeError."""
    try:
        yield
    except (InputError, ValueError, TypeError) as error:
        raise InputError(f"the method {method.name!r} cannot run: {error}") from error


def _describe(data: Data, dataset: Dataset) -> str:
    counts = dataset.y[dataset.training].sum(axis=0)
    rare = [id for id, count in zip(dataset.taxonomy.ids, counts, strict=True) if count < FEWEST_EXAMPLES]
    sizes = "{:,} training, {:,} development and {:,} test".format(
        *map(len, (dataset.training, dataset.development, dataset.test))
    )
    warning = f" Fewer than {FEWEST_EXAMPLES} training rows: {', '.join(rare)}." if rare else ""
    return f"{data.name or data.train}: {sizes} rows, with {len(counts)} labels.{warning}"


def _resampled(data: Data, predictions: Predictions, seed: int) -> dict[str, dict[str, tuple[float, float]]]:
    """The measures' means and deviations over smaller test sets, drawn at random or with shifted labels."""
    truth, predicted = predictions.counted_labels()
    size = data.set_size or max(len(truth) // 3, 1)
    kinds = {
        "random": [random_pool(len(truth), size, seed + n) for n in range(data.random_sets)],
        "permuted": [permuted_set(truth, size, seed + n) for n in range(data.permuted_sets)],
    }
    spreads = {}
    for kind, sets in kinds.items():
        if results := [measure(truth[rows], predicted[rows]) for rows in sets if len(rows)]:
            values = {name: np.array([result[name] for result in results]) for name in results[0]}
            spreads[f"{kind} sets"] = {name: (float(v.mean()), float(v.std())) for name, v in values.items()}
    return spreads
