"""The gate: a candidate goes live only if it is about as good as the best model so far, and no wilder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.corpus.document import Document
from classifier.corpus.labelling import known_cells
from classifier.evaluation.measures import f1, label_counts
from classifier.learning.bases import Text, decisions
from classifier.learning.evidence import Article
from classifier.learning.verdict import Figures, Verdict
from classifier.model import Model
from classifier.stages.adapted import SubjectStage, is_subject
from classifier.taxonomy import Taxonomy

#: Micro-F1 may lie this far below the best. A small set allows more, since one article moves it more.
TOLERANCE = 0.015
_TOLERATED_ARTICLES = 2.5
#: The operator's held-out labels outrank the anchors, so a gain there pays for a loss here, up to this.
_MOST_TRADED = 0.03
FEWEST_HELD_OUT = 20
#: A level-I sector with enough articles has collapsed when its F1 keeps less than this share.
COLLAPSE_SHARE, _FEWEST_OF_A_SECTOR, _SOUND_F1 = 0.6, 8, 0.4
MOST_SWING, _FEWEST_RECENT = 0.3, 50

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class _Tags:
    chosen: Flags
    #: Articles about a company of the operator's table, and about one that evidence taught.
    overruled: Flags
    taught: Flags


class _Exam:
    """Articles that each model tags once."""

    def __init__(self, texts: list[Text], labels: Sequence[Sequence[str]], taxonomy: Taxonomy) -> None:
        self.texts, self.truth = texts, taxonomy.indicators(labels)
        self._known = known_cells(self.truth, taxonomy)

    def counts(self, tags: _Tags, rows: Flags) -> NDArray[np.integer]:
        return label_counts(self.truth[rows], (tags.chosen & self._known)[rows])


class Gate:
    def __init__(
        self,
        references: Mapping[str, Model],
        live: str,
        anchors: Sequence[Document],
        recent: Sequence[Article],
    ) -> None:
        """`references` holds the `live` model and the best before it, by version."""
        self._references, self._live = references, live
        self._taxonomy = references[live].taxonomy
        self._anchors = _Exam(
            [(a.title, a.text) for a in anchors], [a.labels or () for a in anchors], self._taxonomy
        )
        self._recent = [(article.title, article.text) for article in recent]
        self._tagged: dict[tuple[str, Text], tuple[Flags, bool, bool]] = {}

    def judge(self, candidate: Model, held_out: Sequence[Article]) -> Verdict:
        held = _Exam(
            [(a.title, a.text) for a in held_out], [a.seen.sectors for a in held_out], self._taxonomy
        )
        anchor_counts, anchor_articles = self._sit(self._anchors, candidate)
        held_counts, held_articles = self._sit(held, candidate)
        anchor, best_anchor, anchor_champion = _standing(anchor_counts, anchor_articles > 0)
        kept, best_kept, held_champion = _standing(held_counts, held_articles >= FEWEST_HELD_OUT)
        swing, recent_articles = self._swing(candidate)
        gain = kept - _micro(held_counts[anchor_champion or self._live]) if kept is not None else 0.0
        problem = (
            _shortfall("anchor", anchor, best_anchor, anchor_articles, min(max(gain, 0), _MOST_TRADED))
            or _shortfall("held-out", kept, best_kept, held_articles, 0)
            or self._collapse({name: counts + held_counts[name] for name, counts in anchor_counts.items()})
            or (
                swing is not None
                and swing > MOST_SWING
                and f"the sectors of {swing:.0%} of recent articles changed"
            )
        )
        figures = Figures(
            anchor_articles=anchor_articles,
            anchor_f1=anchor,
            best_anchor_f1=best_anchor,
            held_out_articles=held_articles,
            held_out_f1=kept,
            best_held_out_f1=best_kept,
            recent_articles=recent_articles,
            swing=swing,
        )
        champions = (
            champion if champion and (own or 0) <= (best or 0) else candidate.version
            for champion, own, best in (
                (anchor_champion, anchor, best_anchor),
                (held_champion, kept, best_kept),
            )
            if own is not None
        )
        reason = problem or "within the tolerance of the best model so far"
        return Verdict(not problem, reason, figures, tuple(dict.fromkeys(champions)))

    def _sit(self, exam: _Exam, candidate: Model) -> tuple[dict[str | None, NDArray[np.integer]], int]:
        """Each model's counts, the candidate's under None. The operator's companies are not on trial."""
        tags: dict[str | None, _Tags] = {None: self._tag(candidate, exam.texts)}
        tags |= {name: self._tag(model, exam.texts) for name, model in self._references.items()}
        rows = ~np.logical_or.reduce([one.overruled for one in tags.values()])
        return {name: exam.counts(one, rows) for name, one in tags.items()}, int(rows.sum())

    def _collapse(self, counts: dict[str | None, NDArray[np.integer]]) -> str | None:
        own = f1(*counts[None])
        best = np.max([f1(*theirs) for name, theirs in counts.items() if name], axis=0)
        judged = self._taxonomy.is_level_one & (counts[None][0] + counts[None][2] >= _FEWEST_OF_A_SECTOR)
        for column in np.flatnonzero(judged & (best >= _SOUND_F1) & (own < COLLAPSE_SHARE * best)):
            return f"the F1 of {self._taxonomy.ids[column]} fell from {best[column]:.2f} to {own[column]:.2f}"
        return None

    def _swing(self, candidate: Model) -> tuple[float | None, int]:
        """Articles about a company that was taught are meant to change."""
        new, old = (self._tag(model, self._recent) for model in (candidate, self._references[self._live]))
        rows = ~(new.overruled | new.taught | old.overruled | old.taught)
        changed = (new.chosen != old.chosen)[rows][:, self._taxonomy.is_level_one].any(axis=1)
        return round(float(changed.mean()), 4) if len(changed) >= _FEWEST_RECENT else None, len(changed)

    def _tag(self, model: Model, texts: list[Text]) -> _Tags:
        version = model.version
        waiting = [text for text in dict.fromkeys(texts) if (version, text) not in self._tagged]
        subjects = [stage for stage in model.stages.values() if isinstance(stage, SubjectStage)]
        results = (
            (row, reading)
            for batch, decision in decisions(model, waiting)
            for row, reading in zip(decision.chosen, batch.readings, strict=True)
        )
        for text, (row, reading) in zip(waiting, results, strict=True):
            overruled = any(
                c.known and c.known.source == "operator" and is_subject(c.salience, 0)
                for c in reading.companies
            )
            self._tagged[version, text] = row, overruled, any(stage.subjects(reading) for stage in subjects)
        tagged = [self._tagged[version, text] for text in texts]
        return _Tags(
            np.array([one[0] for one in tagged], bool).reshape(len(texts), len(self._taxonomy)),
            np.array([one[1] for one in tagged], bool),
            np.array([one[2] for one in tagged], bool),
        )


def _micro(counts: NDArray[np.integer]) -> float:
    return round(float(f1(*counts.sum(axis=1))), 4)


def _standing(
    counts: dict[str | None, NDArray[np.integer]], enough: bool
) -> tuple[float | None, float | None, str | None]:
    """The candidate's F1, and the best reference's with its name."""
    if not enough:
        return None, None, None
    best, name = max((_micro(theirs), name) for name, theirs in counts.items() if name)
    return _micro(counts[None]), best, name


def _shortfall(name: str, own: float | None, best: float | None, articles: int, credit: float) -> str | None:
    if own is None or best is None or own >= best - credit - max(TOLERANCE, _TOLERATED_ARTICLES / articles):
        return None
    return f"micro-F1 on the {name} articles fell from {best:.3f} to {own:.3f}"
