"""Transformations that can go on learning, when their learner can."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from classifier.multilabel.base import Features, Matrix, MultiLabelClassifier
from classifier.multilabel.learners import Learner
from classifier.training.measures import Flags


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
