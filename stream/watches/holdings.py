"""Reading a portfolio as spreadsheets and brokers export it: which rows are companies, and by what names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from unicodedata import normalize

from classifier.english.holdings import FUND_SYMBOLS, NO_HOLDING, OTHER_KINDS, SECURITIES, SHARE_WORDING
from classifier.english.legal_forms import without_legal_form
from classifier.formats.decoding import lines
from classifier.formats.table import Row
from classifier.knowledge import Knowledge
from classifier.learning.company_table.matching import ISIN, CompanyRow
from classifier.learning.company_table.reading import COLUMNS, company_in, table_rows
from classifier.text.names import bare_key
from classifier.text.tickers import parse_ticker
from classifier.text.tokens import slug
from stream.watches.descriptions import company_name

#: Beside another column of names, these give a quantity or an account.
_VAGUE = ("investment", "holding", "holdings", "portfolio")
_COLUMNS = {
    **COLUMNS,
    "name": (
        *(heading for heading in COLUMNS["name"] if heading not in _VAGUE),
        *("investment name", "instrument name", *_VAGUE),
    ),
    "other name": _VAGUE,
    "tickers": (*COLUMNS["tickers"], "symbol/isin", "symbol/cusip", "stock code", "trading symbol"),
    "description": ("security description", "product", "instrument", "financial instrument"),
    "kind": (
        "security type",
        "asset type",
        "asset class",
        "asset category",
        "instrument type",
        "holding type",
    ),
}
_LONGEST = 300
_AMOUNT = re.compile(r"[\W\d]+")
#: In a statement of many sections, each line begins with its section's name.
_POSITIONS = re.compile(
    r"\"?(?:long\s|short\s)?open\spositions\"?\s*[,;|\t]\s*\"?(?:header|data)", re.IGNORECASE
)
#: A table of trades may follow the holdings.
_HEADER = re.compile(r"\b(?:symbol|investment\sname)\b", re.IGNORECASE)
_TRADES = re.compile(r"trade\Wdate", re.IGNORECASE)


class NoCompany(NamedTuple):
    line: int
    typed: str
    #: Such as "a fund".
    kind: str


def read_holdings(text: str, source: str, knowledge: Knowledge) -> Iterator[CompanyRow | NoCompany]:
    for row in _rows(text, source):
        name, symbol, isin = _name_and_codes(row, knowledge)
        # "Total" is a company's name too.
        if not knowledge.with_name(name) or (NO_HOLDING.fullmatch(name) and not (symbol or isin)):
            if (name or symbol) and (kind := _other_kind(name, symbol, row.get("kind"))):
                yield NoCompany(row.line, name or symbol, kind)
                continue
            name = company_name(name, bool(symbol or isin), knowledge)
        cells = {"name": name if slug(bare_key(name)) else "", "tickers": symbol, "isin": isin}
        company = company_in(replace(row, cells={**row.cells, **cells}))
        if company.name or company.id or company.tickers or company.identifiers:
            yield CompanyRow(company, None, row.line)


def _rows(text: str, source: str) -> Iterator[Row]:
    """Of the table of holdings, where the file has others too."""
    kept, first = list(lines(text)), 0
    if positions := [number for number, line in enumerate(kept) if _POSITIONS.match(line)]:
        first = positions[0]
        kept = [line if _POSITIONS.match(line) else "\n" for line in kept[first:]]
    elif headers := [number for number, line in enumerate(kept) if _HEADER.search(line)]:
        kept = kept[: next((number for number in headers[1:] if _TRADES.search(kept[number])), None)]
    return (replace(row, line=first + row.line) for row in table_rows("".join(kept), source, _COLUMNS))


def _name_and_codes(row: Row, knowledge: Knowledge) -> tuple[str, str, str]:
    """The name, the symbol and the ISIN, whichever columns they stand in."""
    name, described = (" ".join(row.get(column)[:_LONGEST].split()) for column in ("name", "description"))
    symbol, isin = (
        normalize("NFKC", row.get(column)[:_LONGEST]).rstrip("*") for column in ("tickers", "isin")
    )
    if _AMOUNT.fullmatch(name) and not _AMOUNT.fullmatch(other := row.get("other name")[:_LONGEST]):
        name = other or name
    if not name and (not symbol or _is_a_name(described, symbol, knowledge)):
        name = described
    if ISIN.fullmatch(symbol):
        symbol, isin = "", isin or symbol
    elif not name and (NO_HOLDING.fullmatch(symbol) or (" " in symbol and not parse_ticker(symbol))):
        name, symbol = symbol, ""
    return name, symbol, isin


def _is_a_name(description: str, symbol: str, knowledge: Knowledge) -> bool:
    """As against a note of the user's own. Brokers write names in capitals, or with their legal form."""
    name = SHARE_WORDING.sub("", description)
    if without_legal_form(name) != description or knowledge.with_name(company_name(name, True, knowledge)):
        return True
    is_security = any(pattern.search(name) for pattern in SECURITIES.values())
    if (ticker := parse_ticker(symbol)) and knowledge.with_ticker(ticker):
        # Only another exchange's namesake can overrule a known symbol, and "STRONG BUY" is none.
        is_prose = any(len(word) > 3 and word.islower() for word in name.split())
        return not is_prose and (is_security or (name.isupper() and " " in name and name[0] == symbol[0]))
    return name.isupper() or is_security


def _other_kind(name: str, symbol: str, stated: str) -> str | None:
    if NO_HOLDING.fullmatch(name):
        return "cash or a sum"
    if OTHER_KINDS.search(stated):
        return stated
    if name in FUND_SYMBOLS or (not name and symbol in FUND_SYMBOLS):
        return "a fund"
    return next((kind for kind, pattern in SECURITIES.items() if pattern.search(name or symbol)), None)
