"""A row of a table of companies, the starter's or the operator's, as a record."""

from collections.abc import Callable, Mapping, Sequence

from classifier.errors import InputError
from classifier.knowledge import Company
from classifier.results import Ticker
from classifier.text.tickers import market_code, parse_ticker

#: After a spelling that is also a word, a place or a person.
DOUBT_MARK = "?"
#: These may have columns of their own, beside `identifiers`.
IDENTIFIERS = ("lei", "isin", "cik")


def parse_company(cells: Mapping[str, str], items: Callable[[str], Sequence[str]]) -> Company:
    """Everything but the sectors. `items` splits a cell that holds a list."""
    cell = cells.get
    name, aliases, brands = cell("name", ""), items(cell("aliases", "")), items(cell("brands", ""))
    identifiers = {kind: cells[kind] for kind in IDENTIFIERS if cell(kind)}
    identifiers.update(map(_identifier, items(cell("identifiers", ""))))
    return Company(
        cell("id", ""),
        name.removesuffix(DOUBT_MARK),
        aliases=tuple(alias.removesuffix(DOUBT_MARK) for alias in aliases),
        brands=tuple(brand.removesuffix(DOUBT_MARK) for brand in brands),
        ambiguous=tuple(text[:-1] for text in (name, *aliases, *brands) if text.endswith(DOUBT_MARK)),
        country=cell("country") or None,
        tickers=tuple(_ticker(item, cell("exchange", "")) for item in items(cell("tickers", ""))),
        identifiers=identifiers,
        parent=cell("parent") or None,
    )


def _identifier(item: str) -> tuple[str, str]:
    kind, _, value = (part.strip() for part in item.partition("="))
    if not (kind and value):
        raise InputError(f"write the identifier {item!r} as kind=value")
    return kind, value


def _ticker(item: str, exchange: str) -> Ticker:
    market, _, symbol = item.upper().rpartition(":")
    if not symbol.strip():
        raise InputError(f"write the ticker {item!r} as SYMBOL or MIC:SYMBOL")
    if len(market) == 4 and market[0] == "X":
        return Ticker(symbol.strip(), market)
    ticker = parse_ticker(item) or Ticker(symbol.strip(), market_code(market))
    return Ticker(ticker.symbol, ticker.mic or market_code(exchange))
