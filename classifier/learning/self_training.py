"""Level-I SVMs that the base model teaches on unlabelled articles, where it is confident.

The base knows companies, descriptors and listed words. The SVMs pick up the stream's other words that go with
them, which then speak where those are missing. The settings were chosen with `bench.learning --part dev`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from classifier.features.terms import TermCounts, TermSpec, Vocabulary
from classifier.stages.batch import Scores
from classifier.stages.shift import ShiftStage
from classifier.taxonomy import Taxonomy
from classifier.training.linear import weight_matrix
from classifier.training.svm import Examples, Hyperplane, fit_hyperplane

SPEC = TermSpec(bigrams=False)
FEWEST_ARTICLES = 200
#: In log-odds from the threshold: a positive with rote evidence, a positive without, and a negative.
BACKED, UNBACKED, NEGATIVE = -0.3, 0.5, -3.5
COST = 0.2
#: From an SVM's margin to a shift of the log-odds.
SLOPE, INTERCEPT = 2.5, -0.2
#: The number of examples at which a sector's SVM has half of its say.
HALF_TRUST = 15
#: A brief has too few words for their absence to mean anything.
HALF_TERMS = 70
_FEWEST_EXAMPLES = 10
_BACKING_SHIFT = 0.75


@dataclass(frozen=True)
class Verdicts:
    """The teacher's view of unlabelled articles. The matrices are articles by sectors."""

    terms: list[TermCounts]
    #: Log-odds above the sector's threshold.
    margins: Scores
    #: The share of the rote stage's votes.
    rote: Scores


def self_train(verdicts: Verdicts, taxonomy: Taxonomy) -> ShiftStage | None:
    if len(verdicts.terms) < FEWEST_ARTICLES:
        return None
    vocabulary = Vocabulary.fit(verdicts.terms, SPEC, 3)
    if not len(vocabulary.keys):
        return None
    x = csr_matrix(vocabulary.vectors(vocabulary.counts(verdicts.terms)))
    examples = Examples(x, np.ones(x.shape[0]), np.bincount(x.indices, minlength=x.shape[1]), x.shape[0])
    positive = verdicts.margins > np.where(verdicts.rote > 0, BACKED, UNBACKED)
    planes = []
    for column, level_one in enumerate(taxonomy.is_level_one):
        positives = np.flatnonzero(positive[:, column])
        negatives = np.flatnonzero(verdicts.margins[:, column] < NEGATIVE)
        # A stream on one subject has too few negatives to tell what is particular to it.
        fewest = min(len(positives), len(negatives) // 4)
        if not level_one or fewest < _FEWEST_EXAMPLES:
            planes.append(Hyperplane(np.empty(0, np.intp), np.empty(0), 0.0))
            continue
        plane, trust = (
            fit_hyperplane(examples, positives, negatives, COST),
            fewest / (fewest + HALF_TRUST),
        )
        planes.append(
            Hyperplane(
                plane.terms, trust * SLOPE * plane.weights, trust * (SLOPE * plane.intercept + INTERCEPT)
            )
        )
    if not any(len(plane.terms) for plane in planes):
        return None
    return ShiftStage(
        np.full(len(taxonomy), _BACKING_SHIFT),
        vocabulary,
        csr_array(weight_matrix(planes, len(vocabulary.keys))),
        np.array([plane.intercept for plane in planes], np.float32),
        HALF_TERMS,
    )
