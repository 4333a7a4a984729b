"""The kinds of stage and combination that a model file can hold."""

from classifier.stages.adapted import Adapted, ShiftStage, SubjectStage
from classifier.stages.combine import Pipeline, Union
from classifier.stages.estimator import EstimatorStage
from classifier.stages.learned import Learned
from classifier.stages.lexicon import LexiconStage
from classifier.stages.linear import LinearStage
from classifier.stages.rote import RoteStage
from classifier.stages.trained import TrainedRoteStage, TrainedStage

AnyStage = (
    RoteStage
    | LinearStage
    | LexiconStage
    | TrainedStage
    | TrainedRoteStage
    | EstimatorStage
    | ShiftStage
    | SubjectStage
)
Combination = Pipeline | Union | Learned | Adapted
