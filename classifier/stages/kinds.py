"""The kinds of stage and combination that a model file can hold."""

from classifier.stages.combine import Pipeline, Union
from classifier.stages.linear import LinearStage
from classifier.stages.rote import RoteStage

AnyStage = RoteStage | LinearStage
Combination = Pipeline | Union
