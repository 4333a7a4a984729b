"""Building a candidate model from a base and any choice of the evidence."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from msgspec.structs import replace

from classifier.corpus.labelling import known_cells
from classifier.features.terms import Keys, TermCounts, count_terms
from classifier.knowledge import Company, Distribution, Knowledge
from classifier.learning import bases, self_training, supervision
from classifier.learning.companies import KnowledgeBuilder, Lessons
from classifier.learning.company_evidence import fading, main_sectors
from classifier.learning.evidence import Article
from classifier.learning.listings import overrule
from classifier.learning.material import Choice, Material
from classifier.learning.reprints import reprinted
from classifier.model.file import Model
from classifier.stages.adapted import Adapted
from classifier.stages.batch import Scores
from classifier.stages.learned import Learned
from classifier.stages.odds import conditional_logits, logit, sigmoid
from classifier.stages.shift import ShiftStage
from classifier.stages.subject import SubjectStage
from classifier.starter.sources import starter_taxonomy
from classifier.text.words import WordTable
from classifier.training.measures import Flags

_WEIGHTS = {"correction": 2.0, "import": 1.0, "feed": 0.2}
_OLDEST_WEIGHT = 0.25
_STEADYING_ARTICLES, _STEADYING_WEIGHT = 1_000, 0.3
#: The probability of a company's only sector in an article about it, by evidence and by the operator's word.
_TAUGHT, _GIVEN = 0.85, 0.99


class Builder:
    def __init__(self, base: Model, material: Material) -> None:
        self.base, self.material, self.taxonomy = base, material, base.taxonomy
        self._shared = base.combination.is_learned()
        self._lessons = cache(self._learn_knowledge)
        self._stream_stage = cache(self._self_train)

    def build(self, choice: Choice) -> Model:
        stream = self._stream_stage(choice.stream_knowledge) if choice.self_training else None
        lessons = self._lessons(choice.batches, choice.stream_knowledge)
        knowledge, given = self._overruled(lessons.knowledge)
        examples = self.material.examples(choice.batches)
        base = bases.refitted(self.base, [article for article in examples if article.seen.is_labelled])
        if base is not self.base:
            examples = [article for article in examples if article.seen.source != "import"]
        taught = {id: sectors for id, sectors in lessons.taught.items() if id not in given}
        steps = {"stream": stream, "subject": _subject_stage(base, taught, _TAUGHT)}
        labels = self._supervise(bases.adapted(base, knowledge, steps), examples)
        # Else the terms would bring back the sectors that the operator has taken from a company.
        names = self._names_of([knowledge.by_id[id] for id in given])
        steps |= {"stream": stream and stream.without(names), "labels": labels and labels.without(names)}
        return bases.adapted(base, knowledge, steps | {"operator": _subject_stage(base, given, _GIVEN)})

    def _names_of(self, companies: list[Company]) -> Keys:
        """The stems of their names' distinctive words."""
        words = {
            word
            for company in companies
            for text in (company.name, *company.aliases)
            for word in text.split()
        }
        rare = (word for word in words if word.lower() not in self.material.ordinary_words)
        return np.setdiff1d(WordTable().read("", " ".join(rare)).stems, np.zeros(1, np.uint64))

    def _learn_knowledge(self, batches: frozenset[str], stream: bool) -> Lessons:
        builder = KnowledgeBuilder(
            base=self.base.knowledge,
            base_taxonomy=self.taxonomy if self._shared else starter_taxonomy(),
            taxonomy=self.taxonomy,
            own_descriptors={} if self._shared else self._own_descriptors,
            ordinary=self.material.ordinary_words,
            ids=self.material.ids,
            half_life=self.material.half_life,
        )
        return builder.build(self.material.evidence(batches, stream))

    def _overruled(self, knowledge: Knowledge) -> tuple[Knowledge, dict[str, Distribution]]:
        material = self.material
        return overrule(knowledge, material.listings, self.taxonomy, self._shared, material.ordinary_words)

    def _self_train(self, stream_knowledge: bool) -> ShiftStage | None:
        """The teacher has seen no label, so a bad batch cannot reach this stage."""
        stories = self.material.stories
        if len(stories) < self_training.FEWEST_ARTICLES or not isinstance(self.base.combination, Learned):
            return None
        knowledge = self._overruled(self._lessons(frozenset(), stream_knowledge).knowledge)[0]
        teacher = replace(self.base, knowledge=knowledge)
        terms, scores, rote = [], [], []
        for batch, decision in bases.decisions(teacher, _texts(stories)):
            terms += [count_terms(reading.words, self_training.SPEC) for reading in batch.readings]
            scores.append(decision.scores)
            rote.append(teacher.stages["rote"].scores(batch))
        margins = logit(np.vstack(scores)) - logit(self.base.thresholds)
        return self_training.self_train(
            self_training.Verdicts(terms, margins, np.vstack(rote)), self.taxonomy
        )

    def _supervise(self, model: Model, examples: list[Article]) -> ShiftStage | None:
        if not examples:
            return None
        others = self.material.stories[: 2 * _STEADYING_ARTICLES]
        copies = reprinted([a.seen for a in others], [a.seen for a in examples])
        steadying = [a for a, copy in zip(others, copies, strict=True) if not copy][:_STEADYING_ARTICLES]
        labelled = set(_texts(examples))
        texts = [*_texts(examples), *_texts(steadying), *(t for t in self._background if t not in labelled)]
        terms, scores, thresholds = [], [], model.thresholds
        if not isinstance(model.combination, Adapted):  # The offsets must be what this stage will be given.
            model = replace(model, combination=Adapted(model.combination, thresholds, ()))
        for batch, decision in bases.decisions(model, texts):
            terms += [count_terms(reading.words, supervision.SPEC) for reading in batch.readings]
            scores.append(decision.scores)
        all_scores = np.vstack(scores)
        targets = self._targets(examples, terms, all_scores, likely=all_scores >= thresholds / 2)
        return supervision.supervise(targets, thresholds)

    def _targets(
        self, examples: list[Article], terms: list[TermCounts], scores: Scores, likely: Flags
    ) -> supervision.Targets:
        """The examples come first, and the other articles only hold the model steady."""
        taxonomy, count = self.taxonomy, len(examples)
        offsets = conditional_logits(scores, taxonomy)
        wanted, weights = sigmoid(offsets), np.full(scores.shape, _STEADYING_WEIGHT)
        weights *= taxonomy.is_level_one | likely[:, taxonomy.roots]
        truth = taxonomy.indicators([article.seen.sectors for article in examples])
        known = known_cells(truth, taxonomy) & (taxonomy.is_level_one | truth[:, taxonomy.roots])
        # A feed's sector is one of an article's, and maybe not the only one.
        complete = np.array([[article.seen.is_labelled] for article in examples])
        known &= complete | truth
        kept = np.maximum(fading([a.seen.time for a in examples], self.material.half_life), _OLDEST_WEIGHT)
        trust = (kept * [_WEIGHTS[article.seen.source] for article in examples])[:, None]
        wanted[:count] = np.where(known, truth, wanted[:count])
        weights[:count] = np.where(known, trust, weights[:count] * ~complete)
        insisted = np.zeros(len(terms), bool)
        insisted[:count] = [article.seen.source == "correction" for article in examples]
        return supervision.Targets(terms, offsets, wanted, weights, insisted)

    @cached_property
    def _background(self) -> list[bases.Text]:
        return bases.background(self.base)

    @cached_property
    def _own_descriptors(self) -> dict[str, Distribution]:
        seen = (*self.material.observations, *(article.seen for article in self.material.labelled))
        stated = {key for one in seen for s in one.sightings if not s.known for key in s.descriptors}
        return bases.read_descriptors(self.base, sorted(stated & self.base.knowledge.descriptors.keys()))


def _subject_stage(base: Model, companies: dict[str, Distribution], surest: float) -> SubjectStage | None:
    thresholds = base.thresholds

    def floor(sector: str, share: float) -> float:
        return round(max(surest * share, float(thresholds[base.taxonomy.columns[sector]]) + 0.02), 3)

    floors = {
        id: {sector: floor(sector, shares[sector]) for sector in main_sectors(shares)}
        for id, shares in sorted(companies.items())
    }
    return SubjectStage(thresholds, floors) if floors else None


def _texts(articles: Sequence[Article]) -> list[bases.Text]:
    return [(article.title, article.text) for article in articles]
