"""The kinds of stage and combination that a model file can hold."""

from classifier.stages.adapted import Adapted
from classifier.stages.combine import Pipeline, Union
from classifier.stages.estimator import EstimatorStage
from classifier.stages.learned import Learned
from classifier.stages.lexicon import LexiconStage
from classifier.stages.linear import LinearStage
from classifier.stages.rote import RoteStage
from classifier.stages.shift import ShiftStage
from classifier.stages.source import SourceStage
from classifier.stages.subject import SubjectStage
from classifier.stages.trained import TrainedStage
from classifier.stages.trained_rote import TrainedRoteStage

AnyStage = (
    RoteStage
    | LinearStage
    | LexiconStage
    | TrainedStage
    | TrainedRoteStage
    | EstimatorStage
    | ShiftStage
    | SubjectStage
    | SourceStage
)
AnyCombination = Pipeline | Union | Learned | Adapted
