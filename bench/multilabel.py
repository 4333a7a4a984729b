"""Choose a configuration for each multi-label benchmark set, by cross-validation on its training rows.

python -m bench.multilabel [--only NAME] [--rows N]

No test row is scored here. The winners are in examples/recipes/multilabel-tuned.toml.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.model_selection import RepeatedKFold

from classifier.experiments.datasets import load_dataset
from classifier.experiments.recipe import read_recipe
from classifier.multilabel.catalogue import build
from classifier.training.measures import jaccard

RECIPE = Path(__file__).parents[1] / "examples" / "recipes" / "multilabel-tuned.toml"

LASSO = {"method": "binary", "learner": "lasso"}
SVM = {"method": "binary", "learner": "svm"}
BAYES = {"method": "label-combination", "learner": "naive-bayes"}
COMBINATION = {"method": "label-combination", "learner": "svm"}
NEIGHBOURS = {"method": "ranking", "learner": {"name": "knn", "n_neighbors": 30}, "threshold": 0.5}
TREES = {"method": "ranking", "learner": {"name": "bagging", "n_estimators": 20}, "threshold": 0.5}


def kernel(gamma: float, alpha: float, **options: object) -> dict:
    return {"method": "kernel-ridge", "gamma": gamma, "alpha": alpha, "decision": "jaccard", **options}


def blend(*members: dict, decision: str = "jaccard") -> dict:
    return {"method": "blend", "members": list(members), "decision": decision}


_MEDICAL, _ENRON = kernel(0.5, 0.1), kernel(1.5, 0.5, length_weight=0.1)
_REUTERS = kernel(1.5, 0.5, power=0.5, length_weight=0.1)

#: Each set's folds, repeats and candidates.
SEARCHES = {
    "Medical": (10, 3, [
        _MEDICAL,
        blend(LASSO),
        blend(_MEDICAL, LASSO),
        blend(_MEDICAL, LASSO, BAYES),
        blend(_MEDICAL, LASSO, SVM, COMBINATION),
        blend(_MEDICAL, LASSO, BAYES, TREES),
        blend(_MEDICAL, LASSO, {"method": "binary", "learner": "tree"}),
        blend(_MEDICAL, LASSO, decision="sets"),
    ]),
    "Enron": (5, 2, [
        kernel(1.5, 0.5),
        _ENRON,
        _ENRON | {"decision": "sets"},
        blend(_ENRON, NEIGHBOURS),
        blend(_ENRON, NEIGHBOURS, BAYES, LASSO),
        blend(_ENRON, NEIGHBOURS, decision="sets"),
    ]),
    "Yeast": (5, 2, [
        kernel(gamma, alpha, decision=decision)
        for gamma in (3, 4.5) for alpha in (0.1, 0.4) for decision in ("jaccard", "sets")
    ]),
    "20NG": (3, 1, [
        kernel(2.5, 0.1, idf_power=1),
        kernel(4, 0.1, idf_power=1),
        kernel(3, 0.1, idf_power=0.5, length_weight=0.03),
        blend(kernel(3.5, 0.1, idf_power=1), BAYES),
    ]),
    "Reuters": (5, 1, [
        _REUTERS,
        _REUTERS | {"decision": "sets"},
        blend(_REUTERS, BAYES),
        blend(_REUTERS, BAYES, decision="sets"),
    ]),
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SEARCHES, help="search on this set alone")
    parser.add_argument("--rows", type=int, help="use no more training rows than this")
    arguments = parser.parse_args()
    recipe = read_recipe(RECIPE)
    for data in (data for data in recipe.data if arguments.only in (None, data.name)):
        dataset = load_dataset(data, RECIPE.parent, recipe.seed, [])
        rows = np.union1d(dataset.training, dataset.development)[: arguments.rows]
        x, y = dataset.matrix[rows], dataset.y[rows]
        folds, repeats, candidates = SEARCHES[data.name]
        splits = list(RepeatedKFold(n_splits=folds, n_repeats=repeats, random_state=0).split(y))
        means = []
        for spec in candidates:
            model = build(spec, dataset.taxonomy.ids)
            means.append(np.mean([jaccard(y[b], model.fit(x[a], y[a]).predict(x[b])) for a, b in splits]))
            print(f"{data.name:8} {means[-1]:.4f}  {spec}", flush=True)
        print(f"{data.name:8} chosen: {candidates[int(np.argmax(means))]}\n")


if __name__ == "__main__":
    main()
