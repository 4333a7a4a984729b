"""The articles that stages score together, with what they share worked out once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from classifier.features.terms import TermVector, Vocabulary, count_terms
from classifier.knowledge import Knowledge
from classifier.reading import Reading
from classifier.taxonomy import Taxonomy

#: Articles by sectors.
Scores = NDArray[np.float64]
T = TypeVar("T")


class Origin(NamedTuple):
    """Where an article came from: its feed's id, its address, and the categories of its entry."""

    feed: str = ""
    url: str = ""
    categories: tuple[str, ...] = ()


class Item(NamedTuple):
    """An article to tag. With no `language`, it is taken to be in the model's."""

    title: str
    text: str = ""
    language: str | None = None
    origin: Origin = Origin()


@dataclass
class ArticleBatch:
    readings: Sequence[Reading]
    taxonomy: Taxonomy
    knowledge: Knowledge
    vocabulary: Vocabulary
    #: One for each article, or none at all.
    origins: Sequence[Origin] = ()
    _results: dict[int, Any] = field(default_factory=dict, init=False)

    @cached_property
    def vectors(self) -> list[TermVector]:
        vocabulary = self.vocabulary
        return [vocabulary.vector(count_terms(reading.words, vocabulary.spec)) for reading in self.readings]

    @cached_property
    def lengths(self) -> Scores:
        """A column of the articles' numbers of tokens."""
        return np.array([len(reading.words.tokens) for reading in self.readings], float)[:, None]

    def with_terms(self, vocabulary: Vocabulary) -> "ArticleBatch":
        """The same articles, for a stage that has a vocabulary of its own."""
        return self.once(vocabulary, lambda: replace(self, vocabulary=vocabulary))

    def once(self, owner: object, compute: Callable[[], T]) -> T:
        """What `owner` computes for this batch, however often it is asked."""
        if id(owner) not in self._results:
            # Holding the owner keeps its id from passing to another object.
            self._results[id(owner)] = owner, compute()
        result: T = self._results[id(owner)][1]
        return result
