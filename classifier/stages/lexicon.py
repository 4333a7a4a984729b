"""The lexicon stage: how densely an article uses each sector's typical words."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.interface import Stage
from classifier.stages.term_weights import TermWeights

#: Tokens added to every article's length, so that one word does not decide a headline.
_LENGTH_PRIOR = 60


class LexiconStage(Stage, frozen=True, tag="lexicon"):
    #: Terms by sectors, then by `registers`.
    weights: csr_array
    #: Kinds of writing that are no sector, such as general economics.
    registers: tuple[str, ...]

    def scores(self, batch: ArticleBatch) -> Scores:
        return np.tanh(self._densities(batch)[:, : len(batch.taxonomy)])

    def signals(self, batch: ArticleBatch) -> dict[str, Scores]:
        roots, sectors = np.tanh(np.sqrt(self._densities(batch))), len(batch.taxonomy)
        general = {name: roots[:, sectors + number, None] for number, name in enumerate(self.registers)}
        return {"density": roots[:, :sectors], **general}

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        return self._weights.strongest(batch, row, column)

    def _densities(self, batch: ArticleBatch) -> Scores:
        def compute() -> Scores:
            sums = self._weights.products(batch, damped=True)
            return np.maximum(sums / np.sqrt(batch.lengths + _LENGTH_PRIOR), 0)

        return batch.once(self, compute)

    @cached_property
    def _weights(self) -> TermWeights:
        return TermWeights(self.weights)
