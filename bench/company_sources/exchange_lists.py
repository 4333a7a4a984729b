"""Listed companies from exchanges' and regulators' lists, as tables with one company a row."""

import csv
import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from bench.company_sources.names import is_latin
from bench.company_sources.tables import Company, read_crosswalk
from bench.company_sources.vocabulary import Vocabulary
from classifier.english.legal_forms import without_legal_form

#: Earlier lists keep a name that two companies share, so those most in English news come first.
_LISTS = """us-sp500 us-nasdaq uk india australia canada unicorns germany japan korea hong-kong china gulf
    brazil thailand philippines pakistan taiwan other-names-only"""
_HOME_MARKETS = dict(
    pair.split("=")
    for pair in """XASX=AU XTSE=CA XTSX=CA XHKG=HK XKLS=MY XSTO=SE XIST=TR XSES=SG XWAR=PL XTAE=IL XCOL=LK
    XOSL=NO XCAI=EG XSWX=CH XHEL=FI XSTC=VN XNSA=NG XCSE=DK XMEX=MX XATH=GR XAMS=NL XMAD=ES XNAI=KE XCAS=MA
    XLIM=PE XWBO=AT XNZE=NZ""".split()  # noqa: SIM905
)
#: Elsewhere, a company of which we know only the name is not worth its place in memory.
_WITHOUT_SECTOR = {
    "",
    "US",
    "GB",
    "IE",
    "CA",
    "AU",
    "NZ",
    "IN",
    "SG",
    "DE",
    "CH",
    "NL",
    "ES",
    "SE",
    "NO",
    "DK",
    "FI",
}
#: A listed subsidiary keeps its country: Colgate-Palmolive (India).
_SUBSIDIARY = re.compile(r"\((India|Thailand|Pakistan|Malaysia|Singapore)\)", re.IGNORECASE)
_VEHICLE = re.compile(
    r"\b(acquisitions?|funds?|etf|etn|spac|merger|portfolios?|vct|(investment|income|royalty|capital) trust"
    r"|modaraba|notes?|preferred|warrants?|units?|rights|debentures?|securitizadora)\b|%",
    re.IGNORECASE,
)
#: What the lists append about the security: all after a legal form, a class of share, a currency.
_NOISE = re.compile(
    r"^DBA |(?<=\w),?\s(?i:inc|incorporated|plc|ltd)\b.*|(?:\s?Common Stock|\s-\s|\s(?:NY Registry|SNATS)).*"
    r"|\s(?:ORD|SHS|O\.N\.|NA|INH|VZ|ST|A-SP|American Depositary Shares?)\b.*|\s(?:LD|NL|USD|COS|KON|Hldgs)$"
)


def read_lists(folder: Path, vocabulary: Vocabulary) -> Iterator[Company]:
    """The largest of each list come first."""
    patterns = [(re.compile(p), sector) for p, sector in read_crosswalk("register-industries.tsv").items()]
    lists = {name: _read(folder / f"{name}.tsv.gz") for name in _LISTS.split()}
    vocabulary.learn_cases(row["name"] for rows in lists.values() for row in rows)
    for rows in lists.values():
        for row in sorted(rows, key=lambda row: -float(row["market_value_usd"] or 0)):
            market, symbol = row["exchange"], row["ticker"].replace("/", ".")
            name, *aliases = (
                _printed(name, symbol, vocabulary) for name in (row["name"], *row["aliases"].split("|"))
            )
            industry = row["industry"].rpartition(" > ")[2].lower()
            sector = next((sector for pattern, sector in patterns if pattern.search(industry)), "")
            country = row["country"] or _HOME_MARKETS.get(market, "")
            is_fund = _VEHICLE.search(row["name"]) or row["isin"].startswith("INF")
            is_wanted = sector or row["market_value_usd"] or country in _WITHOUT_SECTOR
            if is_fund or not (is_wanted and name and is_latin(name.replace(",", ""))):
                continue
            billions = round(float(row["market_value_usd"] or 0) / 1e9)
            yield Company(
                name=name,
                aliases=[alias for alias in aliases if alias and is_latin(alias)],
                country=country,
                tickers=[f"{market}:{symbol}"] if market and symbol else [],
                sectors=[sector] if sector else [],
                identifiers=[f"isin={row['isin']}"] if row["isin"] else [],
                billions=str(billions or ""),
            )


def _read(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def _printed(registered: str, symbol: str, vocabulary: Vocabulary) -> str:
    name = _SUBSIDIARY.sub(r"\1", registered.replace("`", "'").replace("’", "'"))
    name = without_legal_form(_NOISE.sub("", name))
    name = re.sub(r"^The |,? (?:Company|Public)$", "", name, flags=re.IGNORECASE).strip(" .,&")
    return vocabulary.recase(name, symbol) if name.isupper() and len(name) > 4 else name
