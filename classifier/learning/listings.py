"""The operator's own table of companies, which outranks the starter's list and all evidence."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from classifier.companies.rows import DOUBT_MARK, IDENTIFIERS, parse_company
from classifier.english.holdings import NO_HOLDING
from classifier.english.legal_forms import FORMS, without_legal_form
from classifier.errors import InputError
from classifier.formats.decoding import lines, read_text
from classifier.formats.table import NoHeaderError, Row, parse_table
from classifier.knowledge import LISTED_SUPPORT, Company, Distribution, Knowledge
from classifier.learning.matching import Listing as Listing
from classifier.learning.matching import match_listings
from classifier.spellings import SectorSpellings
from classifier.taxonomy import Taxonomy
from classifier.text.names import bare_key
from classifier.text.tokens import slug

MOST_COMPANIES = 200_000
_COLUMNS = {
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
#: A table needs one of these.
_KEYS = ("name", "tickers", "id", "identifiers", *IDENTIFIERS)
_LEGAL_FORM = "|".join(r"\.?".join(form) for form in FORMS.split())
#: A comma parts a list too, except before a legal form.
_SEPARATOR = re.compile(rf"[|;\t\n]|,(?!\s*(?:{_LEGAL_FORM})\b)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_NO_SECTOR = frozenset({"none", "no sector"})
#: What spreadsheets and brokers put in a cell that has no value.
_NOTHING = frozenset({"-", "--", "n/a", "#n/a", "null"})


def read_companies(path: Path, taxonomy: Taxonomy | None) -> list[Listing]:
    """With no taxonomy, as for a portfolio, a column of sectors is ignored."""
    return parse_companies(read_text(path), str(path), taxonomy)


def parse_companies(text: str, source: str, taxonomy: Taxonomy | None) -> list[Listing]:
    """A table with a header, or a plain list with a name, ticker or ISIN on each line."""
    spellings, listings = taxonomy and SectorSpellings(taxonomy), list[Listing]()
    for row in _rows(text, source):
        if control := _CONTROL.search("".join(row.cells.values())):
            raise row.error(f"a cell holds the control character {control[0]!r}")
        if len(listings) == MOST_COMPANIES:
            raise row.error(f"there are more than {MOST_COMPANIES:,} companies")
        cells = {column: cell for column, cell in row.cells.items() if cell.casefold() not in _NOTHING}
        cells["name"] = " ".join(cells.get("name", "").split())
        cells["country"] = _country(cells.get("country", ""))
        try:
            company, sectors = parse_company(cells, _items), None
            if spellings and (cell := cells.get("sectors", "")):
                sectors = () if cell.casefold() in _NO_SECTOR else spellings.listed_in(cell) or None
        except InputError as error:
            raise row.error(str(error)) from None
        has_code = company.id or company.tickers or company.identifiers
        if not (company.name or has_code or company.aliases or company.brands or sectors is not None):
            continue  # A row of units or sums.
        if not (slug(bare_key(company.name)) if company.name else has_code):
            raise row.error("the company has no name")
        if has_code or sectors is not None or not NO_HOLDING.fullmatch(company.name):
            listings.append(Listing(company, sectors, row.line))
    return listings


def _rows(text: str, source: str) -> Iterator[Row]:
    for key in _KEYS:
        try:
            return parse_table(text, source, _COLUMNS, [key])
        except NoHeaderError:
            continue
    cells = enumerate((line.strip().rstrip(",;") for line in lines(text)), 1)
    listed = [(n, cell) for n, cell in cells if cell and not cell.startswith(("#", "sep=", "```"))]
    if not listed or any(_SEPARATOR.search(cell) and not _is_quoted(cell) for _, cell in listed):
        return parse_table(text, source, _COLUMNS, ["name"])  # Its error says what is missing.
    return (Row(source, n, {"name": ",".join(next(csv.reader([cell])))}, {}) for n, cell in listed)


def _is_quoted(cell: str) -> bool:
    return cell[0] == cell[-1] == '"' and cell.count('"') == 2


def _country(cell: str) -> str:
    return {"UK": "GB"}.get(cell.upper(), cell.upper()) if len(cell) == 2 else cell


def _items(cell: str) -> list[str]:
    return [item for part in _SEPARATOR.split(cell) if (item := " ".join(part.split())).strip(DOUBT_MARK)]


def overrule(
    knowledge: Knowledge,
    listings: Sequence[Listing],
    taxonomy: Taxonomy,
    shared: bool,
    ordinary: Collection[str],
) -> tuple[Knowledge, dict[str, Distribution]]:
    """The knowledge with the operator's companies first, and the sectors that the operator gave each.

    `shared` says that the knowledge base speaks the model's `taxonomy`.
    """
    if not listings:
        return knowledge, {}
    own: dict[str, Company] = {}
    given: dict[str, Distribution] = {}
    for listing, match in zip(listings, match_listings(listings, knowledge), strict=True):
        row, id = listing.company, match.id
        if id is None:
            continue
        old = knowledge.by_id.get(id)
        if old and (not row.name or (match.by != "name" and row == Company("", row.name))):
            row = replace(row, name=old.name)  # A ticker or an ISIN is no spelling.
        if old and row.id not in ("", id):
            row = replace(row, identifiers={"operator": row.id} | row.identifiers)
        if old and old.source == "learned":  # The operator's name stands, whatever the news has taught since.
            old = replace(old, name=row.name, aliases=(old.name, *old.aliases))
        company = _merged(own.get(id) or old or _unlisted(id, row, ordinary), row)
        if listing.sectors is not None:
            given[id] = given.get(id, {}) | dict.fromkeys(sorted(taxonomy.with_parents(listing.sectors)), 1.0)
            # In a model of other labels, the old sectors would go on speaking through the starter's stages.
            company = replace(company, sectors=given[id] if shared else {})
        own[id] = company
    ids = {bare_key(company.name): id for id, company in own.items()} | {id: id for id in own}
    listed = [replace(c, parent=_parent(c, ids, knowledge)) if c.parent else c for c in own.values()]
    others = (company for company in knowledge.companies if company.id not in own)
    return Knowledge.compile([*listed, *others], knowledge.lexicon, knowledge.descriptors), given


def _parent(company: Company, own_ids: dict[str, str], knowledge: Knowledge) -> str | None:
    """The column may hold an id or a name, of another row or of a known company."""
    typed = company.parent or ""
    known = knowledge.find(typed)
    id = own_ids.get(typed) or own_ids.get(bare_key(typed)) or (known.id if known else None)
    return None if id == company.id else id


def _unlisted(id: str, row: Company, ordinary: Collection[str]) -> Company:
    """Registers write "Acme Holdings plc" where the news writes "Acme Holdings"."""
    short = without_legal_form(row.name)
    aliases = (short,) if short != row.name else ()
    return Company(
        id, row.name, aliases, ambiguous=tuple(s for s in (row.name, *aliases) if s.lower() in ordinary)
    )


def _merged(old: Company, row: Company) -> Company:
    def joined(*parts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for part in parts for text in part))

    # A bare symbol says less than the listing that we know.
    vague = all(t.mic is None and any(t.symbol == o.symbol for o in old.tickers) for t in row.tickers)
    return replace(
        old,
        aliases=tuple(text for text in joined(old.aliases, (row.name,), row.aliases) if text != old.name),
        brands=joined(old.brands, row.brands),
        ambiguous=joined(tuple(text for text in old.ambiguous if text not in row.aliases), row.ambiguous),
        country=row.country or old.country,
        tickers=old.tickers if vague else row.tickers,
        identifiers=old.identifiers | row.identifiers,
        support=LISTED_SUPPORT,
        prominent=True,
        source="operator",
        parent=row.parent or old.parent,
    )
