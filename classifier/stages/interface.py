"""What every stage and every combination offers. Callers never ask which one they hold.

To add a stage, write a subclass of `Stage` with a `tag` of its own, and list it in `kinds.py`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.knowledge import Distribution, Knowledge
from classifier.stages.batch import ArticleBatch, Scores
from classifier.stages.odds import conditional_logits
from classifier.taxonomy import Taxonomy

Choices = NDArray[np.bool_]
Thresholds = NDArray[np.float64]


class Stage(Struct, frozen=True, dict=True):
    """One source of evidence about an article's sectors. Its fields are what the model file stores."""

    #: By sector, the score from which it speaks. Above 1 it is silent, which can confine it to one level.
    thresholds: Thresholds
    #: Whether it goes by the words of the model's language, and not by companies alone.
    reads_terms: ClassVar[bool] = True

    def scores(self, batch: ArticleBatch) -> Scores:
        raise NotImplementedError

    def signals(self, batch: ArticleBatch) -> dict[str, Scores]:
        """The inputs that it offers to a learned combination: articles by sectors, or one column in all.

        Signals that are multiplied must be bounded, or an extreme article would turn the sum around.
        """
        return {"score": self.scores(batch)}

    def adjust(self, batch: ArticleBatch, logits: Scores) -> Scores:
        """The `conditional_logits` after it has spoken. By default they rise to its own scores."""
        scores = self.scores(batch)
        return np.where(scores > 0, np.maximum(logits, conditional_logits(scores, batch.taxonomy)), logits)

    def evidence(self, batch: ArticleBatch, row: int, column: int) -> list[str]:
        """The article's words behind one score."""
        return []

    def taught_companies(self) -> Mapping[str, Distribution]:
        """By company id, the sectors that it gives to any article about that company."""
        return {}

    def check(self, taxonomy: Taxonomy, knowledge: Knowledge) -> None:
        """Raises ValueError for damage that only some articles would meet."""


@dataclass(frozen=True)
class Decision:
    """Matrices of articles by sectors. A chosen sector's parent is chosen too."""

    scores: Scores
    chosen: Choices
    #: By stage name, the sectors that the stage speaks for.
    backing: dict[str, Choices]


class Combination(Struct, frozen=True):
    """A way to decide from the scores of named stages."""

    def decide(self, stages: Mapping[str, Stage], batch: ArticleBatch) -> Decision:
        raise NotImplementedError

    def sector_thresholds(self, stages: Mapping[str, Stage], taxonomy: Taxonomy) -> Thresholds:
        """The score from which each sector is given."""
        lowest = np.min([stage.thresholds for stage in stages.values()], axis=0)
        # A sector that no stage gives can still be taught.
        return np.where((lowest > 0) & (lowest < 0.95), lowest, 0.5)

    def is_learned(self) -> bool:
        """Whether it is the starter's, whose sectors are the knowledge base's. After `train` they are not."""
        return False

    def parts(self) -> tuple["Combination", tuple[str, ...]]:
        """The combination that decides first, and the stages that then adjust its decision."""
        return self, ()


def check_sectors(taxonomy: Taxonomy, *distributions: Iterable[Distribution]) -> None:
    if unknown := set(chain.from_iterable(chain(*distributions))) - taxonomy.columns.keys():
        raise ValueError(f"it speaks of the sector {min(unknown)!r}, which it lacks")
