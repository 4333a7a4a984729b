"""The sectors that a model can predict, in one or two levels."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

_Value = TypeVar("_Value", bound=np.generic)


class Sector(Struct, frozen=True):
    id: str
    name: str
    parent: str | None = None
    definition: str = ""
    naics: tuple[str, ...] = ()
    iptc: tuple[str, ...] = ()

    @property
    def level(self) -> int:
        return 2 if self.parent else 1


class Taxonomy(Struct, frozen=True, dict=True):
    """A sector's place in `sectors` is its column in every matrix of scores."""

    sectors: tuple[Sector, ...]

    @cached_property
    def ids(self) -> list[str]:
        return [sector.id for sector in self.sectors]

    @cached_property
    def columns(self) -> dict[str, int]:
        return {id: column for column, id in enumerate(self.ids)}

    @cached_property
    def roots(self) -> NDArray[np.intp]:
        """For each column, the column of its level-I sector."""
        return np.array([self.columns[sector.parent or sector.id] for sector in self.sectors], np.intp)

    @cached_property
    def is_level_one(self) -> NDArray[np.bool_]:
        return np.array([not sector.parent for sector in self.sectors], bool)

    @cached_property
    def families(self) -> NDArray[np.intp]:
        """A row for each level-I sector: its children's columns, repeated to one length, or else its own."""
        parents = np.flatnonzero(self.is_level_one)
        children = [np.flatnonzero((self.roots == parent) & ~self.is_level_one) for parent in parents]
        width = max(1, *map(len, children))
        return np.array(
            [np.resize(own if len(own) else p, width) for p, own in zip(parents, children, strict=True)]
        )

    @cached_property
    def family_of(self) -> NDArray[np.intp]:
        """For each column, its row in `families`."""
        return np.flatnonzero(self.is_level_one).searchsorted(self.roots)

    def __getitem__(self, id: str) -> Sector:
        return self.sectors[self.columns[id]]

    def __contains__(self, id: str) -> bool:
        return id in self.columns

    def __len__(self) -> int:
        return len(self.sectors)

    def with_parents(self, labels: Iterable[str]) -> set[str]:
        return {id for label in labels for id in (label, self[label].parent or label)}

    def spread(self, shares: Mapping[str, float]) -> dict[str, float]:
        """Shares of the finest sectors, with each added to its parent's."""
        spread: dict[str, float] = {}
        for label, share in shares.items():
            for id in sorted(self.with_parents([label])):
                spread[id] = min(1.0, spread.get(id, 0.0) + share)
        return spread

    def indicators(self, label_sets: Sequence[Iterable[str]]) -> NDArray[np.bool_]:
        """One row per article, true for its labels and their parents."""
        matrix = np.zeros((len(label_sets), len(self)), bool)
        for row, labels in enumerate(label_sets):
            matrix[row, [self.columns[id] for id in self.with_parents(labels)]] = True
        return matrix

    def raise_parents(self, values: NDArray[_Value]) -> NDArray[_Value]:
        """A copy in which no level-I sector has less than its best child."""
        raised = values.copy()
        np.maximum.at(raised.T, self.roots, values.T)
        return raised
