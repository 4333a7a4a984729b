"""Problem transformations and hierarchies, as scikit-learn estimators."""

from classifier.multilabel.adaboost import AdaBoostTransformation
from classifier.multilabel.binary import BinaryRelevance
from classifier.multilabel.blend import Blend
from classifier.multilabel.combination import LabelCombination, PrunedSets
from classifier.multilabel.em import CombinationEM
from classifier.multilabel.kernel import KernelRidge
from classifier.multilabel.pca import PcaFeatures, PcaTree
from classifier.multilabel.ranking import RankingThreshold
from classifier.multilabel.stacking import Stacking
from classifier.multilabel.top_down import TopDown

__all__ = [
    "AdaBoostTransformation",
    "BinaryRelevance",
    "Blend",
    "CombinationEM",
    "KernelRidge",
    "LabelCombination",
    "PcaFeatures",
    "PcaTree",
    "PrunedSets",
    "RankingThreshold",
    "Stacking",
    "TopDown",
]
