"""The rote stage: sectors looked up from an article's companies and descriptors (thesis 7.1)."""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.companies.finder import NamedCompany, prominence
from classifier.knowledge import Distribution, Knowledge
from classifier.reading import Reading
from classifier.stages.batch import Batch, Scores, sigmoid

Variant = Literal["name", "descriptor", "name+desc", "name~desc", "name+name~desc"]
_DESCRIPTOR_SCALE = 4.0


class Vote(NamedTuple):
    #: The company or descriptor, as the article has it.
    text: str
    weight: float
    sectors: Distribution


class RoteStage(Struct, frozen=True, tag="rote"):
    """Eq. 10 (`name`), 12 (`name+desc`), 14 (`name~desc`) and 15 (`name+name~desc`).

    With `salience`, each term of the mean is weighted by how prominent its company or descriptor is.
    """

    thresholds: NDArray[np.float64]
    variant: Variant = "name+desc"
    garbage_threshold: float = 3.0
    salience: bool = True
    #: Slope and intercept of a sigmoid that turns a share of the votes into a probability.
    platt: tuple[float, float] | None = None

    def scores(self, batch: Batch) -> Scores:
        companies, descriptors, total = self.tallies(batch)
        shares = (companies + descriptors) / np.maximum(total, 1e-9)
        return sigmoid(self.platt[0] * shares + self.platt[1]) * (shares > 0) if self.platt else shares

    def signals(self, batch: Batch) -> dict[str, Scores]:
        companies, descriptors, total = self.tallies(batch)
        # One faint vote is unanimous, and should not look it.
        share = (companies + descriptors) / (total + 0.5)
        return {"companies": np.sqrt(companies), "descriptors": np.sqrt(descriptors), "share": share}

    def tallies(self, batch: Batch) -> tuple[Scores, Scores, Scores]:
        """The companies' votes for each sector, the descriptors', and each article's total weight."""
        return batch.once(self, lambda: self._count(batch))[1]

    def evidence(self, batch: Batch, row: int, column: int) -> list[str]:
        sector = batch.taxonomy.ids[column]
        votes = batch.once(self, lambda: self._count(batch))[0][row]
        backing = sorted(
            ((v.weight * v.sectors[sector], v.text) for v in votes if sector in v.sectors), reverse=True
        )
        return [text for weight, text in backing[:3] if weight >= backing[0][0] / 4]

    def _count(self, batch: Batch) -> tuple[list[list[Vote]], tuple[Scores, Scores, Scores]]:
        columns = batch.taxonomy.columns
        tallies = np.zeros((2, len(batch.readings), len(columns)))
        totals = np.zeros((len(batch.readings), 1))
        all_votes = []
        for row, reading in enumerate(batch.readings):
            kinds = (
                self._company_votes(reading, batch.knowledge),
                self._descriptor_votes(reading, batch.knowledge),
            )
            for tally, votes in zip(tallies[:, row], kinds, strict=True):
                for _, weight, sectors in votes:
                    for sector, share in sectors.items():
                        tally[columns[sector]] += weight * share
            all_votes.append(kinds[0] + kinds[1])
            totals[row] = sum(vote.weight for vote in all_votes[-1])
        return all_votes, (tallies[0], tallies[1], totals)

    def _company_votes(self, reading: Reading, knowledge: Knowledge) -> list[Vote]:
        votes: list[Vote] = []
        if self.variant == "descriptor":
            return votes
        for company in reading.companies:
            weight = company.salience if self.salience else 1.0
            known = knowledge.by_id.get(company.id)
            if known and known.support >= self.garbage_threshold:
                if self.variant != "name~desc" and known.sectors:
                    votes.append(Vote(company.name, weight, known.sectors))
                if "~" in self.variant:
                    votes.append(
                        Vote(company.name, weight, knowledge.sectors_by_descriptors(known.descriptors))
                    )
            elif self.salience and (sectors := knowledge.sectors_by_descriptors(descriptor_shares(company))):
                votes.append(Vote(company.name, weight, sectors))
        return votes

    def _descriptor_votes(self, reading: Reading, knowledge: Knowledge) -> list[Vote]:
        if self.variant not in ("descriptor", "name+desc"):
            return []
        # The "bank" that describes a quoted analyst's employer says nothing about the story.
        cited = {
            mention.context.descriptor.end
            for company in reading.companies
            for mention in company.mentions
            if mention.context.descriptor and mention.context.cited and self.salience
        }
        weights: dict[str, float] = {}
        firsts = {}
        for descriptor in reading.descriptors:
            for key in descriptor.keys:
                if key in knowledge.descriptors and descriptor.end not in cited:
                    weights[key] = weights.get(key, 0.0) + prominence(descriptor.start, reading.words)
                    firsts.setdefault(key, descriptor)
        return [
            Vote(
                firsts[key].text(reading.words),
                weight / (weight + _DESCRIPTOR_SCALE) if self.salience else 1.0,
                knowledge.descriptors[key],
            )
            for key, weight in weights.items()
        ]


def descriptor_shares(company: NamedCompany) -> Distribution:
    """P(d|c) within one article."""
    keys = [key for descriptor in company.descriptors for key in descriptor.keys] or company.name_keys
    return {key: count / len(keys) for key, count in Counter(keys).items()}
