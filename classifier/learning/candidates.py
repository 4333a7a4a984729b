"""Building a candidate model from a base and any choice of the evidence."""

from functools import cached_property

import numpy as np

from classifier.corpus.labelling import known_cells
from classifier.features.terms import Keys, TermCounts, count_terms
from classifier.knowledge import Company, Distribution
from classifier.learning import bases, supervision
from classifier.learning.companies import KnowledgeBuilder, LearnedKnowledge
from classifier.learning.company_evidence import fading, main_sectors
from classifier.learning.listings import overrule
from classifier.learning.material import Choice, Material, ObservedArticle, lacking
from classifier.learning.sources import learn_sources
from classifier.learning.verdict import Changes, CompanyChange
from classifier.model.file import Model
from classifier.stages.batch import Item, Scores
from classifier.stages.odds import conditional_logits, sigmoid
from classifier.stages.shift import ShiftStage
from classifier.stages.source import SourceStage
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

    def build(self, choice: Choice) -> Model:
        material, learned = self.material, self._learn_knowledge(choice)
        ordinary = material.ordinary_words
        knowledge, given = overrule(
            learned.knowledge, material.listings, self.taxonomy, self._shared, ordinary
        )
        knowledge = overrule(knowledge, lacking(knowledge, material.watched), self.taxonomy, False, ordinary)[
            0
        ]
        examples = material.examples(choice.batches)
        base = bases.refitted(self.base, [article for article in examples if article.seen.is_labelled])
        if base is not self.base:
            examples = [article for article in examples if article.seen.source != "import"]
        taught = {id: sectors for id, sectors in learned.taught.items() if id not in given}
        steps = {"source": self._sources(choice), "subject": _subject_stage(base, taught, _TAUGHT)}
        labels = self._supervise(bases.adapted(base, knowledge, steps), examples)
        # Else the terms would bring back the sectors that the operator has taken from a company.
        labels = labels and labels.without(self._names_of([knowledge.by_id[id] for id in given]))
        operator = _subject_stage(base, given, _GIVEN)
        return bases.adapted(base, knowledge, {**steps, "labels": labels, "operator": operator})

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

    def _learn_knowledge(self, choice: Choice) -> LearnedKnowledge:
        builder = KnowledgeBuilder(
            base=self.base.knowledge,
            base_taxonomy=self.taxonomy if self._shared else starter_taxonomy(),
            taxonomy=self.taxonomy,
            own_descriptors={} if self._shared else self._own_descriptors,
            ordinary=self.material.ordinary_words,
            ids=self.material.ids,
            half_life=self.material.half_life,
        )
        return builder.build(self.material.evidence(choice.batches, choice.stream))

    def _sources(self, choice: Choice) -> SourceStage | None:
        """With labels of the user's own, nothing says which share of a sector is unusual."""
        if not (self._shared and choice.stream):
            return None
        material, taxonomy = self.material, self.taxonomy
        labels = {
            article.seen.id: {taxonomy[sector].parent or sector: 1.0 for sector in article.seen.sectors}
            for article in material.labels(choice.batches)
            if not article.held_out
        }
        articles = (a._replace(sectors=labels[a.id]) if a.id in labels else a for a in material.sourced)
        given = dict(feed for batch, feed in material.feeds.items() if batch in choice.batches)
        return learn_sources(articles, given, taxonomy)

    def _supervise(self, model: Model, examples: list[ObservedArticle]) -> ShiftStage | None:
        if not examples:
            return None
        own = [article.item for article in examples]
        taught = {item[:2] for item in own}
        steadying = [article.item for article in self.material.unlabelled[0][:_STEADYING_ARTICLES]]
        items = own + [item for item in (*steadying, *self._background) if item[:2] not in taught]
        terms, scores, thresholds = [], [], model.thresholds
        for batch, decision in bases.decisions(bases.adjustable(model), items):
            terms += [count_terms(reading.words, supervision.SPEC) for reading in batch.readings]
            scores.append(decision.scores)
        all_scores = np.vstack(scores)
        targets = self._targets(examples, terms, all_scores, likely=all_scores >= thresholds / 2)
        return supervision.supervise(targets, thresholds)

    def _targets(
        self, examples: list[ObservedArticle], terms: list[TermCounts], scores: Scores, likely: Flags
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
    def _background(self) -> list[Item]:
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


def changes(old: Model, new: Model) -> Changes:
    """How a candidate's knowledge differs from the live model's."""
    before, after = old.knowledge.by_id, new.knowledge.by_id
    old_sectors, new_sectors = _main_sectors(old), _main_sectors(new)

    def change(company: Company) -> CompanyChange:
        id = company.id
        return CompanyChange(id, company.name, old_sectors.get(id, ()), new_sectors.get(id, ()))

    kept = [company for id, company in after.items() if id in before]
    return Changes(
        new_companies=tuple(change(company) for id, company in after.items() if id not in before),
        moved_companies=tuple(change(c) for c in kept if old_sectors[c.id] != new_sectors[c.id]),
        dropped_companies=tuple(change(company) for id, company in before.items() if id not in after),
        new_aliases=tuple(
            f"{a} = {c.name}" for c in kept for a in c.aliases if a not in before[c.id].aliases
        ),
        new_descriptors=tuple(
            key for key in new.knowledge.descriptors if key not in old.knowledge.descriptors
        ),
    )


def _main_sectors(model: Model) -> dict[str, tuple[str, ...]]:
    sectors = {company.id: main_sectors(company.sectors) for company in model.knowledge.companies}
    return sectors | {id: tuple(sorted(given)) for id, given in model.taught_companies.items()}
