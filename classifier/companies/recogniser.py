"""The fitted recogniser: a small network that says which capitalised words name a company.

It judges each candidate token by the vectors of the tokens around it (Collobert et al., 2011, section 3.3.1).
"""

from functools import cache, cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.companies.inputs import ECHOES, MATCHES, SLOTS, ZONES, Inputs
from classifier.companies.spans import Span, join_spans
from classifier.formats.bundled import FOLDER
from classifier.text.words import SHAPES

FILE = FOLDER / "names" / "recogniser.npz"
#: A token is outside any name, or is a name's only, first, inner or last token.
OUTSIDE, ONLY, FIRST, INNER, LAST = LABELS = range(5)

Weights = NDArray[np.float32]


class Recogniser(Struct, frozen=True, dict=True):
    #: The folded words that have vectors, a line each. Their rows follow the one of unseen words.
    words: str
    vectors: NDArray[np.int8]
    #: Added to a token's vector.
    tags: Weights
    hidden: Weights
    #: The hidden layer's biases, for each set of echoes.
    echoes: Weights
    output: Weights
    biases: Weights

    def __post_init__(self) -> None:
        width, units = self.vectors.shape[-1], len(self.output)
        shapes: list[tuple[np.ndarray, tuple[int, ...]]] = [
            (self.vectors, (self.words.count("\n") + 2, width)),
            (self.tags, (MATCHES * ZONES * SHAPES, width)),
            (self.hidden, (SLOTS * width, units)),
            (self.echoes, (ECHOES, units)),
            (self.output, (units, len(LABELS))),
            (self.biases, (len(LABELS),)),
        ]
        if self.tags.dtype != np.float32 or any(
            p.shape != shape or p.dtype.kind not in "if" for p, shape in shapes
        ):
            raise ValueError("its recogniser's weights do not fit together")

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words.split("\n"), range(1, len(self.vectors)), strict=True))

    def spans(self, inputs: Inputs, least: float) -> list[Span]:
        """Those that score at least `least`, in order and without overlaps."""
        if not inputs.candidates:
            return []
        tokens = self.vectors.take(inputs.rows, 0).astype(np.float32)
        tokens += self.tags.take(inputs.tags, 0)
        hidden = tokens.reshape(len(tokens), -1).dot(self.hidden)
        hidden += self.echoes.take(inputs.echoes, 0)
        log_odds = np.maximum(hidden, 0, out=hidden).dot(self.output)
        log_odds += self.biases
        return join_spans(inputs.candidates, np.exp(log_odds.astype(np.float64)).tolist(), least)


@cache
def bundled_recogniser() -> Recogniser:
    with np.load(FILE) as stored:
        weights = dict(stored)
    return Recogniser(weights.pop("words").tobytes().decode(), **weights)
