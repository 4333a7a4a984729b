"""Fitted weights: for each cue, how much it adds to the log-odds of each outcome."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

#: Weights are kept as bytes, in steps of this size.
STEP = 1 / 24


class Weights(Struct, frozen=True, dict=True):
    outcomes: list[str]
    #: Row 0 of the table is all zeros, and stands for every cue that was not fitted.
    cues: list[str]
    table: NDArray[np.int8]
    #: The log-odds of each outcome before any cue.
    biases: NDArray[np.float32]

    def __post_init__(self) -> None:
        if (
            self.table.shape != (len(self.cues), len(self.outcomes))
            or self.biases.shape != self.table.shape[1:]
        ):
            raise ValueError("its activities' weights do not fit their cues")

    def to_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        text = "\n".join(["\t".join(self.outcomes), *self.cues])
        cues = np.frombuffer(text.encode(), np.uint8)
        return {name: self.table, f"{name} biases": self.biases, f"{name} cues": cues}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], name: str) -> "Weights":
        outcomes, *cues = arrays[f"{name} cues"].tobytes().decode().split("\n")
        return cls(outcomes.split("\t"), cues, arrays[name], arrays[f"{name} biases"])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {cue: row for row, cue in enumerate(self.cues)}

    @cached_property
    def columns(self) -> dict[str, int]:
        return {outcome: column for column, outcome in enumerate(self.outcomes)}

    def log_odds(self, cues: Iterable[str], scale: float = 1.0) -> NDArray[np.float64]:
        """For each outcome."""
        rows = list(filter(None, map(self._rows.get, cues)))
        totals: NDArray[np.float64] = np.add.reduce(self.table.take(rows, 0), 0, np.float64)
        totals *= STEP * scale
        totals += self.biases
        return totals

    def each(self, cues: Iterable[str], outcome: str) -> NDArray[np.int16]:
        """For each cue, in steps."""
        rows = self._rows
        return self.table[[rows.get(cue, 0) for cue in cues], self.columns[outcome]].astype(np.int16)
