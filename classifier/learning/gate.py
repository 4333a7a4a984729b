"""The gate: a candidate goes live only if it is about as good as the best model so far, and no wilder."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from classifier.corpus.document import Document
from classifier.learning.bases import has_own_labels
from classifier.learning.label_checks import FEWEST_JUDGED, lumping, randomness
from classifier.learning.observation import ObservedArticle
from classifier.learning.scoring import Comparison, Scorer
from classifier.learning.verdict import Figures, Verdict
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.training.measures import f1

#: Micro-F1 may lie this far below the best. A small set allows more, since one article moves it more.
_TOLERANCE, _TOLERATED_ARTICLES = 0.015, 2.5
#: So many held-out labels can vouch for a candidate.
_MANY_HELD_OUT = 50
#: The operator's held-out labels outrank the anchors, so a gain there pays for a loss here, up to this.
_MOST_TRADED = 0.03
#: A model from `train` has learned its anchors by heart, and a better one remembers less of them.
_FORGETTING, _FORGETTING_WITH_HELD_OUT = 0.015, 0.085
#: A level-I sector with enough articles and a fair F1 has collapsed when it keeps less than this share.
_COLLAPSE_SHARE, _FEWEST_OF_A_SECTOR, _FAIR_F1 = 0.6, 8, 0.4
#: The swing is the share of recent articles whose level-I sectors change. A few always may.
_MOST_SWING, _FEWEST_CHANGED = 0.3, 5


class Gate:
    def __init__(
        self,
        references: Mapping[str, Model],
        anchors: Sequence[Document],
        live: Model,
        base: Model,
        recent: Sequence[Item] = (),
        new_batches: Collection[str] = (),
    ) -> None:
        """`references` holds the models to be as good as, by their names in the store."""
        self._scorer, self._live, self._base = Scorer(references), live, base
        self._anchors = [Item(a.title, a.text) for a in anchors], [a.labels or () for a in anchors]
        self._recent, self._new_batches = recent, set(new_batches)

    def judge(self, candidate: Model, labels: Sequence[ObservedArticle] = ()) -> Verdict:
        """`labels` are those of the candidate's batches, held out or not."""
        labels = [article for article in labels if not article.is_foreign]
        anchor = self._scorer.compare(candidate, *self._anchors)
        held = self._scorer.compare_on(candidate, [article for article in labels if article.held_out])
        changed, recent = self._swing(candidate)
        anchored, judged = anchor.articles > 0, held.articles >= FEWEST_JUDGED
        problem = (
            self._bad_labels(candidate, labels)
            or (anchored and _shortfall("anchor", anchor, _leeway(candidate, anchor, held)))
            or (judged and _shortfall("held-out", held, 0))
            or _collapse(candidate, anchor, held)
            or _too_much_swing(changed, recent, held)
        )
        figures = Figures(
            anchor_articles=anchor.articles,
            anchor_f1=anchor.own if anchored else None,
            best_anchor_f1=anchor.best if anchored else None,
            held_out_articles=held.articles,
            held_out_f1=held.own if judged else None,
            best_held_out_f1=held.best if judged else None,
            recent_articles=recent,
            swing=round(changed / recent, 4) if recent else None,
        )
        champions = (
            candidate.version if scores.own > scores.best else scores.champion
            for scores, is_scored in ((anchor, anchored), (held, judged))
            if is_scored
        )
        reason = problem or "within the tolerance of the best model so far"
        return Verdict(not problem, reason, figures, tuple(dict.fromkeys(champions)))

    def _bad_labels(self, candidate: Model, labels: Sequence[ObservedArticle]) -> str | None:
        batches = defaultdict(list)
        for article in labels:
            if article.seen.batch in self._new_batches:
                batches[article.seen.batch].append(article)
        scorer, live = self._scorer, self._live
        for batch in batches.values():
            if problem := randomness(scorer, candidate, live, batch) or lumping(scorer, live, batch):
                return problem
        return None

    def _swing(self, candidate: Model) -> tuple[int, int]:
        """How many recent articles change, and of how many. Those about a taught company are meant to."""
        new, old = (self._scorer.tag(model, self._recent) for model in (candidate, self._live))
        first = candidate.taxonomy.is_level_one
        judged = ~(new.about_operators | new.about_taught | old.about_operators | old.about_taught)
        rows = np.flatnonzero(judged & (new.chosen != old.chosen)[:, first].any(axis=1))
        # Going back to the base's answer is a repair, and no swing.
        original = self._scorer.tag(self._base, [self._recent[row] for row in rows.tolist()])
        return int((new.chosen[rows] != original.chosen)[:, first].any(axis=1).sum()), int(judged.sum())


def _leeway(candidate: Model, anchor: Comparison, held: Comparison) -> float:
    """What the candidate may lose on the anchors, beside the tolerance."""
    gain = held.own - held.f1_of(anchor.champion) if held.articles >= FEWEST_JUDGED else 0
    leeway = min(max(gain, 0), _MOST_TRADED)
    if has_own_labels(candidate):
        leeway += _FORGETTING_WITH_HELD_OUT if held.articles >= _MANY_HELD_OUT else _FORGETTING
    return leeway


def _shortfall(name: str, scores: Comparison, leeway: float) -> str | None:
    if scores.own >= scores.best - leeway - max(_TOLERANCE, _TOLERATED_ARTICLES / scores.articles):
        return None
    return f"micro-F1 on the {name} articles fell from {scores.best:.3f} to {scores.own:.3f}"


def _collapse(candidate: Model, anchor: Comparison, held: Comparison) -> str | None:
    hits, false_alarms, misses = anchor.candidate + held.candidate
    own = f1(hits, false_alarms, misses)
    best = np.max([f1(*counts + held.references[name]) for name, counts in anchor.references.items()], axis=0)
    judged = candidate.taxonomy.is_level_one & (hits + misses >= _FEWEST_OF_A_SECTOR) & (best >= _FAIR_F1)
    for column in np.flatnonzero(judged & (own < _COLLAPSE_SHARE * best)):
        return f"the F1 of {candidate.taxonomy.ids[column]} fell from {best[column]:.2f} to {own[column]:.2f}"
    return None


def _too_much_swing(changed: int, recent: int, held: Comparison) -> str | None:
    """A model that is plainly better is bound to differ, so it may swing twice as much."""
    is_better = held.articles >= _MANY_HELD_OUT and held.own > held.best + _TOLERANCE
    if changed <= max(_MOST_SWING * (2 if is_better else 1) * recent, _FEWEST_CHANGED):
        return None
    return f"the sectors of {changed / recent:.0%} of recent articles changed"
