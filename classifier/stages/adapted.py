"""A base model's decision, adjusted by what rebuilds have learned. With nothing learned it is the base's."""

from collections.abc import Mapping
from functools import cached_property
from typing import cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from classifier.features.terms import Keys, Vocabulary
from classifier.knowledge import Distribution
from classifier.reading import Reading
from classifier.stages.batch import Batch, Scores, sigmoid
from classifier.stages.combine import Decision, Pipeline, Stage, Union
from classifier.stages.learned import Learned
from classifier.stages.linear import strongest_terms
from classifier.taxonomy import Taxonomy

#: No base is so sure that labels cannot change its mind.
_SUREST = 1e-4
_FAINT = 0.1
_LEAST_SALIENCE = 0.4
_SHARE_OF_TOP = 0.8


def logit(probabilities: Scores) -> Scores:
    clipped = probabilities.clip(_SUREST, 1 - _SUREST)
    return np.asarray(np.log(clipped / (1 - clipped)))


def conditional_logits(scores: Scores, taxonomy: Taxonomy, least_parent: float = 1e-12) -> Scores:
    """The log-odds of each level-I sector, and of each level-II sector given its parent."""
    parents = np.where(taxonomy.is_level_one, 1, scores[:, taxonomy.roots])
    return logit(scores / np.maximum(parents, least_parent))


def joint_scores(logits: Scores, taxonomy: Taxonomy) -> Scores:
    own = sigmoid(logits)
    return own * np.where(taxonomy.is_level_one, 1, own[:, taxonomy.roots])


def is_subject(salience: float, top: float) -> bool:
    """Whether the article is about a company, where `top` is the salience of its first."""
    return salience >= max(_LEAST_SALIENCE, _SHARE_OF_TOP * top)


class ShiftStage(Struct, frozen=True, dict=True, tag="shift"):
    """A linear function of an article's terms, added to the log-odds."""

    thresholds: NDArray[np.float64]
    vocabulary: Vocabulary
    #: Terms by sectors.
    weights: csr_array
    intercepts: NDArray[np.float32]
    #: An article with this many terms gets half of the shift, and a shorter one next to none.
    half_terms: int = 0

    def adjust(self, batch: Batch, logits: Scores) -> Scores:
        return logits + self._shifts(batch)

    def scores(self, batch: Batch) -> Scores:
        return sigmoid(self._shifts(batch))

    def evidence(self, batch: Batch, row: int, column: int) -> list[str]:
        return strongest_terms(self._own(batch), row, self._by_sector, column)

    def without(self, stems: Keys) -> "ShiftStage":
        """With no weight on the terms that hold one of these stems."""
        first, second = np.divmod(self.vocabulary.keys, np.uint64(2**32))
        kept = ~(np.isin(first, stems) | np.isin(second, stems))
        return self if kept.all() else replace(self, weights=csr_array(self.weights.multiply(kept[:, None])))

    def _shifts(self, batch: Batch) -> Scores:
        def compute() -> Scores:
            vectors = self._own(batch).vectors
            squares = np.diff(vectors.indptr).astype(float)[:, None] ** 2
            shifts: Scores = (vectors @ self.weights).toarray() + self.intercepts
            return np.asarray(shifts * squares / np.maximum(squares + self.half_terms**2, 1))

        return batch.once(self, compute)

    def _own(self, batch: Batch) -> Batch:
        return batch.once(
            self.vocabulary, lambda: Batch(batch.readings, batch.taxonomy, batch.knowledge, self.vocabulary)
        )

    @cached_property
    def _by_sector(self) -> csc_array:
        return self.weights.tocsc()


class SubjectStage(Struct, frozen=True, tag="subject"):
    """An article about one of these companies gets its sectors, even if nothing but the name says so."""

    thresholds: NDArray[np.float64]
    #: By company id, the probability of each of its main sectors in an article about it.
    companies: dict[str, Distribution]

    def adjust(self, batch: Batch, logits: Scores) -> Scores:
        scores = self.scores(batch)
        return np.where(scores > 0, np.maximum(logits, conditional_logits(scores, batch.taxonomy)), logits)

    def scores(self, batch: Batch) -> Scores:
        def compute() -> Scores:
            scores = np.zeros((len(batch.readings), len(batch.taxonomy)))
            for row, reading in zip(scores, batch.readings, strict=True):
                for _, sectors in self.subjects(reading):
                    for sector, probability in sectors.items():
                        column = batch.taxonomy.columns[sector]
                        row[column] = max(row[column], probability)
            return scores

        return batch.once(self, compute)

    def evidence(self, batch: Batch, row: int, column: int) -> list[str]:
        sector = batch.taxonomy.ids[column]
        return [name for name, sectors in self.subjects(batch.readings[row]) if sector in sectors]

    def subjects(self, reading: Reading) -> list[tuple[str, Distribution]]:
        return [
            (company.name, self.companies[company.id])
            for company in reading.companies
            if company.id in self.companies and is_subject(company.salience, reading.companies[0].salience)
        ]


class Adapted(Struct, frozen=True, tag="adapted"):
    base: Pipeline | Union | Learned
    #: The base's thresholds, by sector.
    thresholds: NDArray[np.float64]
    #: The stages that adjust it, in order.
    steps: tuple[str, ...]

    def decide(self, stages: Mapping[str, Stage], batch: Batch) -> Decision:
        taxonomy = batch.taxonomy
        base = self.base.decide({name: s for name, s in stages.items() if name not in self.steps}, batch)
        # Where children are scored by themselves, the ratio of two faint scores says nothing.
        least_parent = 1e-12 if isinstance(self.base, Learned) else _FAINT
        logits = conditional_logits(base.scores, taxonomy, least_parent)
        before = joint_scores(logits, taxonomy)
        for name in self.steps:
            logits = cast(ShiftStage | SubjectStage, stages[name]).adjust(batch, logits)
        scores = joint_scores(logits, taxonomy)
        # A base may choose by more than thresholds, so its choice stands until the score moves against it.
        clears = scores >= self.thresholds
        chosen = np.where(base.chosen, clears | (scores >= before), clears & (scores > before))
        chosen &= chosen[:, taxonomy.roots]
        backing = {name: backed & chosen for name, backed in base.backing.items()}
        for name in self.steps:
            own, stage = stages[name].scores(batch), stages[name]
            lifted = chosen & ~base.chosen & (own > 0.5)
            backing[name] = lifted | (chosen & (own >= stage.thresholds))
        # A child may rise with its parent alone, and then owes that to the parent's stages.
        unbacked = chosen & ~np.logical_or.reduce(list(backing.values()))
        backing = {name: own | (unbacked & own[:, taxonomy.roots]) for name, own in backing.items()}
        return Decision(scores, chosen, backing)
