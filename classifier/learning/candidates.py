"""Building a candidate model from a base and any choice of the evidence."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from classifier.corpus.labelling import known_cells
from classifier.features.terms import TermCounts, TermSpec, count_terms
from classifier.knowledge import Distribution, Knowledge
from classifier.learning import self_training, supervision
from classifier.learning.companies import KnowledgeBuilder, Lessons
from classifier.learning.dossier import main_sectors
from classifier.learning.evidence import MOST_CHARACTERS, Article, Observation
from classifier.learning.listings import Listing, overrule
from classifier.learning.reprints import originals, reprinted
from classifier.model import Model
from classifier.reading import Reader
from classifier.stages.adapted import Adapted, ShiftStage, SubjectStage, conditional_logits, logit
from classifier.stages.batch import Batch, Scores, sigmoid
from classifier.stages.combine import Decision, Union
from classifier.stages.learned import Learned
from classifier.starter.sources import starter_briefs, starter_taxonomy
from classifier.taxonomy import Taxonomy
from classifier.training import carried

Text = tuple[str, str]

_WEIGHTS = {"correction": 2.0, "import": 1.0, "feed": 0.2}
_MOST_FROM_A_FEED = 300
_STEADYING_ARTICLES, _STEADYING_WEIGHT = 1_000, 0.3
_BACKGROUND_ARTICLES = 2_500
_BATCH = 128
_SMALL_WORD = re.compile(r"(?<= )[a-z]{2,}(?=[ ,])")


@dataclass(frozen=True)
class Material:
    """All that a rebuild may learn from."""

    #: Unlabelled articles and those of feeds with a sector, cut down to what they say about companies.
    observations: Sequence[Observation]
    #: The latest of them with their text, newest first.
    recent: Sequence[Article]
    #: Oldest first. An article may have a label in several batches.
    labelled: Sequence[Article]
    listings: Sequence[Listing]
    half_life: float

    def labels(self, batches: Collection[str]) -> list[Article]:
        """Each article's last label in these batches."""
        return list({a.seen.id: a for a in self.labelled if a.seen.batch in batches}.values())


@dataclass(frozen=True)
class Choice:
    """The evidence that one candidate uses. The operator's companies are in every one."""

    batches: frozenset[str]
    stream_knowledge: bool = True
    self_training: bool = True


def decisions(model: Model, texts: Sequence[Text]) -> Iterator[tuple[Batch, Decision]]:
    reader = Reader(model.knowledge)
    for start in range(0, len(texts), _BATCH):
        part = texts[start : start + _BATCH]
        batch = model.batch([reader.read(title, text[:MOST_CHARACTERS]) for title, text in part])
        yield batch, model.decide(batch)


def has_starter_sectors(model: Model) -> bool:
    """Whether the knowledge base's sectors are the model's own. They are not after `train`."""
    combination = model.combination
    return isinstance(combination.base if isinstance(combination, Adapted) else combination, Learned)


class Builder:
    def __init__(self, base: Model, material: Material) -> None:
        self.base, self.material, self.taxonomy = base, material, base.taxonomy
        self._shared = has_starter_sectors(base)
        self._thresholds = _thresholds(base)
        self._recent = [material.recent[i] for i in originals([a.seen for a in material.recent])]
        self._lessons = cache(self._learn_knowledge)
        self._stream_stage = cache(self._self_train)

    def build(self, choice: Choice) -> Model:
        lessons = self._lessons(choice.batches, choice.stream_knowledge)
        knowledge, given = self._overruled(lessons.knowledge)
        steps: dict[str, ShiftStage | SubjectStage | None] = {
            "stream": self._stream_stage(choice.stream_knowledge) if choice.self_training else None,
            "subject": self._subject_stage({i: s for i, s in lessons.taught.items() if i not in given}, 0.85),
        }
        steps["labels"] = self._supervise(self._adapted(knowledge, steps), choice.batches)
        steps["operator"] = self._subject_stage(given, 0.99)
        return self._adapted(knowledge, steps)

    def _learn_knowledge(self, batches: frozenset[str], stream: bool) -> Lessons:
        labels = self.material.labels(batches)
        # A held-out article may confirm a name, but its label stays unseen.
        hidden = self._held_out(labels)
        observations = [_unlabelled(a.seen) if out else a.seen for a, out in zip(labels, hidden, strict=True)]
        labelled = {article.seen.id for article in labels}
        observations += [
            seen if seen.batch in batches else _unlabelled(seen)
            for seen in self.material.observations
            if seen.id not in labelled and (stream or seen.batch in batches)
        ]
        builder = KnowledgeBuilder(
            self.base.knowledge,
            self.taxonomy if self._shared else starter_taxonomy(),
            self.taxonomy,
            self._translate,
            self._ordinary,
            self.material.half_life,
        )
        return builder.build(observations)

    def _self_train(self, stream_knowledge: bool) -> ShiftStage | None:
        """The teacher has seen no label, so a bad batch cannot reach this stage."""
        few = len(self._recent) < self_training.FEWEST_ARTICLES
        if few or not isinstance(self.base.combination, Learned):
            return None
        knowledge = self._overruled(self._lessons(frozenset(), stream_knowledge).knowledge)[0]
        teacher = replace(self.base, knowledge=knowledge)
        terms, scores, rote = [], [], []
        for batch, decision in decisions(teacher, _texts(self._recent)):
            terms += _terms(batch, self_training.SPEC)
            scores.append(decision.scores)
            rote.append(teacher.stages["rote"].scores(batch))
        margins = logit(np.vstack(scores)) - logit(self._thresholds)
        return self_training.self_train(
            self_training.Verdicts(terms, margins, np.vstack(rote)), self.taxonomy
        )

    def _supervise(self, model: Model, batches: frozenset[str]) -> ShiftStage | None:
        examples = self._examples(batches)
        if not examples:
            return None
        others = self._recent[: 2 * _STEADYING_ARTICLES]
        copies = reprinted([a.seen for a in others], [a.seen for a in examples])
        steadying = [a for a, copy in zip(others, copies, strict=True) if not copy][:_STEADYING_ARTICLES]
        taught = set(_texts(examples))
        texts = [*_texts(examples), *_texts(steadying), *(t for t in self._background if t not in taught)]
        terms, scores = [], []
        for batch, decision in decisions(model, texts):
            terms += _terms(batch, supervision.SPEC)
            scores.append(decision.scores)
        targets = self._targets(examples, terms, np.vstack(scores))
        return supervision.supervise(targets, len(examples), self._thresholds)

    def _examples(self, batches: frozenset[str]) -> list[Article]:
        """Most trusted and newest first, with no reprint and nothing held out."""
        labels = self.material.labels(batches)
        ids, from_feed = {article.seen.id for article in labels}, Counter[str]()
        examples = sorted(labels, key=lambda article: article.seen.source == "correction")[::-1]
        for article in self._recent:
            if article.seen.batch in batches and article.seen.id not in ids:
                from_feed[article.seen.batch] += 1
                examples += [article] if from_feed[article.seen.batch] <= _MOST_FROM_A_FEED else []
        examples = [a for a, out in zip(examples, self._held_out(examples), strict=True) if not out]
        return [examples[place] for place in originals([article.seen for article in examples])]

    def _targets(
        self, examples: list[Article], terms: list[TermCounts], scores: Scores
    ) -> supervision.Targets:
        taxonomy, count = self.taxonomy, len(examples)
        offsets = conditional_logits(scores, taxonomy)
        wanted, weights = sigmoid(offsets), np.full(scores.shape, _STEADYING_WEIGHT)
        likely = scores >= self._thresholds / 2
        weights *= taxonomy.is_level_one | likely[:, taxonomy.roots]
        truth = taxonomy.indicators([article.seen.sectors for article in examples])
        known = known_cells(truth, taxonomy) & (taxonomy.is_level_one | truth[:, taxonomy.roots])
        # A feed's sector is one of an article's, and maybe not the only one.
        complete = np.array([[article.seen.is_labelled] for article in examples])
        known &= complete | truth
        trust = np.array([[_WEIGHTS[article.seen.source]] for article in examples])
        wanted[:count] = np.where(known, truth, wanted[:count])
        weights[:count] = np.where(known, trust, weights[:count] * ~complete)
        insisted = np.zeros(len(terms), bool)
        insisted[:count] = [article.seen.source == "correction" for article in examples]
        return supervision.Targets(terms, offsets, wanted, weights, insisted)

    def _held_out(self, articles: Sequence[Article]) -> list[bool]:
        held = [article.seen for article in self.material.labelled if article.held_out]
        return reprinted([article.seen for article in articles], held)

    def _subject_stage(self, companies: dict[str, Distribution], surest: float) -> SubjectStage | None:
        def floor(sector: str, share: float) -> float:
            threshold = float(self._thresholds[self.taxonomy.columns[sector]])
            return round(max(surest * share, threshold + 0.02), 3)

        floors = {
            id: {sector: floor(sector, shares[sector]) for sector in main_sectors(shares)}
            for id, shares in sorted(companies.items())
            if shares
        }
        return SubjectStage(self._thresholds, floors) if floors else None

    def _overruled(self, knowledge: Knowledge) -> tuple[Knowledge, dict[str, Distribution]]:
        return overrule(knowledge, self.material.listings, self.taxonomy, self._shared, self._ordinary)

    def _adapted(self, knowledge: Knowledge, steps: dict[str, ShiftStage | SubjectStage | None]) -> Model:
        base, combination = self.base, self.base.combination
        # A rebuilt model can be another home's base.
        stages = {
            f"{name}-{len(base.stages)}" if name in base.stages else name: stage
            for name, stage in steps.items()
            if stage is not None
        }
        if isinstance(combination, Adapted):
            combination = replace(combination, steps=(*combination.steps, *stages))
        elif stages:
            combination = Adapted(combination, self._thresholds, tuple(stages))
        return replace(base, knowledge=knowledge, stages=base.stages | stages, combination=combination)

    @cached_property
    def _background(self) -> list[Text]:
        """Articles of every sector, none of them an anchor, on which the base should keep its mind."""
        corpus = [] if self._shared else carried.carried_corpus(self.base)
        anchors = {(d.title, d.text) for d in carried.anchors(self.base)}
        texts = [t for d in corpus or starter_briefs("train") if (t := (d.title, d.text)) not in anchors]
        return texts[:: 1 + len(texts) // _BACKGROUND_ARTICLES]

    @cached_property
    def _ordinary(self) -> frozenset[str]:
        texts = [brief.text for brief in starter_briefs("train")] + [a.text for a in self._recent[:3_000]]
        counts = Counter(word for text in texts for word in set(_SMALL_WORD.findall(text)))
        return frozenset(word for word, count in counts.items() if count > 1)

    @cached_property
    def _translations(self) -> dict[str, Distribution]:
        """What a model of other labels makes of each descriptor that the evidence states."""
        seen = (*self.material.observations, *(article.seen for article in self.material.labelled))
        stated = {key for one in seen for s in one.sightings if not s.known for key in s.descriptors}
        keys = sorted(stated & self.base.knowledge.descriptors.keys())
        texts = [(f"{key} company", f"The {key} company is a {key} group.") for key in keys]
        rows = (row for _, decision in decisions(self.base, texts) for row in decision.chosen)
        return {key: _named(row, self.taxonomy) for key, row in zip(keys, rows, strict=True)}

    def _translate(self, key: str) -> Distribution:
        return self._translations.get(key, {})


def _named(chosen: NDArray[np.bool_], taxonomy: Taxonomy) -> Distribution:
    return {taxonomy.ids[column]: 1.0 for column in np.flatnonzero(chosen)}


def _thresholds(model: Model) -> NDArray[np.float64]:
    combination = model.combination
    if isinstance(combination, Adapted):
        return combination.thresholds
    if isinstance(combination, Learned):
        return np.where(model.taxonomy.is_level_one, *combination.thresholds).astype(np.float64)
    names = combination.members if isinstance(combination, Union) else combination.order
    lowest = np.min([model.stages[name].thresholds for name in names], axis=0)
    return np.where((lowest > 0) & (lowest < 0.95), lowest, 0.5)


def _unlabelled(seen: Observation) -> Observation:
    return seen if seen.source == "stream" else replace(seen, source="stream", sectors=())


def _texts(articles: Sequence[Article]) -> list[Text]:
    return [(article.title, article.text) for article in articles]


def _terms(batch: Batch, spec: TermSpec) -> list[TermCounts]:
    return [count_terms(reading.words, spec) for reading in batch.readings]
