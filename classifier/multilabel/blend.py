"""A calibrated ensemble of multi-label methods."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from classifier.multilabel.base import Decision, Matrix, MultiLabelClassifier
from classifier.multilabel.binary import BinaryRelevance
from classifier.multilabel.decisions import fit_rule, logits
from classifier.multilabel.learners import class_probabilities, fit_learner
from classifier.stages.calibration import Floats
from classifier.training.measures import Flags


class Blend(MultiLabelClassifier):
    """One logistic regression, shared by all labels, weighs the `members`' out-of-fold probabilities.

    `decision` is "f1" for a threshold a label, "jaccard" for the one threshold with the best Jaccard, or
    "sets" for the known set with the best expected Jaccard.
    """

    def __init__(
        self, members: Sequence[MultiLabelClassifier] | None = None, decision: str = "f1", folds: int = 5
    ) -> None:
        self.members = members
        self.decision = decision
        self.folds = folds

    def _fit(self, x: Matrix, y: Flags) -> None:
        self.members_ = [clone(member).fit(x, y) for member in self.members or [BinaryRelevance()]]
        opinions = _cells([member.held_out(x, y, self.folds) for member in self.members_])
        self.weigher_ = fit_learner(LogisticRegression(solver="newton-cholesky"), opinions, y.ravel())
        self.rule_ = fit_rule(self.decision, self._weighed(opinions), y)

    def _weighed(self, opinions: Floats) -> Floats:
        return class_probabilities(self.weigher_, opinions, 2)[:, 1].reshape(-1, len(self.classes_))

    def _decide(self, x: Matrix) -> Decision:
        probabilities = self._weighed(_cells([member.decide(x)[0] for member in self.members_]))
        return probabilities, self.rule_(probabilities)


def _cells(opinions: Sequence[Floats]) -> Floats:
    """A row for each pair of a row and a label, with each member's probability and its logit."""
    return np.column_stack([form.ravel() for own in opinions for form in (own, logits(own))])
