"""Companies that file with the US Securities and Exchange Commission, from datamule."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.company_sources.countries import country_code
from bench.company_sources.names import spelling_key
from bench.company_sources.tables import Company, read_crosswalk
from bench.company_sources.vocabulary import Vocabulary
from classifier.english.legal_forms import without_legal_form

_MARKETS = {"Nasdaq": "XNAS", "NYSE": "XNYS"}
_VEHICLE = re.compile(
    r"\b(acquisitions?|funds?|etf|spac|merger|portfolios?|royalty trust|municipal|income trust|capital trust"
    r"|strats|corts|depositor|spinco|splitco|pubco|newco|holdco|topco)\b",
    re.IGNORECASE,
)
_SURNAME_FIRST = re.compile(r"^(\w{3,}) ([A-Z]) ([A-Z])\b")
_VEHICLE_CODES = {"6770", "6221", "6189", "6792"}
# Older names are seldom in the news, and are often those of a shell that the company merged into.
_RENAMED_SINCE = "2015"


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def _country(filer: dict[str, str]) -> str:
    for column in ("business_stateOrCountry", "mailing_stateOrCountry", "stateOfIncorporation"):
        if re.fullmatch("[A-Z]{2}", filer[column]):
            return "US"
        if code := country_code(filer[f"{column}Description"]):
            return code
    return ""


def _printed(registered: str, symbol: str, vocabulary: Vocabulary) -> str:
    name = without_legal_form(registered)
    # "AECOM Inc." chose its capitals; "AETNA INC" and "ACME UNITED Corp" were only filed in them.
    if name.isupper() and (registered.isupper() or " " in name):
        return vocabulary.recase(_SURNAME_FIRST.sub(r"\2.\3. \1", name), symbol)
    return re.sub(
        r"\b[A-Z]{4,}\b", lambda m: m[0].title() if vocabulary.is_known(m[0].lower()) else m[0], name
    )


def sec_filers(package: Path, everyday_names: dict[str, str], vocabulary: Vocabulary) -> Iterator[Company]:
    """Operating companies, largest first. A filer whose SIC code says too little has no sector."""
    sectors = read_crosswalk("sic.tsv")
    filers = {row["cik"]: row for row in _read(package / "data" / "company_metadata.csv")}
    vocabulary.learn_cases(filer["name"] for filer in filers.values())
    former_names = defaultdict(list)
    for row in _read(package / "data" / "company_former_names.csv"):
        if row["to_date"] >= _RENAMED_SINCE and not _VEHICLE.search(row["former_name"]):
            former_names[row["cik"]].append(row["former_name"])

    for cik, filer in filers.items():
        sic = filer["sic"]
        if not sic or sic in _VEHICLE_CODES or _VEHICLE.search(filer["name"]):
            continue
        symbol, market = filer["tickers"].split(",")[0], _MARKETS.get(filer["exchanges"].split(",")[0])
        is_large = "Large accelerated" in filer["category"]
        if not market and not is_large:  # mostly shells and penny stocks
            continue
        registered = [filer["name"], *(former_names[cik] if is_large else [])]
        name, *aliases = (_printed(name, symbol, vocabulary) for name in registered)
        everyday = everyday_names.get(symbol, "")
        # That source gives some symbols to the wrong firm, so take only its case and word order.
        if sorted(spelling_key(everyday)) == sorted(spelling_key(name)):
            name = everyday
        if not is_large and vocabulary.is_ambiguous(name) and vocabulary.is_ordinary(name):
            continue
        sector = next((sectors[sic[:n]] for n in (4, 3, 2) if sic[:n] in sectors), "")
        yield Company(
            name=name,
            aliases=aliases,
            country=_country(filer),
            tickers=[f"{market}:{symbol.replace('-', '.')}"] if market and "-P" not in symbol else [],
            sectors=[sector] if sector else [],
            identifiers=[f"cik={int(cik)}"],
        )
