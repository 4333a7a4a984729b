"""The company record and the tab-separated files that hold it."""

import csv
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path

STARTER = Path(__file__).parents[2] / "classifier" / "starter" / "companies"


@dataclass
class Company:
    """One row. It is mutable because each source adds facts to the rows before it."""

    id: str = ""
    name: str = ""
    aliases: list[str] = field(default_factory=list)
    brands: list[str] = field(default_factory=list)
    country: str = ""
    tickers: list[str] = field(default_factory=list)
    sectors: list[str] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)
    parent: str = ""
    #: Its market value in billions of dollars, where that is one or more.
    billions: str = ""

    @property
    def spellings(self) -> list[str]:
        return [self.name, *self.aliases, *self.brands]

    @property
    def level_one(self) -> set[str]:
        return {sector.partition(".")[0] for sector in self.sectors}


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def read_crosswalk(name: str) -> dict[str, str]:
    """A two-column table kept beside this module, in the file's order."""
    rows = (list(row.values()) for row in read_table(Path(__file__).with_name(name)))
    return {row[0]: row[1] for row in rows}


def read_companies(path: Path) -> list[Company]:
    def items(cell: str) -> list[str]:
        return cell.split("|") if cell else []

    return [
        Company(
            row["id"],
            row["name"],
            items(row["aliases"]),
            items(row["brands"]),
            row["country"],
            items(row["tickers"]),
            items(row["sectors"]),
            items(row["identifiers"]),
            row["parent"],
            row["billions"],
        )
        for row in read_table(path)
    ]


def write_companies(path: Path, companies: Iterable[Company]) -> None:
    lines = ["\t".join(column.name for column in fields(Company))]
    for company in sorted(companies, key=lambda company: company.id):
        lines.append(
            "\t".join(c if isinstance(c, str) else "|".join(c) for c in astuple(company)).rstrip("\t")
        )
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
