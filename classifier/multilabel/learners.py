"""The single-label learners that the transformations are built on, and one way to call any of them."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.metaestimators import available_if

from classifier.multilabel.base import Features, Matrix, MultiLabelClassifier
from classifier.stages.calibration import Floats
from classifier.svm import new_svm
from classifier.training.measures import Flags

#: Any scikit-learn classifier.
Learner = Any

_MARGIN_SLOPE = 4.0


def _tree(**options: Any) -> Learner:
    return DecisionTreeClassifier(min_samples_leaf=2, random_state=0, **options)


LEARNERS: dict[str, Callable[[], Learner]] = {
    "svm": new_svm,
    # The default solver stops on the mean loss, before it has learned a rare label.
    "logistic": lambda: LogisticRegression(C=10, solver="newton-cg", tol=1e-5),
    "lasso": lambda: LogisticRegression(
        C=3, l1_ratio=1, solver="liblinear", intercept_scaling=3, random_state=0
    ),
    "sgd": lambda: SGDClassifier(loss="modified_huber", alpha=1e-4, random_state=0),
    "naive-bayes": lambda: MultinomialNB(alpha=0.03),
    "bernoulli-bayes": lambda: BernoulliNB(alpha=0.03),
    "tree": _tree,
    "bagging": lambda: BaggingClassifier(_tree(), n_estimators=10, random_state=0),
    "knn": lambda: KNeighborsClassifier(10, weights="distance", metric="cosine"),
    "neural": lambda: MLPClassifier((64,), learning_rate_init=0.01, max_iter=30, random_state=0),
}


def new_learner(learner: Learner | None, default: str = "svm") -> Learner:
    return LEARNERS[default]() if learner is None else clone(learner)


def fit_learner(learner: Learner | None, x: Matrix | Floats, target: NDArray[Any]) -> Learner:
    """A fitted copy. Rare labels leave a learner one class, or fewer rows than it wants neighbours."""
    model = new_learner(learner) if len(np.unique(target)) > 1 else DummyClassifier()
    if isinstance(model, KNeighborsClassifier):
        model.set_params(n_neighbors=min(model.n_neighbors, len(target)))
    if getattr(model, "solver", None) == "liblinear" and target.max() > 1:
        model = OneVsRestClassifier(model)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(x, target)
    # A network's optimiser and best weights would make the saved model four times as large.
    for scratch in ("_optimizer", "_best_coefs"):
        model.__dict__.pop(scratch, None)
    return model


def class_probabilities(model: Learner, x: Matrix | Floats, classes: int) -> Floats:
    """A column for each class from 0 up, whether or not the model met it. Margins go through a softmax."""
    if hasattr(model, "predict_proba"):
        known = model.predict_proba(x)
    else:
        margins = model.decision_function(x)
        margins = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
        known = softmax(_MARGIN_SLOPE * margins.astype(np.float64), axis=1)
    probabilities = np.zeros((x.shape[0], classes))
    probabilities[:, model.classes_.astype(np.intp)] = known
    return probabilities


class Transformation(MultiLabelClassifier):
    """`learner` is any scikit-learn classifier, by default a linear SVM."""

    def __init__(self, learner: Learner | None = None) -> None:
        self.learner = learner

    @available_if(lambda self: hasattr(self.learner, "partial_fit"))  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Features, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from more rows, without the earlier ones. `classes` is needed only for a vector `y`."""
        first = not hasattr(self, "classes_")
        self._update(*self._examples(X, y, reset=first, classes=classes), first)
        return self

    def _update(self, x: Matrix, y: Flags, first: bool) -> None:
        raise NotImplementedError
