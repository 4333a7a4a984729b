"""The fitted recogniser: a small network that says which capitalised words name a company.

It judges each candidate token by the vectors of the tokens around it (Collobert et al., 2011, section 3.3.1).
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.companies.inputs import ECHOES, MATCHES, SLOTS, ZONES, Inputs
from classifier.formats.bundled import FOLDER
from classifier.text.words import SHAPES

FILE = FOLDER / "names" / "recogniser.npz"
#: A token is outside any name, or is a name's only, first, inner or last token.
OUTSIDE, ONLY, FIRST, INNER, LAST = LABELS = range(5)
#: From the labels' probabilities to those of being in a name, of going on, and of having begun before.
_SUMS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]], np.float32)
_JOINED = 0.35

Weights = NDArray[np.float32]


class Span(NamedTuple):
    start: int
    end: int
    #: The probability that it names a company.
    score: float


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
        candidates = inputs.candidates
        if not len(candidates):
            return []
        tokens = self.vectors.take(inputs.rows, axis=0).astype(np.float32)
        tokens += self.tags.take(inputs.tags, axis=0)
        hidden = tokens.take(inputs.slots, axis=0).reshape(len(candidates), -1) @ self.hidden
        hidden += self.echoes.take(inputs.echoes, axis=0)
        odds = np.exp((np.maximum(hidden, 0, out=hidden) @ self.output + self.biases).clip(-40, 40))
        inside, goes_on, has_begun = ((odds @ _SUMS) / odds.sum(axis=1)[:, None]).T
        # Two neighbours are one name if, given that either is in a name, they say so.
        joined = np.zeros(len(candidates) + 1, bool)
        joined[1:-1] = (goes_on[:-1] + has_begun[1:] > 2 * _JOINED * np.maximum(inside[:-1], inside[1:])) & (
            candidates[1:] - candidates[:-1] == 1
        )
        edges = (~joined).nonzero()[0]
        lengths = edges[1:] - edges[:-1]
        scores = np.add.reduceat(inside, edges[:-1]) / lengths
        kept = scores >= least
        starts = candidates[edges[:-1][kept]]
        return list(map(Span, starts.tolist(), (starts + lengths[kept]).tolist(), scores[kept].tolist()))


@cache
def bundled_recogniser() -> Recogniser:
    with np.load(FILE) as stored:
        weights = dict(stored)
    return Recogniser(weights.pop("words").tobytes().decode(), **weights)
