"""The estimators that a recipe can name."""

from collections.abc import Callable
from typing import Any

from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB

from classifier.errors import InputError
from classifier.experiments.recipe import Method
from classifier.features.selection import bi_normal_separation, information_gain
from classifier.multilabel import catalogue as multilabel
from classifier.taxonomy import Taxonomy
from classifier.training.estimators import PerLabel, PlattSVM, WeightedSVM

#: The thesis's learners. Each is fitted once a label, on that label's selected terms.
LEARNERS: dict[str, Callable[..., Any]] = {
    "svm": PlattSVM,
    "naive-bayes": BernoulliNB,
    "logistic": lambda **options: LogisticRegression(
        **{"C": 30.0, "solver": "liblinear", "random_state": 0} | options
    ),
}
SELECTIONS = {"ig": information_gain, "bns": bi_normal_separation}

#: What a model file's estimator may be made of, beside the types that skops trusts.
TRUSTED = (
    *multilabel.TRUSTED,
    "classifier.training.estimators.PerLabel",
    "classifier.training.estimators.PlattSVM",
    "classifier.features.selection.bi_normal_separation",
    "classifier.features.selection.information_gain",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
)


def build_estimator(method: Method, taxonomy: Taxonomy, features: int, n_jobs: int | None) -> Any:
    """An estimator of all the taxonomy's sectors at once, for a matrix with so many `features`."""
    if method.estimator in LEARNERS:
        return PerLabel(
            LEARNERS[method.estimator](**method.options), build_selector(method, features), n_jobs
        )
    if method.estimator in multilabel.METHODS:
        if method.selection:
            raise InputError("`selection` is for the learners that are fitted once a label")
        parents = [sector.parent for sector in taxonomy.sectors]
        spec = {**method.options, "method": method.estimator}
        return multilabel.build(spec, taxonomy.ids, parents if any(parents) else None)
    return WeightedSVM(**method.options, n_jobs=n_jobs)


def build_selector(method: Method, features: int) -> Any:
    return method.selection and SelectKBest(SELECTIONS[method.selection], k=min(method.selected, features))


def check_estimator(method: Method) -> None:
    """Refuse what can be refused without the data."""
    names = ["default", "rote", *LEARNERS, *multilabel.METHODS]
    if method.estimator not in names:
        raise InputError(f"there is no estimator {method.estimator!r}; choose from {', '.join(names)}")
    if method.estimator not in ("default", "rote"):
        build_estimator(method, Taxonomy(()), 0, None)
