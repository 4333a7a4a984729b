"""Fitting the learned combination: a few dozen weights that all sectors share, and two thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from classifier.corpus.labelling import known_cells
from classifier.model.file import Model
from classifier.stages.batch import ArticleBatch, Item, Scores
from classifier.stages.formula import Formula
from classifier.stages.learned import Learned
from classifier.stages.odds import logit, sigmoid
from classifier.training.measures import Flags, label_counts, micro_f1

#: What each factor weighs. `stages/formula.py` explains the names.
INPUTS = {
    "industry": """bias length gate gate*length svm.margin/best lexicon.business lexicon.economy lexicon.none
        lexicon.density/best lexicon.none*lexicon.density/best rote.companies/best rote.descriptors/best
        rote.whole_subject""",
    "level_one": """bias length bystander svm.margin svm.margin/rival svm.margin*rote.companies rote.companies
        rote.companies/rival rote.descriptors rote.share rote.subject rote.subject/rival lexicon.density
        lexicon.density*length lexicon.density/rival lexicon.density*rote.companies lexicon.economy""",
    "level_two": """bias length svm.margin svm.margin/lead rote.companies rote.descriptors rote.share/lead
        lexicon.density lexicon.density/lead""",
}
#: Of the articles that have no sector, so many may get one. Other data will differ, so it is strict.
MOST_NOISE = 0.025
#: The level-I threshold at which that is reckoned, and so the lowest.
_LEAST_THRESHOLD = 0.35
_SHARPNESS = 2.0
#: "Tesco to cut 9,000 jobs" has no word of any sector, and must get one even at the cost of a little noise.
_SUBJECT, _SUBJECT_CREDIT = "rote.whole_subject", 7.0
_NO_SECTOR_WEIGHT = 2.0
_FEWEST_QUIET = 200
_COST = 30.0
_THRESHOLDS = np.arange(0.2, 0.75, 0.01).round(2).tolist()


class Example(NamedTuple):
    """An article with labels that may be vague, as a publisher's sections are."""

    item: Item
    #: Of each group, at least one sector holds. With no group, the article has no sector.
    groups: Sequence[Sequence[str]]
    #: Level-I sectors of which the labels say nothing.
    unjudged: Sequence[str] = ()


@dataclass(frozen=True)
class Part:
    """One publisher's articles of one length, as the model reads them."""

    batch: ArticleBatch
    truth: Flags
    known: Flags
    #: Of the whole part, however many articles it has.
    weight: float

    @classmethod
    def of(cls, model: Model, examples: Sequence[Example], weight: float) -> "Part":
        """A group's label goes to its likeliest sector, and the others stay unknown."""
        taxonomy, reader = model.taxonomy, model.reader()
        batch = model.batch([reader.read(example.item.title, example.item.text) for example in examples])
        likelihoods = np.sum([stage.scores(batch) for stage in model.stages.values()], axis=0)
        labels = [
            [max(group, key=lambda id: row[taxonomy.columns[id]]) for group in example.groups]
            for example, row in zip(examples, likelihoods, strict=True)
        ]
        truth = taxonomy.indicators(labels)
        vague = taxonomy.indicators([chain(e.unjudged, *e.groups) if e.groups else () for e in examples])
        return cls(batch, truth, known_cells(truth, taxonomy) & (truth | ~vague)[:, taxonomy.roots], weight)

    @property
    def has_sector(self) -> Flags:
        return np.asarray(self.truth.any(axis=1, keepdims=True))


def fit_combination(model: Model, learned: Learned, parts: Sequence[Part]) -> Learned:
    """New weights and thresholds for `learned`, over the model's stages.

    To keep to `MOST_NOISE`, two of the `parts`, of unlike lengths, must hold many articles with no sector.
    """
    taxonomy, first = model.taxonomy, model.taxonomy.is_level_one
    signals = [learned.signals(model.stages, part.batch) for part in parts]

    def fit(factor: str, columns: Flags, cells: Callable[[Part], tuple[Flags, Scores]]) -> dict[str, float]:
        """`cells` gives a part's truth, and the weight of each cell."""
        names, x, y, weights = INPUTS[factor].split(), [], [], []
        formula = Formula(taxonomy, columns, dict.fromkeys(names, 1.0))
        for part, own in zip(parts, signals, strict=True):
            truth, weight = cells(part)
            # The inputs of `industry` are the same in every column, and it has just one.
            x.append(formula.inputs(own)[..., : truth.shape[1]][:, weight > 0].T)
            y.append(truth[weight > 0])
            weights.append(weight[weight > 0] * part.weight * 1000 / len(truth))
        fitted = LogisticRegression(C=_COST, fit_intercept=False, solver="newton-cholesky")
        fitted.fit(np.vstack(x), np.hstack(y), np.hstack(weights))
        return dict(zip(names, fitted.coef_[0].round(2).tolist(), strict=True))

    def of_level(columns: Flags, given: Callable[[Part], Flags]) -> Callable[[Part], tuple[Flags, Scores]]:
        return lambda part: (part.truth[:, columns], (part.known & given(part))[:, columns].astype(float))

    learned = replace(
        learned,
        industry=fit(
            "industry", first, lambda p: (p.has_sector, np.where(p.has_sector, 1, _NO_SECTOR_WEIGHT))
        ),
        level_one=fit("level_one", first, of_level(first, lambda part: part.has_sector)),
        level_two=fit("level_two", ~first, of_level(~first, lambda part: part.truth[:, taxonomy.roots])),
    )
    learned = replace(learned, industry=_quieted(learned, parts, signals))
    scores = [learned.decide(model.stages, part.batch).scores for part in parts]
    return replace(learned, thresholds=_thresholds(parts, scores))


def _quieted(
    learned: Learned, parts: Sequence[Part], signals: Sequence[dict[str, Scores]]
) -> dict[str, float]:
    """The first factor, moved so that `MOST_NOISE` holds at each length.

    A higher threshold would do that too, but would also cost articles that are plainly about business. A
    headline's known subject then earns the move back.
    """
    taxonomy, lengths, shifts = parts[0].batch.taxonomy, [], []
    formula = Formula(taxonomy, taxonomy.is_level_one, learned.industry, learned.level_one)
    for part, own in zip(parts, signals, strict=True):
        if (quiet := ~part.has_sector[:, 0]).sum() >= _FEWEST_QUIET:
            industry, level_one = formula.log_odds(own)
            best = sigmoid(level_one).max(axis=1)
            margins = _SHARPNESS * industry[:, 0] - logit(_LEAST_THRESHOLD / best)
            shifts.append(np.quantile(np.where(best > _LEAST_THRESHOLD, margins, -50)[quiet], 1 - MOST_NOISE))
            lengths.append(own["length"][quiet].mean())
    if len(lengths) < 2:
        return learned.industry
    weights = {name: _SHARPNESS * weight for name, weight in learned.industry.items()}
    credits = [_SUBJECT_CREDIT * (length == min(lengths)) for length in lengths]
    for names, values in (
        (("length", "bias"), np.negative(shifts)),
        ((f"{_SUBJECT}*length", _SUBJECT), credits),
    ):
        for name, change in zip(names, np.polyfit(lengths, values, 1).tolist(), strict=True):
            weights[name] = weights.get(name, 0) + change
    return {name: round(weight, 2) for name, weight in weights.items()}


def _thresholds(parts: Sequence[Part], scores: Sequence[Scores]) -> tuple[float, float]:
    """Those with the best weighted mean of the parts' F1."""
    taxonomy, pairs = parts[0].batch.taxonomy, list(zip(parts, scores, strict=True))
    first = taxonomy.is_level_one

    def quality(columns: Flags, upper: float, lower: float) -> float:
        total = 0.0
        for part, own in pairs:
            if (truth := part.truth & columns).any():
                chosen = (own >= lower) & (own >= upper)[:, taxonomy.roots] & part.known & columns
                total += part.weight * micro_f1(label_counts(truth, chosen))
        return total

    upper = max((t for t in _THRESHOLDS if t >= _LEAST_THRESHOLD), key=lambda t: quality(first, t, t))
    return upper, max(_THRESHOLDS, key=lambda lower: quality(~first, upper, lower))
