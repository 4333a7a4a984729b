"""The operator's own table of companies, which outranks the starter's list and all evidence."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from classifier.companies.names import bare_key
from classifier.errors import InputError
from classifier.formats.table import Row, read_table
from classifier.knowledge import LISTED_SUPPORT, Company, Distribution, Knowledge
from classifier.results import Ticker
from classifier.spellings import SectorSpellings
from classifier.taxonomy import Taxonomy
from classifier.text.tokens import slug

MOST_COMPANIES = 200_000
_IDENTIFIERS = ("lei", "isin", "cik")
_COLUMNS = {
    "name": ("company", "company name", "organisation", "organization", "issuer", "firm"),
    "aliases": ("alias", "other names", "also known as", "aka"),
    "sectors": ("sector", "labels", "label", "industry", "industries"),
    "id": ("company id",),
    "brands": ("brand",),
    "country": (),
    "tickers": ("ticker", "symbol"),
    "identifiers": ("identifier",),
    **dict.fromkeys(_IDENTIFIERS, ()),
}
_DOUBT_MARK = "?"
#: A comma parts a list too, except before a legal form.
_SEPARATOR = re.compile(r"[|;\n]|,(?!\s*(?:Inc|Ltd|LLC|L\.?P|Corp|plc|S\.?A|N\.?V)\b)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_NO_SECTOR = frozenset({"none", "no sector"})


@dataclass(frozen=True)
class Listing:
    """A row. Its `company` has no sectors; `sectors` is None where the row leaves them as they are."""

    company: Company
    sectors: tuple[str, ...] | None


def read_companies(path: Path, taxonomy: Taxonomy) -> list[Listing]:
    spellings, listings = SectorSpellings(taxonomy), list[Listing]()
    for row in read_table(path, _COLUMNS, required=["name"]):
        if not slug(bare_key(row.get("name"))):
            raise row.error("the company has no name")
        if control := _CONTROL.search("".join(row.cells.values())):
            raise row.error(f"a cell holds the control character {control[0]!r}")
        if len(listings) == MOST_COMPANIES:
            raise row.error(f"there are more than {MOST_COMPANIES:,} companies")
        cell = row.get("sectors")
        try:
            sectors = () if cell.casefold() in _NO_SECTOR else spellings.listed_in(cell) or None
        except InputError as error:
            raise row.error(str(error)) from None
        listings.append(Listing(_company(row), sectors))
    return listings


def _items(cell: str) -> list[str]:
    return [item for part in _SEPARATOR.split(cell) if (item := " ".join(part.split())).strip(_DOUBT_MARK)]


def _company(row: Row) -> Company:
    name, aliases, brands = (
        " ".join(row.get("name").split()),
        _items(row.get("aliases")),
        _items(row.get("brands")),
    )
    identifiers = {kind: row.get(kind) for kind in _IDENTIFIERS if row.get(kind)}
    for item in _items(row.get("identifiers")):
        kind, _, value = item.partition("=")
        if not (kind and value):
            raise row.error(f"write the identifier {item!r} as kind=value")
        identifiers[kind.strip()] = value.strip()
    tickers = []
    for item in _items(row.get("tickers").upper()):
        mic, _, symbol = item.rpartition(":")
        if not symbol:
            raise row.error(f"write the ticker {item!r} as SYMBOL or MIC:SYMBOL")
        tickers.append(Ticker(symbol.strip(), mic.strip() or None))
    return Company(
        row.get("id"),
        name.removesuffix(_DOUBT_MARK),
        aliases=tuple(alias.removesuffix(_DOUBT_MARK) for alias in aliases),
        brands=tuple(brand.removesuffix(_DOUBT_MARK) for brand in brands),
        ambiguous=tuple(text[:-1] for text in (name, *aliases, *brands) if text.endswith(_DOUBT_MARK)),
        country=row.get("country") or None,
        tickers=tuple(tickers),
        identifiers=identifiers,
    )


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
    for listing in listings:
        row = listing.company
        old = _listed(knowledge, row)
        id = old.id if old else row.id or slug(bare_key(row.name))
        if not old and id in knowledge.by_id:
            id += "-operator"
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
    others = (company for company in knowledge.companies if company.id not in own)
    return Knowledge.compile([*own.values(), *others], knowledge.lexicon, knowledge.descriptors), given


def _listed(knowledge: Knowledge, row: Company) -> Company | None:
    """The company that the row speaks of. A row that names a brand or a ticker makes a company of it."""
    found = knowledge.names.spellings.get(bare_key(row.name))
    return knowledge.by_id.get(row.id) or (
        knowledge.companies[found.company] if found and not found.brand else None
    )


def _unlisted(id: str, row: Company, ordinary: Collection[str]) -> Company:
    """Registers write "Acme Holdings plc" where the news writes "Acme Holdings"."""
    short = " ".join(row.name.split()[: len(bare_key(row.name).split())]).rstrip(",")
    aliases = (short,) if short != row.name and bare_key(short) == bare_key(row.name) else ()
    return Company(
        id, row.name, aliases, ambiguous=tuple(s for s in (row.name, *aliases) if s.lower() in ordinary)
    )


def _merged(old: Company, row: Company) -> Company:
    def joined(*parts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for part in parts for text in part))

    return replace(
        old,
        aliases=tuple(text for text in joined(old.aliases, (row.name,), row.aliases) if text != old.name),
        brands=joined(old.brands, row.brands),
        ambiguous=joined(tuple(text for text in old.ambiguous if text not in row.aliases), row.ambiguous),
        country=row.country or old.country,
        tickers=row.tickers or old.tickers,
        identifiers=old.identifiers | row.identifiers,
        support=LISTED_SUPPORT,
        prominent=True,
        source="operator",
    )
