"""A user's label set: its spellings, its two levels, and the matrices that say who has which label."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from classifier.corpus.document import Document, distinct_labels
from classifier.corpus.reading import read_corpus
from classifier.errors import InputError
from classifier.formats.table import read_table
from classifier.spellings import SectorSpellings, spelling_key
from classifier.taxonomy import Sector, Taxonomy

MAX_LABELS = 10_000
_TAXONOMY_COLUMNS = {
    "id": ("label", "code", "sector"),
    "name": ("title",),
    "parent": ("parent id", "level 1", "group"),
    "definition": ("description",),
}
_DOTTED = re.compile(r"([^.]{2,})\.(\w.*)")


def read_labelled(paths: Iterable[Path], notes: list[str], longest: int | None = None) -> list[Document]:
    """The articles whose labels are known, cut to `longest` characters. What was left out joins `notes`."""
    paths = list(paths)
    files = ((replace(d, text=d.text[:longest]) for d in read_corpus(path)) for path in paths)
    documents = [document for file in files for document in with_rows_joined(file)]
    labelled = [document for document in documents if document.labels is not None]
    if not any(document.labels for document in labelled):
        raise InputError(f"no article in {', '.join(map(str, paths))} has a label; add a 'labels' column")
    if len(labelled) < len(documents):
        notes.append(f"{len(documents) - len(labelled):,} articles with unknown labels were left out.")
    return labelled


def with_rows_joined(documents: Iterable[Document]) -> list[Document]:
    """Some systems export a row for each of an article's labels."""
    joined: dict[tuple[str, str, str], Document] = {}
    for document in documents:
        first = joined.setdefault(key := (document.id, document.title, document.text), document)
        if first is not document and document.labels is not None:
            joined[key] = replace(first, labels=distinct_labels((*(first.labels or ()), *document.labels)))
    return list(joined.values())


def read_taxonomy(path: Path) -> Taxonomy:
    """A table with `id`, and optionally `name`, `parent` and `definition`. A parent needs no row."""
    rows = list(read_table(path, _TAXONOMY_COLUMNS, required=["id"]))
    ids = {row.get("id") for row in rows}
    spellings = {spelling_key(row.get("id")): row.get("id") for row in rows}
    sectors: dict[str, Sector] = {}
    for row in rows:
        id, parent = row.get("id"), row.get("parent")
        if not id or id in sectors:
            raise row.error(f"{id!r} is listed twice" if id else "the id is empty")
        if parent and parent not in ids:
            parent = spellings.setdefault(spelling_key(parent), parent)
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
    known = SectorSpellings(base or Taxonomy(()))
    counts = Counter(label for document in documents for label in known.rejoined(document.labels or ()))
    new = [label for label, _ in counts.most_common() if not known.meanings(label)]
    spellings: dict[str, str] = {}
    if len(new) > MAX_LABELS:
        raise InputError(f"{len(new):,} distinct labels are more than the {MAX_LABELS:,} allowed")
    prefixes = Counter(spelling_key(match[1]) for label in new if (match := _DOTTED.fullmatch(label)))
    mostly_dotted = 2 * prefixes.total() > len(new)
    plain = set(map(spelling_key, new))
    for label in new:
        if spelling_key(label) in spellings:
            continue
        above, _, name = (part.strip() for part in label.partition(">"))
        if not (above and name) or name[0] in "=0123456789$€£":
            match = _DOTTED.fullmatch(label)
            nested = match and (
                mostly_dotted
                or prefixes[spelling_key(match[1])] > 1
                or spelling_key(match[1]) in plain
                or known.find(match[1])
            )
            above, name = match.groups() if match and nested else ("", label)
        parent = (known.find(above) or spellings.setdefault(spelling_key(above), above)) if above else None
        if parent:
            parent = sectors.setdefault(parent, Sector(parent, parent)).parent or parent
        spellings[spelling_key(label)] = label
        sectors[label] = Sector(label, name, parent)
    return Taxonomy(tuple(sectors[id] for id in sorted(sectors)))


def respell(documents: Iterable[Document], taxonomy: Taxonomy) -> list[Document]:
    """The documents with each label as the taxonomy's id."""
    spellings = SectorSpellings(taxonomy)

    def respelled(document: Document) -> Document:
        if all(label in taxonomy for label in document.labels or ()):
            return document
        ids = map(spellings.id_of, spellings.rejoined(document.labels or ()))
        return replace(document, labels=tuple(dict.fromkeys(ids)))

    return list(map(respelled, documents))


def known_cells(y: NDArray[np.bool_], taxonomy: Taxonomy) -> NDArray[np.bool_]:
    """An article labelled only at level I says nothing about that sector's children."""
    known = np.ones_like(y)
    for root in np.unique(taxonomy.roots[~taxonomy.is_level_one]):
        children = np.flatnonzero((taxonomy.roots == root) & ~taxonomy.is_level_one)
        known[np.ix_(y[:, root] & ~y[:, children].any(axis=1), children)] = False
    return known
