"""The rote stage: sectors looked up from an article's companies and descriptors (thesis 7.1)."""

from typing import ClassVar, NamedTuple

import numpy as np

from classifier.knowledge import Knowledge
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage, check_sectors
from classifier.stages.votes import Variant, Vote, add_votes, company_votes, descriptor_votes, strongest_votes
from classifier.taxonomy import Taxonomy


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
        return strongest_votes(self._tally(batch).votes[row], batch.taxonomy.ids[column])

    def check(self, taxonomy: Taxonomy, knowledge: Knowledge) -> None:
        check_sectors(taxonomy, knowledge.descriptors.values(), (c.sectors for c in knowledge.companies))

    def _tally(self, batch: ArticleBatch) -> Tally:
        return batch.once(self, lambda: self._count(batch))

    def _count(self, batch: ArticleBatch) -> Tally:
        columns, knowledge, votes = batch.taxonomy.columns, batch.knowledge, []
        cells: dict[int, float] = {}
        for row, reading in enumerate(batch.readings):
            named = company_votes(reading, knowledge, self.variant, self.garbage_threshold, self.salience)
            described = []
            if self.variant in ("descriptor", "name+desc"):
                described = descriptor_votes(reading, knowledge, self.salience)
            subject = [vote for vote in named[:1] if vote.headline]
            for kind, own in enumerate((named, described, subject)):
                add_votes(own, columns, (kind * len(batch.readings) + row) * len(columns), cells)
            votes.append(named + described)
        sums = np.zeros((3, len(votes), len(columns)))
        sums.put(list(cells), list(cells.values()))
        totals = np.array([sum([vote.weight for vote in own]) for own in votes], float)
        return Tally(votes, sums[0], sums[1], sums[2], totals[:, None])
