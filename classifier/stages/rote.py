"""The rote stage: sectors looked up from an article's companies and descriptors (thesis 7.1)."""

from collections import Counter
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from classifier.companies.descriptors import Descriptor
from classifier.companies.finder import NamedCompany, prominence
from classifier.knowledge import Distribution, Knowledge
from classifier.reading import Reading
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage, check_sectors
from classifier.taxonomy import Taxonomy

Variant = Literal["name", "descriptor", "name+desc", "name~desc", "name+name~desc"]
_DESCRIPTOR_SCALE = 4.0


class Vote(NamedTuple):
    #: The company or descriptor, as the article has it.
    text: str
    weight: float
    sectors: Distribution
    headline: bool = False


class Tally(NamedTuple):
    """Each article's votes, and their weighted sums by sector."""

    votes: list[list[Vote]]
    companies: Scores
    descriptors: Scores
    #: The vote of the most salient company, if the headline names it.
    subject: Scores
    total: Scores


class RoteStage(Stage, frozen=True, tag="rote"):
    """Eq. 10 (`name`), 12 (`name+desc`), 14 (`name~desc`) and 15 (`name+name~desc`).

    With `salience`, each term of the mean is weighted by how prominent its company or descriptor is.
    """

    variant: Variant = "name+desc"
    garbage_threshold: float = 3.0
    salience: bool = True
    reads_terms: ClassVar[bool] = False

    def scores(self, batch: ArticleBatch) -> Scores:
        tally = self._tally(batch)
        return (tally.companies + tally.descriptors) / np.maximum(tally.total, 1e-9)

    def signals(self, batch: ArticleBatch) -> dict[str, Scores]:
        tally = self._tally(batch)
        return {
            "companies": np.tanh(np.sqrt(tally.companies)),
            "descriptors": np.tanh(np.sqrt(tally.descriptors)),
            # One faint vote is unanimous, and should not look it.
            "share": (tally.companies + tally.descriptors) / (tally.total + 0.5),
            "subject": tally.subject,
            # The same vote undivided, for a company that is in several sectors.
            "whole_subject": np.minimum(tally.subject @ batch.taxonomy.is_level_one, 1)[:, None],
        }

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        sector = batch.taxonomy.ids[column]
        votes = (vote for vote in self._tally(batch).votes[row] if sector in vote.sectors)
        backing = sorted(((vote.weight * vote.sectors[sector], vote.text) for vote in votes), reverse=True)
        return [text for weight, text in backing[:3] if weight >= backing[0][0] / 4]

    def check(self, taxonomy: Taxonomy, knowledge: Knowledge) -> None:
        check_sectors(taxonomy, knowledge.descriptors.values(), (c.sectors for c in knowledge.companies))

    def _tally(self, batch: ArticleBatch) -> Tally:
        return batch.once(self, lambda: self._count(batch))

    def _count(self, batch: ArticleBatch) -> Tally:
        columns, knowledge, rows = batch.taxonomy.columns, batch.knowledge, len(batch.readings)
        companies, descriptors, subject = np.zeros((3, rows, len(columns)))
        tally = Tally([], companies, descriptors, subject, np.zeros((rows, 1)))
        for row, reading in enumerate(batch.readings):
            named, described = (
                self._company_votes(reading, knowledge),
                self._descriptor_votes(reading, knowledge),
            )
            for sums, votes in (
                (companies[row], named),
                (descriptors[row], described),
                (subject[row], [vote for vote in named[:1] if vote.headline]),
            ):
                for _, weight, sectors, _ in votes:
                    for sector, share in sectors.items():
                        sums[columns[sector]] += weight * share
            tally.votes.append(named + described)
            tally.total[row] = sum(vote.weight for vote in tally.votes[-1])
        return tally

    def _company_votes(self, reading: Reading, knowledge: Knowledge) -> list[Vote]:
        votes: list[Vote] = []
        if self.variant == "descriptor":
            return votes
        for company in reading.companies:
            distributions = []
            known = knowledge.by_id.get(company.id)
            if known and known.support >= self.garbage_threshold:
                if self.variant != "name~desc" and known.sectors:
                    distributions.append(known.sectors)
                if "~" in self.variant:
                    distributions.append(knowledge.sectors_by_descriptors(known.descriptors))
            if self.salience and not distributions:
                distributions += filter(None, [knowledge.sectors_by_descriptors(descriptor_shares(company))])
            weight = company.salience if self.salience else 1.0
            headline = company.mentions[0].start < reading.words.body
            votes += [Vote(company.name, weight, sectors, headline) for sectors in distributions]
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
        firsts: dict[str, Descriptor] = {}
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
