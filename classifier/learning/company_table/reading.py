"""Reading a table of companies, as operators, spreadsheets and brokers write it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from classifier.companies.rows import DOUBT_MARK, IDENTIFIERS, parse_company
from classifier.english.holdings import NO_HOLDING
from classifier.english.legal_forms import FORMS
from classifier.errors import InputError
from classifier.formats.decoding import lines, read_text
from classifier.formats.table import Columns, NoHeaderError, Row, parse_table
from classifier.knowledge import Company
from classifier.learning.company_table.matching import CompanyRow
from classifier.spellings import SectorSpellings
from classifier.taxonomy import Taxonomy
from classifier.text.names import bare_key
from classifier.text.tokens import slug

MOST_COMPANIES = 200_000
COLUMNS = {
    "name": (
        *("company", "company name", "organisation", "organization", "issuer", "issuer name", "firm"),
        *("legal name", "security name", "security", "holding name", "holding", "companies", "names"),
        *("holdings", "stock", "supplier", "customer", "client", "counterparty", "portfolio"),
    ),
    "aliases": ("alias", "other names", "also known as", "aka"),
    "sectors": ("sector", "labels", "label", "industry", "industries"),
    "id": ("company id", "our id", "own id", "internal id"),
    "brands": ("brand",),
    "country": ("country code",),
    "tickers": ("ticker", "symbol", "symbols", "ticker symbol", "stock symbol", "ric", "epic", "tidm"),
    "exchange": ("mic", "market", "stock exchange"),
    "parent": ("parent company", "parent id"),
    "identifiers": ("identifier",),
    **{kind: (f"{kind} code", f"{kind}s") for kind in IDENTIFIERS},
}
#: A table needs one of these. Only a portfolio may have the last.
_KEYS = ("name", "tickers", "id", "identifiers", *IDENTIFIERS, "description")
_LEGAL_FORM = "|".join(r"\.?".join(form) for form in FORMS.split())
#: A comma parts a list too, except before a legal form.
_SEPARATOR = re.compile(rf"[|;\t\n]|,(?!\s*(?:{_LEGAL_FORM})\b)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_NO_SECTOR = frozenset({"none", "no sector"})
#: What spreadsheets and brokers put in a cell that has no value.
_NOTHING = frozenset({"-", "--", "n/a", "#n/a", "null"})


def read_companies(path: Path, taxonomy: Taxonomy | None) -> list[CompanyRow]:
    """With no taxonomy, a column of sectors is ignored."""
    return parse_companies(read_text(path), str(path), taxonomy)


def parse_companies(text: str, source: str, taxonomy: Taxonomy | None) -> list[CompanyRow]:
    """A table with a header, or a plain list with a name, ticker or ISIN on each line."""
    spellings, companies = taxonomy and SectorSpellings(taxonomy), list[CompanyRow]()
    for row in table_rows(text, source):
        if len(companies) == MOST_COMPANIES:
            raise row.error(f"there are more than {MOST_COMPANIES:,} companies")
        company, sectors = company_in(row), None
        if taxonomy and spellings and (cell := row.get("sectors")):
            try:
                sectors = _sectors(cell, spellings, taxonomy)
            except InputError as error:
                raise row.error(str(error)) from None
        has_code = company.id or company.tickers or company.identifiers
        if not (company.name or has_code or company.aliases or company.brands or sectors is not None):
            continue  # A row of units or sums.
        if not (slug(bare_key(company.name)) if company.name else has_code):
            raise row.error("the company has no name")
        if has_code or sectors is not None or not NO_HOLDING.fullmatch(company.name):
            companies.append(CompanyRow(company, sectors, row.line))
    return companies


def table_rows(text: str, source: str, columns: Columns = COLUMNS) -> Iterator[Row]:
    """Without the cells that say they are empty."""
    for row in _rows(text, source, columns):
        if control := _CONTROL.search("".join(row.cells.values())):
            raise row.error(f"a cell holds the control character {control[0]!r}")
        yield replace(
            row, cells={name: cell for name, cell in row.cells.items() if cell.casefold() not in _NOTHING}
        )


def company_in(row: Row) -> Company:
    tidied = {"name": " ".join(row.get("name").split()), "country": _country(row.get("country"))}
    try:
        return parse_company({**row.cells, **tidied}, _items)
    except InputError as error:
        raise row.error(str(error)) from None


def _sectors(cell: str, spellings: SectorSpellings, taxonomy: Taxonomy) -> tuple[str, ...] | None:
    if cell.casefold() in _NO_SECTOR:
        return ()
    return tuple(sorted(taxonomy.with_parents(spellings.listed_in(cell)))) or None


def _rows(text: str, source: str, columns: Columns) -> Iterator[Row]:
    for key in (key for key in _KEYS if key in columns):
        try:
            return parse_table(text, source, columns, [key])
        except NoHeaderError:
            continue
    cells = enumerate((line.strip().rstrip(",;") for line in lines(text)), 1)
    listed = [(n, cell) for n, cell in cells if cell and not cell.startswith(("#", "sep=", "```"))]
    if not listed or any(_SEPARATOR.search(cell) and not _is_quoted(cell) for _, cell in listed):
        return parse_table(text, source, columns, ["name"])  # Its error says what is missing.
    return (Row(source, n, {"name": ",".join(next(csv.reader([cell])))}, {}) for n, cell in listed)


def _is_quoted(cell: str) -> bool:
    return cell[0] == cell[-1] == '"' and cell.count('"') == 2


def _country(cell: str) -> str:
    return {"UK": "GB"}.get(cell.upper(), cell.upper()) if len(cell) == 2 else cell


def _items(cell: str) -> list[str]:
    return [item for part in _SEPARATOR.split(cell) if (item := " ".join(part.split())).strip(DOUBT_MARK)]
