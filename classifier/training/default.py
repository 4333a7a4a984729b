"""The default stage for a user's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.corpus.document import Document
from classifier.corpus.labelling import known_cells
from classifier.features.terms import TermSpec
from classifier.model.file import Model
from classifier.stages.linear import LinearStage
from classifier.stages.trained import Background, TrainedStage
from classifier.taxonomy import Taxonomy
from classifier.training.linear import fit_linear
from classifier.training.parallel import Progress, no_progress
from classifier.training.predictions import Predictions
from classifier.training.sampling import mixed_pool
from classifier.training.vectors import vectorise

#: A larger corpus is read without the starter, which would take most of the time.
MOST_WITH_BACKGROUND = 50_000
#: A larger corpus takes its vocabulary from a sample of this size, plus articles of the rare labels.
VOCABULARY_SAMPLE = 40_000
TERMS = TermSpec(idf_power=0.75)
_COST = 0.7
_HALF_LIFE_SECONDS = 3 * 365 * 86400
_OLDEST_WEIGHT = 0.25


@dataclass(frozen=True)
class DefaultFit:
    stage: TrainedStage
    #: Cross-validated predictions for the training articles, or for a fold of a large corpus.
    held_out: Predictions


def fit_default(
    documents: Sequence[Document],
    taxonomy: Taxonomy,
    starter: Model | None,
    *,
    spec: TermSpec = TERMS,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> DefaultFit:
    """The `starter`'s scores, if one is given, are features beside the terms."""
    y = taxonomy.indicators([document.labels or () for document in documents])
    in_sample = np.zeros(len(y), dtype=bool)
    in_sample[mixed_pool(y, VOCABULARY_SAMPLE, max(5, VOCABULARY_SAMPLE // 2 // len(taxonomy)))] = True
    order = np.argsort(~in_sample, kind="stable")
    documents, y = [documents[row] for row in order], y[order]

    starter = starter if len(documents) <= MOST_WITH_BACKGROUND else None
    names = [sector.name.replace("_", " ") for sector in taxonomy.sectors]
    vectors = vectorise(documents, names, spec, starter, int(in_sample.sum()), n_jobs, progress)
    fit = fit_linear(
        vectors.articles,
        y,
        known_cells(y, taxonomy),
        recency(documents),
        names=vectors.names,
        cost=_COST,
        levels=taxonomy.is_level_one.astype(np.int32),
        n_jobs=n_jobs,
        progress=progress,
    )
    terms = len(vectors.vocabulary.keys)
    # A sector with no example at all is never given.
    thresholds = np.where(y.any(axis=0), fit.thresholds, 2).astype(np.float64)
    stage = TrainedStage(
        thresholds,
        vectors.vocabulary,
        LinearStage(
            thresholds, csr_array(fit.weights[:terms]), fit.intercepts.astype(np.float32), fit.calibration
        ),
        Background.of(starter) if starter else None,
        fit.weights[terms:].toarray(),
    )
    rows = fit.held_out_rows
    predicted = taxonomy.raise_parents(fit.held_out >= thresholds)
    held_out = Predictions(taxonomy, y[rows], predicted, fit.held_out, [documents[row] for row in rows])
    return DefaultFit(stage, held_out)


def recency(documents: Sequence[Document]) -> NDArray[np.float64]:
    """Recent articles weigh more, since news and labelling habits drift. Undated ones count as new."""
    times = np.array([d.published.timestamp() if d.published else np.nan for d in documents])
    if np.isnan(times).all():
        return np.ones(len(times))
    # A quantile, so that one date mistyped into the future does not age all the others.
    ages = np.nan_to_num(np.nanquantile(times, 0.95) - times).clip(min=0)
    weights = np.maximum(0.5 ** (ages / _HALF_LIFE_SECONDS), _OLDEST_WEIGHT)
    return np.asarray(weights / weights.mean())
