"""The gate: a candidate goes live only if it is about as good as the best model so far, and no wilder."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import compress

import numpy as np

from classifier.corpus.document import Document
from classifier.learning.material import ObservedArticle
from classifier.learning.scoring import Comparison, Scorer, micro_f1
from classifier.learning.verdict import Figures, Verdict
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.training.measures import f1

#: Micro-F1 may lie this far below the best. A small set allows more, since one article moves it more.
TOLERANCE, _TOLERATED_ARTICLES = 0.015, 2.5
FEWEST_HELD_OUT, _TELLING_HELD_OUT = 20, 50
#: The operator's held-out labels outrank the anchors, so a gain there pays for a loss here, up to this.
_MOST_TRADED = 0.03
#: A model from `train` has learned its anchors by heart, and a better one remembers less of them.
_FORGETTING, _FORGETTING_WITH_HELD_OUT = 0.015, 0.085
#: A level-I sector with enough articles has collapsed when its F1 keeps less than this share.
COLLAPSE_SHARE, _FEWEST_OF_A_SECTOR, _FAIR_F1 = 0.6, 8, 0.4
MOST_SWING, _FEWEST_CHANGED = 0.3, 5
#: So many articles of a batch may not be moved to one sector, unless a good part come from one other.
_FEWEST_LUMPED, _LUMPED_SHARE, _MOST_FROM_A_SECTOR = 8, 0.2, 0.45
_READ_FOR_LUMPING = 300
#: Labels are noise if a model gets less than this share of the way from chance to agreeing with them.
_LEAST_SKILL, _MOST_CHANCE = 0.15, 0.5


class Gate:
    def __init__(
        self,
        references: Mapping[str, Model],
        anchors: Sequence[Document],
        live: Model,
        base: Model,
        recent: Sequence[Item] = (),
        on_trial: Collection[str] = (),
    ) -> None:
        """`references` holds the models to be as good as. `on_trial` names the new batches."""
        self._scorer, self._live, self._base = Scorer(references), live, base
        self._anchors, self._recent, self._on_trial = anchors, recent, on_trial

    def judge(self, candidate: Model, labels: Sequence[ObservedArticle] = ()) -> Verdict:
        """`labels` are those of the candidate's batches, held out or not."""
        labels = [article for article in labels if not article.is_foreign]
        anchors = [Item(anchor.title, anchor.text) for anchor in self._anchors]
        anchor = self._scorer.compare(candidate, anchors, [a.labels or () for a in self._anchors])
        held = self._compare(candidate, [article for article in labels if article.held_out])
        changed, recent = self._swing(candidate)
        swing = round(changed / recent, 4) if recent else None
        anchored, judged = anchor.articles > 0, held.articles >= FEWEST_HELD_OUT
        gain = max(held.own - micro_f1(held.references[anchor.champion]), 0) if judged else 0
        leeway = min(gain, _MOST_TRADED)
        if not candidate.combination.is_learned():
            leeway += _FORGETTING_WITH_HELD_OUT if held.articles >= _TELLING_HELD_OUT else _FORGETTING
        # A model that is plainly better is bound to differ.
        most_swing = MOST_SWING * (
            2 if held.articles >= _TELLING_HELD_OUT and held.own > held.best + TOLERANCE else 1
        )
        problem = (
            self._bad_labels(candidate, labels)
            or (anchored and _shortfall("anchor", anchor, leeway))
            or (judged and _shortfall("held-out", held, 0))
            or _collapse(candidate, anchor, held)
            or (
                changed > max(most_swing * recent, _FEWEST_CHANGED)
                and f"the sectors of {swing:.0%} of recent articles changed"
            )
        )
        figures = Figures(
            anchor_articles=anchor.articles,
            anchor_f1=anchor.own if anchored else None,
            best_anchor_f1=anchor.best if anchored else None,
            held_out_articles=held.articles,
            held_out_f1=held.own if judged else None,
            best_held_out_f1=held.best if judged else None,
            recent_articles=recent,
            swing=swing,
        )
        champions = (
            candidate.version if scores.own > scores.best else scores.champion
            for scores, counts in ((anchor, anchored), (held, judged))
            if counts
        )
        reason = problem or "within the tolerance of the best model so far"
        return Verdict(not problem, reason, figures, tuple(dict.fromkeys(champions)))

    def _compare(self, candidate: Model, articles: Sequence[ObservedArticle]) -> Comparison:
        return self._scorer.compare(candidate, _items(articles), [a.seen.sectors for a in articles])

    def _bad_labels(self, candidate: Model, labels: Sequence[ObservedArticle]) -> str | None:
        by_batch = defaultdict(list)
        for article in labels:
            if article.seen.batch in self._on_trial:
                by_batch[article.seen.batch].append(article)
        problems = (self._noise(candidate, own) or self._lumping(own) for own in by_batch.values())
        return next(filter(None, problems), None)

    def _noise(self, candidate: Model, batch: Sequence[ObservedArticle]) -> str | None:
        """Judged by the candidate on a batch's held-out part, or else by the live model on an import."""
        held_out = [article for article in batch if article.held_out]
        if len(held_out) >= FEWEST_HELD_OUT:
            return _randomness(self._compare(candidate, held_out), silence_counts=True)
        if batch[0].seen.source != "import":
            return None  # Corrections are meant to contradict the live model.
        taught = self._scorer.tag(candidate, _items(batch)).taught
        others = list(compress(batch, ~taught))
        return _randomness(self._compare(self._live, others), silence_counts=False)

    def _lumping(self, batch: Sequence[ObservedArticle]) -> str | None:
        """A house rule moves one kind of article. A slip gives one sector to articles of every kind."""
        taxonomy, batch = self._live.taxonomy, batch[:: 1 + len(batch) // _READ_FOR_LUMPING]
        truth = taxonomy.indicators([article.seen.sectors for article in batch]) & taxonomy.is_level_one
        fewest = max(_FEWEST_LUMPED, _LUMPED_SHARE * len(batch))
        if truth.sum(axis=0).max() < fewest or not self._live.combination.is_learned():
            return None
        tags = self._scorer.tag(self._live, _items(batch))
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

    def _swing(self, candidate: Model) -> tuple[int, int]:
        """How many recent articles change, and of how many. Those about a taught company are meant to."""
        new, old = (self._scorer.tag(model, self._recent) for model in (candidate, self._live))
        first = candidate.taxonomy.is_level_one
        judged = ~(new.overruled | new.taught | old.overruled | old.taught)
        rows = np.flatnonzero(judged & (new.chosen != old.chosen)[:, first].any(axis=1))
        # Going back to the base's answer is a repair, and no swing.
        original = self._scorer.tag(self._base, [self._recent[row] for row in rows.tolist()])
        return int((new.chosen[rows] != original.chosen)[:, first].any(axis=1).sum()), int(judged.sum())


def _shortfall(name: str, scores: Comparison, leeway: float) -> str | None:
    if scores.own >= scores.best - leeway - max(TOLERANCE, _TOLERATED_ARTICLES / scores.articles):
        return None
    return f"micro-F1 on the {name} articles fell from {scores.best:.3f} to {scores.own:.3f}"


def _randomness(scores: Comparison, silence_counts: bool) -> str | None:
    """Labels that are few, or mostly alike, show nothing."""
    hits, false_alarms, misses = scores.candidate
    true, given = hits + misses, hits + false_alarms
    if (
        min(scores.articles, true.sum()) < FEWEST_HELD_OUT
        or true @ true > _MOST_CHANCE * scores.articles * true.sum()
    ):
        return None
    chance = float(2 * (true @ given) / scores.articles / (true.sum() + given.sum()))
    if scores.own - chance >= _LEAST_SKILL * (1 - chance) or not (
        silence_counts or 2 * given.sum() > true.sum()
    ):
        return None
    return f"the labels look random: micro-F1 on them is {scores.own:.2f}, and {chance:.2f} by chance"


def _collapse(candidate: Model, anchor: Comparison, held: Comparison) -> str | None:
    hits, false_alarms, misses = anchor.candidate + held.candidate
    own = f1(hits, false_alarms, misses)
    best = np.max([f1(*counts + held.references[name]) for name, counts in anchor.references.items()], axis=0)
    judged = candidate.taxonomy.is_level_one & (hits + misses >= _FEWEST_OF_A_SECTOR) & (best >= _FAIR_F1)
    for column in np.flatnonzero(judged & (own < COLLAPSE_SHARE * best)):
        return f"the F1 of {candidate.taxonomy.ids[column]} fell from {best[column]:.2f} to {own[column]:.2f}"
    return None


def _items(articles: Sequence[ObservedArticle]) -> list[Item]:
    return [article.item for article in articles]
