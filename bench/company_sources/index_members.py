"""Members of stock indices, from pytickersymbols."""

import re
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.company_sources.countries import country_code
from bench.company_sources.tables import Company, read_crosswalk
from classifier.english.legal_forms import without_legal_form

# American indices are left out: the SEC's list has their members, with exchanges and finer sectors.
_MARKETS = {
    "AEX": "XAMS",
    "BEL 20": "XBRU",
    "CAC_40": "XPAR",
    "CAC Mid 60": "XPAR",
    "DAX": "XETR",
    "MDAX": "XETR",
    "SDAX": "XETR",
    "TecDAX": "XETR",
    "FTSE 100": "XLON",
    "IBEX 35": "XMAD",
    "NIKKEI 225": "XTKS",
    "OMX Helsinki 25": "XHEL",
    "OMX Stockholm 30": "XSTO",
    "Switzerland 20": "XSWX",
}


def read_indices(package: Path) -> dict[str, list[dict[str, Any]]]:
    indices = runpy.run_path(str(package / "indices_data.py"))["INDICES"]
    return {name: index["companies"] for name, index in indices.items()}


def american_names(indices: dict[str, list[dict[str, Any]]]) -> dict[str, str]:
    """Everyday names by ticker symbol, to use in place of EDGAR's "HORTON D R INC"."""
    members = indices["S&P 500"] + indices["S&P 600"] + indices["NASDAQ 100"]
    return {member["symbol"]: without_legal_form(member["name"]) for member in members}


def index_members(indices: dict[str, list[dict[str, Any]]]) -> Iterator[Company]:
    """The first phrase in industries.tsv that occurs among a member's industries gives its sector."""
    sectors = read_crosswalk("industries.tsv")
    for index, market in _MARKETS.items():
        for member in indices[index]:
            industries = " ".join(member.get("industries", [])).lower()
            sector = next((sector for phrase, sector in sectors.items() if phrase in industries), "")
            symbol = (member.get("symbol") or "").partition(".")[0].replace("-", " ")
            yield Company(
                name=without_legal_form(member["name"]),
                country=country_code(member.get("country") or ""),
                tickers=[f"{market}:{symbol}"] if symbol else [],
                sectors=[sector] if sector else [],
                identifiers=[f"isin={isin}" for isin in member.get("isins", [])[:1]],
            )


def share_classes(indices: dict[str, list[dict[str, Any]]]) -> Iterator[Company]:
    """Each member's ticker with all its ISINs. The American members are included."""
    for index, market in (_MARKETS | dict.fromkeys(("S&P 500", "S&P 600", "NASDAQ 100"), "XNYS")).items():
        for member in indices[index]:
            symbol = member.get("symbol") or ""
            symbol = (
                symbol.replace("-", ".") if market == "XNYS" else symbol.partition(".")[0].replace("-", " ")
            )
            yield Company(
                name=without_legal_form(member["name"]),
                tickers=[f"{market}:{symbol}"],
                identifiers=[isin for isin in member.get("isins", []) if _has_check_digit(isin)],
            )


def _has_check_digit(isin: str) -> bool:
    """ISO 6166: Luhn's sum, with letters as numbers from 10."""
    if not re.fullmatch(r"[A-Z]{2}[A-Z0-9]{9}\d", isin):
        return False
    digits = reversed("".join(str(int(character, 36)) for character in isin))
    return sum(sum(divmod(int(digit) * (1 + n % 2), 10)) for n, digit in enumerate(digits)) % 10 == 0
