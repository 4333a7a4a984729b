"""Whether the thesis's two findings hold on the Guardian articles, with paired bootstrap intervals."""

from pathlib import Path

import numpy as np

from classifier.experiments.datasets import load_dataset
from classifier.experiments.fitting import Fitter
from classifier.experiments.recipe import Recipe, read_recipe
from classifier.experiments.trials import Trials
from classifier.training.measures import measure
from classifier.training.parallel import no_progress
from classifier.training.predictions import Predictions
from classifier.training.sampling import permuted_set

RECIPES = Path(__file__).parents[1] / "examples" / "recipes"
POOL_SEEDS = 5


def outcomes(recipe: Recipe, seed: int = 0) -> dict[str, Predictions]:
    dataset = load_dataset(recipe.data[0], RECIPES, recipe.seed, [])
    trials = Trials(recipe, Fitter(dataset, seed, 1, no_progress))
    return {method.name: trials.predictions(method) for method in recipe.methods}


def f1s(predictions: Predictions, sets: list) -> np.ndarray:
    """Micro- and macro-F1 on each set of rows."""
    results = (measure(predictions.truth[rows], predictions.predicted[rows]) for rows in sets)
    return np.array([[result["micro_f1"], result["macro_f1"]] for result in results])


def union_against_its_stages() -> None:
    recipe = read_recipe(RECIPES / "guardian-stages.toml")
    found = outcomes(recipe)
    for name, predictions in found.items():
        print("{:<20} {:.3f} / {:.3f}".format(name, *f1s(predictions, [slice(None)])[0]))
    size = len(found["Rote"].truth)
    sets = list(np.random.default_rng(0).integers(size, size=(300, size)))
    for method in recipe.methods:
        for member in method.union:
            low, high = np.quantile(
                f1s(found[method.name], sets) - f1s(found[member], sets), [0.025, 0.975], axis=0
            )
            print(
                f"{method.name} less {member}:",
                f"{low[0]:+.3f} to {high[0]:+.3f} / {low[1]:+.3f} to {high[1]:+.3f}",
            )


def balance_under_shift() -> None:
    recipe = read_recipe(RECIPES / "guardian-balance.toml")
    data, runs = recipe.data[0], [outcomes(recipe, seed) for seed in range(POOL_SEEDS)]
    truth = runs[0]["Balanced"].truth
    shifted = [permuted_set(truth, data.set_size, seed) for seed in range(data.permuted_sets)]
    for name in runs[0]:
        original, permuted = (
            np.mean([f1s(run[name], s).mean(axis=0) for run in runs], axis=0)
            for s in ([slice(None)], shifted)
        )
        print("{:<20} original {:.3f} / {:.3f}   permuted {:.3f} / {:.3f}".format(name, *original, *permuted))


if __name__ == "__main__":
    print("micro-F1 / macro-F1")
    union_against_its_stages()
    balance_under_shift()
