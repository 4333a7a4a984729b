"""Building a candidate model from a base and any choice of the evidence."""

from functools import cached_property

import numpy as np

from classifier.features.terms import Keys
from classifier.knowledge import Company, Distribution
from classifier.learning import bases
from classifier.learning.company_table.applying import apply_rows, apply_watched
from classifier.learning.knowledge.builder import KnowledgeBuilder, LearnedKnowledge
from classifier.learning.knowledge.votes import main_sectors
from classifier.learning.label_stage import learn_labels
from classifier.learning.material import Choice, Material
from classifier.learning.source_stage import learn_sources
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.stages.source import SourceStage
from classifier.stages.subject import SubjectStage
from classifier.starter.sources import starter_taxonomy
from classifier.text.words import WordTable

#: The probability of a company's only sector in an article about it, by evidence and by the operator's word.
_TAUGHT, _GIVEN = 0.85, 0.99


class CandidateBuilder:
    def __init__(self, base: Model, material: Material) -> None:
        self._base, self._material, self._own_labels = base, material, bases.has_own_labels(base)

    def build(self, choice: Choice) -> Model:
        """The base with new knowledge, and the stages `source`, `subject`, `labels` and `operator`."""
        material, ordinary = self._material, self._material.ordinary_words
        learned = self._learn_knowledge(choice)
        knowledge, given = apply_rows(learned.knowledge, material.table, ordinary, self._own_labels)
        knowledge = apply_watched(knowledge, material.watched, ordinary)

        examples = material.examples(choice.batches)
        base = bases.refitted(self._base, [article for article in examples if article.seen.is_labelled])
        if base is not self._base:  # It has learned the imports. Corrections must still come out right.
            examples = [article for article in examples if article.seen.source != "import"]
        taught = {id: sectors for id, sectors in learned.taught.items() if id not in given}
        steps = {"source": self._source_stage(choice), "subject": _subject_stage(base, taught, _TAUGHT)}

        labels = None
        if examples:
            so_far = bases.adapted(base, knowledge, steps)
            labels = learn_labels(so_far, examples, self._steadying, material.half_life)
        if labels:  # Else its terms would bring back the sectors that the operator has taken from a company.
            labels = labels.without(self._name_stems([knowledge.by_id[id] for id in given]))
        operator = _subject_stage(base, given, _GIVEN)
        return bases.adapted(base, knowledge, {**steps, "labels": labels, "operator": operator})

    def _learn_knowledge(self, choice: Choice) -> LearnedKnowledge:
        base, material = self._base, self._material
        builder = KnowledgeBuilder(
            base=base.knowledge,
            base_taxonomy=starter_taxonomy() if self._own_labels else base.taxonomy,
            taxonomy=base.taxonomy,
            own_descriptors=self._own_descriptors if self._own_labels else {},
            ordinary=material.ordinary_words,
            ids=material.ids,
            half_life=material.half_life,
        )
        return builder.build(material.observations_for(choice))

    def _source_stage(self, choice: Choice) -> SourceStage | None:
        """With labels of the user's own, nothing says which share of a sector is unusual."""
        if self._own_labels or not choice.stream:
            return None
        material, taxonomy = self._material, self._base.taxonomy
        labels = {
            article.seen.id: {taxonomy[sector].parent or sector: 1.0 for sector in article.seen.sectors}
            for article in material.labels(choice.batches)
            if not article.held_out
        }
        articles = (a._replace(sectors=labels[a.id]) if a.id in labels else a for a in material.sourced)
        given = dict(feed for batch, feed in material.feeds.items() if batch in choice.batches)
        return learn_sources(articles, given, taxonomy)

    def _name_stems(self, companies: list[Company]) -> Keys:
        """Of the distinctive words in their names."""
        words = {word for c in companies for text in (c.name, *c.aliases) for word in text.split()}
        rare = (word for word in words if word.lower() not in self._material.ordinary_words)
        return np.setdiff1d(WordTable().read("", " ".join(rare)).stems, np.zeros(1, np.uint64))

    @cached_property
    def _steadying(self) -> list[Item]:
        return self._material.steadying + bases.background(self._base)

    @cached_property
    def _own_descriptors(self) -> dict[str, Distribution]:
        seen = (*self._material.observations, *(article.seen for article in self._material.labelled))
        stated = {key for one in seen for s in one.sightings if not s.known for key in s.descriptors}
        return bases.read_descriptors(self._base, sorted(stated & self._base.knowledge.descriptors.keys()))


def _subject_stage(base: Model, companies: dict[str, Distribution], surest: float) -> SubjectStage | None:
    """Each of a company's main sectors gets a probability that clears its threshold."""

    def probability(sector: str, share: float) -> float:
        return round(max(surest * share, float(base.thresholds[base.taxonomy.columns[sector]]) + 0.02), 3)

    probabilities = {
        id: {sector: probability(sector, shares[sector]) for sector in main_sectors(shares)}
        for id, shares in sorted(companies.items())
    }
    return SubjectStage(base.thresholds, probabilities) if probabilities else None
