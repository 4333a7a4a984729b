"""The multi-label methods against the default learner on news, scored on development rows only.

python -m bench.multilabel_news
"""

from dataclasses import replace

from classifier.experiments.datasets import load_dataset
from classifier.experiments.fitting import Fitter
from classifier.experiments.recipe import Data, Method, Recipe
from classifier.experiments.trials import Trials
from classifier.training.measures import measure
from classifier.training.parallel import no_progress
from tests.support.pages import DATA

SETS = [
    Data("news/guardian/labelled.jsonl.gz", "Guardian", split="date"),
    Data("reuters21578", "Reuters-21578", split="modapte"),
]
KERNEL = {"gamma": 1.0, "alpha": 0.1}
OPTIONS = {
    "default": {},
    "kernel-ridge": KERNEL,
    "blend": {"members": [{"method": "kernel-ridge", **KERNEL}, "binary", "label-combination"], "folds": 3},
    "label-combination": {},
    "pruned-sets": {},
    "ranking": {},
}


def main() -> None:
    methods = [Method(name, name, options, refit=False) for name, options in OPTIONS.items()]
    for data in SETS:
        dataset = load_dataset(data, DATA, 0, [])
        fitter = Fitter(replace(dataset, test=dataset.development), 0, 1, no_progress)
        trials = Trials(Recipe([data], methods), fitter)
        for method in methods:
            predictions = trials.predictions(method)
            values = measure(predictions.truth, predictions.predicted)
            scores = "  ".join(f"{key} {values[key]:.3f}" for key in ("micro_f1", "macro_f1", "jaccard"))
            print(f"{data.name:14} {method.name:18} {scores}", flush=True)


if __name__ == "__main__":
    main()
