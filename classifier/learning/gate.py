"""The gate: a candidate goes live only if it is about as good as the best model so far, and no wilder."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from classifier.corpus.document import Document
from classifier.learning.bases import Text
from classifier.learning.evidence import Article
from classifier.learning.scoring import Examiner, Marks, micro_f1
from classifier.learning.verdict import Figures, Verdict
from classifier.model.file import Model
from classifier.training.measures import f1

#: Micro-F1 may lie this far below the best. A small set allows more, since one article moves it more.
TOLERANCE, _TOLERATED_ARTICLES = 0.015, 2.5
FEWEST_HELD_OUT, _TELLING_HELD_OUT = 20, 50
#: The operator's held-out labels outrank the anchors, so a gain there pays for a loss here, up to this.
_MOST_TRADED = 0.03
#: A model from `train` has learned its anchors by heart, and a better one remembers less of them.
_FORGETTING, _FORGETTING_WITH_HELD_OUT = 0.015, 0.085
#: A level-I sector with enough articles has collapsed when its F1 keeps less than this share.
COLLAPSE_SHARE, _FEWEST_OF_A_SECTOR, _SOUND_F1 = 0.6, 8, 0.4
MOST_SWING, _FEWEST_RECENT = 0.3, 50
#: Labels are noise if a model gets less than this share of the way from chance to agreeing with them.
_LEAST_SKILL, _MOST_CHANCE = 0.15, 0.5


class Gate:
    def __init__(
        self,
        references: Mapping[str, Model],
        anchors: Sequence[Document],
        recent: Sequence[Article] = (),
        on_trial: Collection[str] = (),
    ) -> None:
        """`references` holds the live model and then the best before it. `on_trial` names the new batches."""
        self._examiner, self._live = Examiner(references), next(iter(references.values()))
        self._anchors, self._recent, self._on_trial = anchors, _texts(recent), on_trial

    def judge(self, candidate: Model, labels: Sequence[Article] = ()) -> Verdict:
        """`labels` are those of the candidate's batches, held out or not."""
        anchor = self._examiner.mark(
            candidate, _texts(self._anchors), [a.labels or () for a in self._anchors]
        )
        held = self._mark(candidate, [article for article in labels if article.held_out])
        swing, recent = self._swing(candidate)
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
            (anchored and _shortfall("anchor", anchor, leeway))
            or (judged and _shortfall("held-out", held, 0))
            or self._noise(candidate, labels)
            or _collapse(candidate, anchor, held)
            or (swing and swing > most_swing and f"the sectors of {swing:.0%} of recent articles changed")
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
            candidate.version if marks.own > marks.best else marks.champion
            for marks, counts in ((anchor, anchored), (held, judged))
            if counts
        )
        reason = problem or "within the tolerance of the best model so far"
        return Verdict(not problem, reason, figures, tuple(dict.fromkeys(champions)))

    def _mark(self, candidate: Model, articles: Sequence[Article]) -> Marks:
        return self._examiner.mark(
            candidate, _texts(articles), [article.seen.sectors for article in articles]
        )

    def _noise(self, candidate: Model, labels: Sequence[Article]) -> str | None:
        """Judged by the candidate on a batch's held-out part, or else by the live model on an import."""
        by_batch = defaultdict(list)
        for article in labels:
            if article.seen.batch in self._on_trial:
                by_batch[article.seen.batch].append(article)
        for articles in by_batch.values():
            held_out = [article for article in articles if article.held_out]
            if len(held_out) >= FEWEST_HELD_OUT:
                problem = _randomness(self._mark(candidate, held_out), silence_counts=True)
            elif articles[0].seen.source == "import":
                taught = self._examiner.tag(candidate, _texts(articles)).taught
                others = [article for article, lesson in zip(articles, taught, strict=True) if not lesson]
                problem = _randomness(self._mark(self._live, others), silence_counts=False)
            else:
                continue  # Corrections are meant to contradict the live model.
            if problem:
                return problem
        return None

    def _swing(self, candidate: Model) -> tuple[float | None, int]:
        """Articles about a company that was taught are meant to change."""
        new, old = (self._examiner.tag(model, self._recent) for model in (candidate, self._live))
        rows = ~(new.overruled | new.taught | old.overruled | old.taught)
        changed = (new.chosen != old.chosen)[rows][:, candidate.taxonomy.is_level_one].any(axis=1)
        return round(float(changed.mean()), 4) if len(changed) >= _FEWEST_RECENT else None, len(changed)


def _shortfall(name: str, marks: Marks, leeway: float) -> str | None:
    if marks.own >= marks.best - leeway - max(TOLERANCE, _TOLERATED_ARTICLES / marks.articles):
        return None
    return f"micro-F1 on the {name} articles fell from {marks.best:.3f} to {marks.own:.3f}"


def _randomness(marks: Marks, silence_counts: bool) -> str | None:
    """Labels that are few, or mostly alike, show nothing."""
    hits, false_alarms, misses = marks.candidate
    true, given = hits + misses, hits + false_alarms
    if (
        min(marks.articles, true.sum()) < FEWEST_HELD_OUT
        or true @ true > _MOST_CHANCE * marks.articles * true.sum()
    ):
        return None
    chance = float(2 * (true @ given) / marks.articles / (true.sum() + given.sum()))
    if marks.own - chance >= _LEAST_SKILL * (1 - chance) or not (
        silence_counts or 2 * given.sum() > true.sum()
    ):
        return None
    return f"the labels look random: micro-F1 on them is {marks.own:.2f}, and {chance:.2f} by chance"


def _collapse(candidate: Model, anchor: Marks, held: Marks) -> str | None:
    hits, false_alarms, misses = anchor.candidate + held.candidate
    own = f1(hits, false_alarms, misses)
    best = np.max([f1(*counts + held.references[name]) for name, counts in anchor.references.items()], axis=0)
    judged = candidate.taxonomy.is_level_one & (hits + misses >= _FEWEST_OF_A_SECTOR) & (best >= _SOUND_F1)
    for column in np.flatnonzero(judged & (own < COLLAPSE_SHARE * best)):
        return f"the F1 of {candidate.taxonomy.ids[column]} fell from {best[column]:.2f} to {own[column]:.2f}"
    return None


def _texts(articles: Sequence[Article] | Sequence[Document]) -> list[Text]:
    return [(article.title, article.text) for article in articles]
