"""The estimators that a recipe can name."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectKBest
from sklearn.preprocessing import normalize

from classifier.errors import InputError
from classifier.experiments.recipe import Method
from classifier.features.selection import bi_normal_separation, information_gain
from classifier.multilabel import catalogue as multilabel
from classifier.multilabel.binary import BinaryRelevance
from classifier.multilabel.learners import LEARNERS
from classifier.stages.calibration import Floats
from classifier.taxonomy import Taxonomy
from classifier.training.linear import fit_linear

SELECTIONS = {"ig": information_gain, "bns": bi_normal_separation}


class WeightedSVM(BaseEstimator):  # type: ignore[misc]
    """The default learner on a ready matrix, whose rows it brings to unit length."""

    def __init__(self, C: float = 1.0, n_jobs: int | None = 1) -> None:
        self.C = C
        self.n_jobs = n_jobs

    def fit(self, x: Any, y: ArrayLike) -> Self:
        self.fit_ = fit_linear(csr_matrix(normalize(x)), np.asarray(y, bool), cost=self.C, n_jobs=self.n_jobs)
        return self

    def predict_proba(self, x: Any) -> Floats:
        return self.fit_.probabilities(csr_matrix(normalize(x)))

    def predict(self, x: Any) -> NDArray[np.bool_]:
        return self.predict_proba(x) >= self.fit_.thresholds


def build_estimator(method: Method, taxonomy: Taxonomy, features: int, n_jobs: int | None) -> Any:
    """An estimator of all the taxonomy's sectors at once, for a matrix with so many `features`."""
    if method.estimator in LEARNERS:
        learner = multilabel.build_learner({**method.options, "name": method.estimator})
        platt = not hasattr(learner, "predict_proba")
        return BinaryRelevance(learner, build_selector(method, features), platt, n_jobs)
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
