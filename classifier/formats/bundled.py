"""Reading the bundled tables: tab-separated, with `|` between list items."""

import csv
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "starter"


def rows(pattern: str) -> Iterator[dict[str, str]]:
    for path in sorted(FOLDER.glob(pattern)):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")


def items(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()
