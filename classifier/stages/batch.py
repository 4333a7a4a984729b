"""The articles that stages score together, with what they share worked out once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.features.terms import Vocabulary, count_terms
from classifier.knowledge import Knowledge
from classifier.reading import Reading
from classifier.taxonomy import Taxonomy

#: Articles by sectors.
Scores = NDArray[np.float64]
T = TypeVar("T")


def sigmoid(logits: Scores) -> Scores:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@dataclass
class Batch:
    readings: Sequence[Reading]
    taxonomy: Taxonomy
    knowledge: Knowledge
    vocabulary: Vocabulary
    _results: dict[int, Any] = field(default_factory=dict)

    @cached_property
    def counts(self) -> csr_array:
        spec = self.vocabulary.spec
        return self.vocabulary.counts([count_terms(reading.words, spec) for reading in self.readings])

    @cached_property
    def vectors(self) -> csr_array:
        return self.vocabulary.vectors(self.counts)

    @cached_property
    def lengths(self) -> Scores:
        """A column of the articles' numbers of tokens."""
        return np.array([len(reading.words.tokens) for reading in self.readings], float)[:, None]

    def once(self, owner: object, compute: Callable[[], T]) -> T:
        """What `owner` computes for this batch, however often it is asked."""
        if id(owner) not in self._results:
            # Holding the owner keeps its id from passing to another object.
            self._results[id(owner)] = owner, compute()
        result: T = self._results[id(owner)][1]
        return result
