"""Fitting the recogniser's network by Adam, in NumPy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.companies.inputs import ECHOES, MATCHES, SLOTS, ZONES, Inputs
from classifier.companies.recogniser import LABELS, Recogniser, Weights
from classifier.text.words import SHAPES

#: The label of a token that may or may not be in a company's name.
UNKNOWN = -1
_WIDTH, _WORD_UNITS, _UNITS = 24, 96, 64
#: The commonest words get weights of their own, beside what their traits give.
_OWN_ROWS = 6_000
_EXAMPLES_A_STEP = 96
_RATE = 0.004
_DECAY = 0.1
_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.25, 0.15
#: Vectors are stored as whole multiples of this share of their spread, which compress well.
_STEP = 0.3


class Example(NamedTuple):
    inputs: Inputs
    #: For each candidate.
    labels: NDArray[np.intp]


def fit_network(
    words: Sequence[str], traits: Weights, draw: Callable[[], list[Example]], epochs: int, seed: int
) -> Recogniser:
    """`traits` has a row for each word, commonest first. `draw` gives each epoch's examples."""
    network = _Network(traits, np.random.default_rng(seed))
    for epoch in range(epochs):
        examples = draw()
        order = network.random.permutation(len(examples))
        for start in range(0, len(order), _EXAMPLES_A_STEP):
            progress = (epoch + start / len(order)) / epochs
            rate = _RATE * min(progress * 50 + 0.01, 1 - progress)
            network.step([examples[n] for n in order[start : start + _EXAMPLES_A_STEP]], rate)
    return network.compiled(words)


class _Network:
    def __init__(self, traits: Weights, random: np.random.Generator) -> None:
        self.random = random
        self._traits = np.vstack((np.zeros((1, traits.shape[1]), np.float32), traits))
        matrices = {
            "traits": (traits.shape[1], _WORD_UNITS),
            "words": (_WORD_UNITS, _WIDTH),
            "hidden": (SLOTS * _WIDTH, _UNITS),
            "output": (_UNITS, len(LABELS)),
        }
        tables = {
            "own": (_OWN_ROWS + 1, _WIDTH),
            "tags": (MATCHES + ZONES * SHAPES, _WIDTH),
            "echoes": (ECHOES, _UNITS),
            "trait biases": (_WORD_UNITS,),
            "biases": (len(LABELS),),
        }
        self._weights = {
            name: random.normal(0, shape[0] ** -0.5, shape).astype(np.float32)
            for name, shape in matrices.items()
        } | {name: np.zeros(shape, np.float32) for name, shape in tables.items()}
        self._weights["tags"] += random.normal(0, 0.3, tables["tags"]).astype(np.float32)
        self._moments = {name: np.zeros((2, *part.shape), np.float32) for name, part in self._weights.items()}
        self._steps = 0

    def step(self, examples: Sequence[Example], rate: float) -> None:
        self._steps += 1
        for name, gradient in self._gradients(examples).items():
            weights, (mean, square) = self._weights[name], self._moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            scale = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
            weights -= rate * (scale * mean / (np.sqrt(square) + 1e-6) + _DECAY * weights)

    def compiled(self, words: Sequence[str]) -> Recogniser:
        weights = self._weights
        vectors = self._vectors(np.arange(len(self._traits)))[1]
        step = _STEP * float(vectors.std())
        return Recogniser(
            "\n".join(words),
            np.rint(vectors / step).clip(-127, 127).astype(np.int8),
            self._tags(np.arange(MATCHES * ZONES * SHAPES)) / step,
            weights["hidden"] * step,
            weights["echoes"],
            weights["output"],
            weights["biases"],
        )

    def _vectors(self, rows: NDArray[np.intp]) -> tuple[Weights, Weights]:
        weights = self._weights
        units = np.maximum(self._traits[rows] @ weights["traits"] + weights["trait biases"], 0)
        return units, units @ weights["words"] + weights["own"][np.minimum(rows, _OWN_ROWS)]

    def _tags(self, tags: NDArray[np.intp]) -> Weights:
        match, rest = np.divmod(tags, ZONES * SHAPES)
        return np.asarray(self._weights["tags"][match] + self._weights["tags"][MATCHES + rest])

    def _kept(self, shape: tuple[int, ...], dropped: float) -> Weights:
        return np.asarray((self.random.random(shape, np.float32) >= dropped) * np.float32(1 / (1 - dropped)))

    def _gradients(self, examples: Sequence[Example]) -> dict[str, Weights]:
        """Of the cross-entropy."""
        weights = self._weights
        labels = np.concatenate([example.labels for example in examples])
        judged = labels != UNKNOWN
        seen = [(e.inputs.rows, e.inputs.tags, e.inputs.echoes) for e in examples]
        all_rows, all_tags, echoes = (np.concatenate(parts)[judged] for parts in zip(*seen, strict=True))
        rows, row_of = np.unique(all_rows.ravel(), return_inverse=True)
        tags, tag_of = np.unique(all_tags.ravel(), return_inverse=True)
        count = len(echoes)

        units, vectors = self._vectors(rows)
        kept = self._kept((count, SLOTS * _WIDTH), _INPUT_DROPOUT)
        inputs = (vectors[row_of] + self._tags(tags)[tag_of]).reshape(count, -1) * kept
        sums = inputs @ weights["hidden"] + weights["echoes"][echoes]
        active = (sums > 0) * self._kept(sums.shape, _HIDDEN_DROPOUT)
        hidden = sums * active
        scores = hidden @ weights["output"] + weights["biases"]
        errors = np.exp(scores - scores.max(axis=1, keepdims=True))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(count), labels[judged]] -= 1
        errors /= count

        by_sums = (errors @ weights["output"].T) * active
        by_inputs = ((by_sums @ weights["hidden"].T) * kept).reshape(-1, _WIDTH)
        by_vectors, by_tags = _summed(by_inputs, row_of, len(rows)), _summed(by_inputs, tag_of, len(tags))
        by_units = (by_vectors @ weights["words"].T) * (units > 0)
        match, rest = np.divmod(tags, ZONES * SHAPES)
        tag_rows = len(weights["tags"])
        return {
            "biases": errors.sum(axis=0),
            "output": hidden.T @ errors,
            "echoes": _summed(by_sums, echoes, ECHOES),
            "hidden": inputs.T @ by_sums,
            "tags": _summed(by_tags, match, tag_rows) + _summed(by_tags, MATCHES + rest, tag_rows),
            "own": _summed(by_vectors, np.minimum(rows, _OWN_ROWS), _OWN_ROWS + 1),
            "words": units.T @ by_vectors,
            "trait biases": by_units.sum(axis=0),
            "traits": self._traits[rows].T @ by_units,
        }


def _summed(values: Weights, groups: NDArray[np.intp], count: int) -> Weights:
    """The rows of `values` added up by group."""
    members = csr_array(
        (np.ones(len(groups), np.float32), groups, np.arange(len(groups) + 1)), (len(groups), count)
    )
    return np.asarray(members.T @ values)
