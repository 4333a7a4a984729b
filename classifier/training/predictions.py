"""A system's labels for some articles, beside the true ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from classifier.corpus.document import Document
from classifier.corpus.labelling import known_cells
from classifier.stages.calibration import Floats
from classifier.taxonomy import Taxonomy
from classifier.training.measures import Flags


@dataclass(frozen=True)
class Predictions:
    """Articles by the taxonomy's sectors. `scores` are probabilities, for a system that has them."""

    taxonomy: Taxonomy
    truth: Flags
    predicted: Flags
    scores: Floats | None = None
    documents: Sequence[Document] | None = None

    def counted_cells(self) -> tuple[Flags, Flags]:
        """The cells and the columns that count: level II only where an article is labelled to that depth."""
        first = self.taxonomy.is_level_one
        columns = first | self.truth[:, ~first].any()
        return known_cells(self.truth, self.taxonomy) & columns, columns

    def counted_labels(self) -> tuple[Flags, Flags]:
        """The true and the predicted labels, as every measure should see them."""
        cells, columns = self.counted_cells()
        return self.truth[:, columns], (self.predicted & cells)[:, columns]
