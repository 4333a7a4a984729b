"""Read's binary classifiers method (BC), known elsewhere as binary relevance."""

import numpy as np
from sklearn.dummy import DummyClassifier

from classifier.multilabel.base import Decision, Matrix
from classifier.multilabel.incremental import Transformation
from classifier.multilabel.learners import class_probabilities, fit_learner, new_learner
from classifier.training.measures import Flags


class BinaryRelevance(Transformation):
    """One yes-or-no learner a label. It can give any set of labels, the empty one too."""

    def _fit(self, x: Matrix, y: Flags) -> None:
        self.models_ = [fit_learner(self.learner, x, column.astype(int)) for column in y.T]

    def _update(self, x: Matrix, y: Flags, first: bool) -> None:
        if first:
            self.models_ = [new_learner(self.learner) for _ in y.T]
        for label, column in enumerate(y.T):
            if isinstance(self.models_[label], DummyClassifier):
                self.models_[label] = new_learner(self.learner)
            self.models_[label].partial_fit(x, column.astype(int), classes=[0, 1])

    def _decide(self, x: Matrix) -> Decision:
        probabilities = np.column_stack([class_probabilities(model, x, 2)[:, 1] for model in self.models_])
        return probabilities, probabilities > 0.5
