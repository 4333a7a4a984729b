"""A user's label set: its spellings, its two levels, and the matrices that say who has which label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from classifier.corpus.document import Document
from classifier.corpus.reading import read_corpus
from classifier.errors import InputError
from classifier.formats.table import read_table
from classifier.spellings import SectorSpellings
from classifier.taxonomy import Sector, Taxonomy

MAX_LABELS = 10_000
_TAXONOMY_COLUMNS = {
    "id": ("label", "code", "sector"),
    "name": ("title",),
    "parent": ("parent id", "level 1", "group"),
    "definition": ("description",),
}
_DOTTED = re.compile(r"([^.]{2,})\.(\w.*)")


def read_labelled(paths: Iterable[Path], notes: list[str]) -> list[Document]:
    """The articles whose labels are known. What was left out is added to `notes`."""
    paths = list(paths)
    documents = [document for path in paths for document in read_corpus(path)]
    labelled = [document for document in documents if document.labels is not None]
    if not any(document.labels for document in labelled):
        raise InputError(f"no article in {', '.join(map(str, paths))} has a label; add a 'labels' column")
    if len(labelled) < len(documents):
        notes.append(f"{len(documents) - len(labelled):,} articles with unknown labels were left out.")
    return labelled


def read_taxonomy(path: Path) -> Taxonomy:
    """A table with `id`, and optionally `name`, `parent` and `definition`. A parent needs no row."""
    rows = list(read_table(path, _TAXONOMY_COLUMNS, required=["id"]))
    spellings = {row.get("id").casefold(): row.get("id") for row in rows}
    sectors: dict[str, Sector] = {}
    for row in rows:
        id, parent = row.get("id"), row.get("parent")
        if not id or id in sectors:
            raise row.error(f"{id!r} is listed twice" if id else "the id is empty")
        parent = spellings.setdefault(parent.casefold(), parent) if parent else ""
        sectors[id] = Sector(
            id, row.get("name") or id, parent if parent not in ("", id) else None, row.get("definition")
        )
    for row in rows:
        above = sectors[row.get("id")].parent
        if above and sectors.setdefault(above, Sector(above, above)).parent:
            raise row.error(f"{above!r} has a parent itself; a taxonomy has at most two levels")
    return Taxonomy(tuple(sectors[id] for id in sorted(sectors)))


def infer_taxonomy(documents: Iterable[Document], base: Taxonomy | None = None) -> Taxonomy:
    """`base`, and the labels that it lacks, each in its commonest spelling.

    `Energy > Solar` is level II. So is `energy.solar`, unless the dot looks like part of a name.
    """
    sectors = {sector.id: sector for sector in base.sectors} if base else {}
    spellings = _spellings(sectors.values())
    rejoined = SectorSpellings(base).rejoined if base else list
    counts = Counter(label for document in documents for label in rejoined(document.labels or ()))
    new = [label for label, _ in counts.most_common() if label_key(label) not in spellings]
    if len(new) > MAX_LABELS:
        raise InputError(f"{len(new):,} distinct labels are more than the {MAX_LABELS:,} allowed")
    prefixes = Counter(label_key(match[1]) for label in new if (match := _DOTTED.fullmatch(label)))
    mostly_dotted = 2 * prefixes.total() > len(new)
    plain = set(spellings) | set(map(label_key, new))
    for label in new:
        if label_key(label) in spellings:
            continue
        above, _, name = (part.strip() for part in label.partition(">"))
        if not (above and name) or name[0] in "=0123456789$€£":
            match = _DOTTED.fullmatch(label)
            nested = match and (
                mostly_dotted or prefixes[label_key(match[1])] > 1 or label_key(match[1]) in plain
            )
            above, name = match.groups() if match and nested else ("", label)
        parent = spellings.setdefault(label_key(above), above) if above else None
        if parent:
            parent = sectors.setdefault(parent, Sector(parent, parent)).parent or parent
        spellings[label_key(label)] = label
        sectors[label] = Sector(label, name, parent)
    return Taxonomy(tuple(sectors[id] for id in sorted(sectors)))


def respell(documents: Iterable[Document], taxonomy: Taxonomy) -> list[Document]:
    """The documents with each label as the taxonomy's id. A name, or another letter case, will do."""
    spellings, rejoined = _spellings(taxonomy.sectors), SectorSpellings(taxonomy).rejoined

    def id_of(label: str) -> str:
        if label not in taxonomy and label_key(label) not in spellings:
            raise InputError(f"several labels have the name {label!r}; write the id of the one that is meant")
        return label if label in taxonomy else spellings[label_key(label)]

    def respelled(document: Document) -> Document:
        if all(label in taxonomy for label in document.labels or ()):
            return document
        return replace(document, labels=tuple(dict.fromkeys(map(id_of, rejoined(document.labels or ())))))

    return list(map(respelled, documents))


def known_cells(y: NDArray[np.bool_], taxonomy: Taxonomy) -> NDArray[np.bool_]:
    """An article labelled only at level I says nothing about that sector's children."""
    known = np.ones_like(y)
    for root in np.unique(taxonomy.roots[~taxonomy.is_level_one]):
        children = np.flatnonzero((taxonomy.roots == root) & ~taxonomy.is_level_one)
        known[np.ix_(y[:, root] & ~y[:, children].any(axis=1), children)] = False
    return known


def label_key(label: str) -> str:
    return re.sub(r"\s*>\s*", ">", label.casefold())


def _spellings(sectors: Iterable[Sector]) -> dict[str, str]:
    listed: Sequence[Sector] = list(sectors)
    names = Counter(label_key(sector.name) for sector in listed)
    by_name = {label_key(sector.name): sector.id for sector in listed if names[label_key(sector.name)] == 1}
    return by_name | {label_key(sector.id): sector.id for sector in listed}
