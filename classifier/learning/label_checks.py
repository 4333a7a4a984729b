"""Two signs that a batch of labels is a mistake, though it may not lower any score."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from classifier.learning.bases import has_own_labels
from classifier.learning.observation import ObservedArticle
from classifier.learning.scoring import Comparison, Scorer
from classifier.model.file import Model

#: Fewer labelled articles show nothing.
FEWEST_JUDGED = 20
#: Labels are noise if a model gets less than this share of the way from chance to agreeing with them.
_LEAST_SKILL = 0.15
#: Labels that agree with each other more than this, by chance, are too alike to be judged.
_MOST_CHANCE = 0.5
#: So many articles of a batch may not be moved to one sector, unless a good part come from one other.
_FEWEST_LUMPED, _LUMPED_SHARE, _MOST_FROM_A_SECTOR = 8, 0.2, 0.45
_READ_FOR_LUMPING = 300


def randomness(scorer: Scorer, candidate: Model, live: Model, batch: Sequence[ObservedArticle]) -> str | None:
    """Judged by the candidate on the batch's held-out part, or else by the live model on an import."""
    held_out = [article for article in batch if article.held_out]
    if len(held_out) >= FEWEST_JUDGED:
        return _near_chance(scorer.compare_on(candidate, held_out))
    if batch[0].seen.source != "import":
        return None  # Corrections are meant to contradict the live model.
    taught = scorer.tag(candidate, [article.item for article in batch]).about_taught
    scores = scorer.compare_on(live, list(compress(batch, ~taught)))
    hits, false_alarms, misses = scores.candidate.sum(axis=1)
    # Labels for articles on which the live model is silent are news to it, and no noise.
    return _near_chance(scores) if 2 * (hits + false_alarms) > hits + misses else None


def _near_chance(scores: Comparison) -> str | None:
    hits, false_alarms, misses = scores.candidate
    true, given = hits + misses, hits + false_alarms
    too_alike = true @ true > _MOST_CHANCE * scores.articles * true.sum()
    if too_alike or min(scores.articles, true.sum()) < FEWEST_JUDGED:
        return None
    chance = float(2 * (true @ given) / scores.articles / (true.sum() + given.sum()))
    if scores.own - chance >= _LEAST_SKILL * (1 - chance):
        return None
    return f"the labels look random: micro-F1 on them is {scores.own:.2f}, and {chance:.2f} by chance"


def lumping(scorer: Scorer, live: Model, batch: Sequence[ObservedArticle]) -> str | None:
    """Labels given on purpose move one kind of article. A slip gives one sector to every kind."""
    taxonomy, batch = live.taxonomy, batch[:: 1 + len(batch) // _READ_FOR_LUMPING]
    truth = taxonomy.indicators([article.seen.sectors for article in batch]) & taxonomy.is_level_one
    fewest = max(_FEWEST_LUMPED, _LUMPED_SHARE * len(batch))
    if truth.sum(axis=0).max() < fewest or has_own_labels(live):
        return None
    tags = scorer.tag(live, [article.item for article in batch])
    chosen = tags.chosen & taxonomy.is_level_one
    replaced = chosen.any(axis=1) & ~(chosen & truth).any(axis=1)
    lumped = truth & ~tags.possible & np.reshape(replaced, (-1, 1))
    column = lumped.sum(axis=0).argmax()
    before = chosen[lumped[:, column]]
    if len(before) < fewest or before.sum(axis=0).max() > _MOST_FROM_A_SECTOR * len(before):
        return None
    return (
        f"{len(before)} articles about {before.any(axis=0).sum()} other sectors "
        f"are all labelled {taxonomy.ids[column]}, of which they show no sign"
    )
