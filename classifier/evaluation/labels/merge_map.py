"""A table that renames, merges, drops and groups labels before training."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from classifier.corpus.document import Document
from classifier.corpus.labelling import infer_taxonomy
from classifier.errors import InputError
from classifier.formats.table import Row, read_table
from classifier.spellings import spelling_key
from classifier.taxonomy import Sector, Taxonomy

DROP = "(drop)"
_COLUMNS = {
    "label": ("from", "old", "old label"),
    "merge into": ("into", "to", "new", "new label"),
    "parent": ("level 1", "level I", "group"),
}
# A spreadsheet would run such a cell as a formula, unless it starts with an apostrophe.
_FORMULA = r"'*[=+\-@]"


@dataclass(frozen=True)
class LabelMap:
    """Keys are as `spelling_key` spells them. A label that the map does not list stays as it is."""

    targets: Mapping[str, str]
    parents: Mapping[str, str]

    def labels(self, given: Iterable[str]) -> tuple[str, ...]:
        mapped = (self.targets.get(spelling_key(label), label) for label in given)
        return tuple(dict.fromkeys(label for label in mapped if label != DROP))

    def apply(self, documents: Sequence[Document], notes: list[str]) -> list[Document]:
        used = {spelling_key(label) for document in documents for label in document.labels or ()}
        if unused := sorted(self.targets.keys() - used):
            notes.append(f"No article has these labels of the map: {', '.join(unused[:20])}.")
        mapped = [replace(d, labels=self.labels(d.labels)) if d.labels else d for d in documents]
        if used and not any(document.labels for document in mapped):
            raise InputError("the map drops every label")
        return mapped

    def taxonomy(self, documents: Sequence[Document], given: Taxonomy | None = None) -> Taxonomy | None:
        """The mapped `documents`' taxonomy with the map's level I; `given`, if the map has none."""
        if not self.parents:
            return given
        if given:
            raise InputError("both the map and the taxonomy give parents; leave out the map's parent column")
        inferred = infer_taxonomy(documents)
        spellings = {spelling_key(id): id for id in inferred.ids}
        sectors = {sector.id: sector for sector in inferred.sectors}
        for sector in inferred.sectors:
            if parent := self.parents.get(spelling_key(sector.id)):
                parent = spellings.setdefault(spelling_key(parent), parent)
                sectors.setdefault(parent, Sector(parent, parent))
                if parent != sector.id:
                    sectors[sector.id] = Sector(sector.id, sector.name, parent)
        above = {sector.parent for sector in sectors.values() if sector.parent}
        used = {spelling_key(label) for document in documents for label in document.labels or ()}
        if deep := sorted(id for id in above if sectors[id].parent):
            raise InputError(
                f"the map gives {deep[0]!r} both a parent and children; there are only two levels"
            )
        return Taxonomy(
            tuple(sectors[id] for id in sorted(sectors) if id in above or spelling_key(id) in used)
        )


def read_map(path: Path) -> LabelMap:
    """A merge into a label that is merged itself follows it. A label with a row has that row's parent."""
    rows: dict[str, Row] = {}
    for row in read_table(path, _COLUMNS, required=["label"]):
        if len(row.cells) < 2:
            raise InputError(f"{path} needs a column 'merge into' or 'parent' beside 'label'")
        if not row.get("label"):
            raise row.error("the label is empty")
        earlier = rows.setdefault(spelling_key(_cell(row, "label")), row)
        if any(spelling_key(earlier.get(column)) != spelling_key(row.get(column)) for column in _COLUMNS):
            raise row.error(f"{row.get('label')!r} is mapped differently on line {earlier.line}")
    steps = {key: target for key, row in rows.items() if (target := _cell(row, "merge into"))}
    targets = {}
    for key, target in steps.items():
        passed = {key}
        while (next_key := spelling_key(target)) in steps and spelling_key(steps[next_key]) != next_key:
            if next_key in passed:
                raise rows[key].error(f"the merges from {rows[key].get('label')!r} go round in a circle")
            passed.add(next_key)
            target = steps[next_key]
        targets[key] = DROP if target.casefold() == DROP else steps.get(next_key, target)
    parents = {key: parent for key, row in rows.items() if (parent := _cell(row, "parent"))}
    inherited = {spelling_key(targets[key]): parents[key] for key in parents if key in targets}
    return LabelMap(targets, {key: parent for key, parent in inherited.items() if key not in rows} | parents)


def write_map(path: Path, rows: Iterable[tuple[str, str, str, int, str]]) -> None:
    """Each row has a label, its target, its parent, its articles and the reason for a merge."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow([*_COLUMNS, "articles", "reason"])
        writer.writerows([re.sub(f"^(?={_FORMULA})", "'", str(cell)) for cell in row] for row in rows)


def _cell(row: Row, column: str) -> str:
    return re.sub(f"^'(?={_FORMULA})", "", row.get(column))
