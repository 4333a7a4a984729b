"""Between probabilities and log-odds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.stages.batch import Scores
from classifier.taxonomy import Taxonomy


def sigmoid(logits: Scores) -> Scores:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logit(probabilities: NDArray[np.floating[Any]], surest: float = 1e-4) -> Scores:
    """Never infinite, so that no stage is too sure for labels to change its mind."""
    clipped = probabilities.clip(surest, 1 - surest)
    return np.asarray(np.log(clipped / (1 - clipped)))


def conditional_logits(scores: Scores, taxonomy: Taxonomy, least_parent: float = 1e-12) -> Scores:
    """The log-odds of each level-I sector, and of each level-II sector given its parent."""
    parents = np.where(taxonomy.is_level_one, 1, scores[:, taxonomy.roots])
    return logit(scores / np.maximum(parents, least_parent))


def joint_scores(logits: Scores, taxonomy: Taxonomy) -> Scores:
    own = sigmoid(logits)
    return own * np.where(taxonomy.is_level_one, 1, own[:, taxonomy.roots])
