"""A stage that serves a scikit-learn estimator from an experiment. It is stored with skops, never pickled."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.features.indexing import TermIndex, read_runs, stem_run
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage
from classifier.stages.stored_estimator import load_estimator


class EstimatorStage(Stage, frozen=True, tag="estimator"):
    index: TermIndex
    packed: bytes
    #: The sectors that the estimator's outputs stand for.
    columns: NDArray[np.intp]
    #: Whether the estimator chooses the labels itself.
    decides: bool

    def scores(self, batch: ArticleBatch) -> Scores:
        if self.index.lemmas:
            runs = read_runs([(reading.title, reading.text) for reading in batch.readings], self.index.lemmas)
        else:
            runs = [stem_run(reading.words) for reading in batch.readings]
        scores = np.zeros((len(runs), len(batch.taxonomy)))
        scores[:, self.columns] = estimator_scores(self._estimator, self.index.matrix(runs), self.decides)
        return scores

    @cached_property
    def _estimator(self) -> Any:
        return load_estimator(self.packed)


def estimator_scores(estimator: Any, x: Any, decides: bool) -> Scores:
    """Probabilities. If the estimator `decides`, they are clipped so that just its choices reach 0.5."""
    if not decides:
        return np.asarray(estimator.predict_proba(x), dtype=np.float64)
    both = getattr(estimator, "decide", None)
    scores, chosen = both(x) if both else (estimator.predict_proba(x), estimator.predict(x))
    return np.asarray(np.where(chosen, np.maximum(scores, 0.5), np.minimum(scores, 0.499)), np.float64)
