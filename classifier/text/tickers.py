"""Tickers as people and press releases write them."""

import re

from classifier.results import Ticker

#: Each market's ISO 10383 code, its names, and the suffixes of Reuters, Yahoo and Bloomberg.
_MARKETS = {
    "XNYS": ("nyse|new york stock exchange|nyse arca|nysearca", "N UN"),
    "XNAS": ("nasdaq|nasdaqgs|nasdaqgm|nasdaqcm|nasdaq gs|nasdaq gm|nasdaq cm|nsdq", "O OQ UW UQ"),
    "XASE": ("amex|nyse american|nyse mkt|nysemkt|nyse amex|nyseamerican", ""),
    "OTCM": ("otc|otcqb|otcqx|otcid|otcbb|otcmkts|otc pink|otcpk|otc markets|pink", "PK"),
    "XTSE": ("tsx|toronto", "TO CN CT"),
    "XTSX": ("tsxv|tsx v|tsx venture|tsx venture exchange|cve", "V"),
    "XCNQ": ("cse|cnsx", ""),
    "NEOE": ("neo|cboe canada|cboe ca", "NE"),
    "XLON": ("lse|lon|aim|london|london stock exchange", "L LN"),
    "XDUB": ("ise|euronext dublin", "IR ID"),
    "XPAR": ("epa|euronext paris|paris|euronext growth paris", "PA FP"),
    "XAMS": ("ams|euronext amsterdam|amsterdam", "AS NA"),
    "XBRU": ("ebr|euronext brussels|brussels", "BR BB"),
    "XLIS": ("eli|euronext lisbon", "LS PL"),
    "XMIL": ("bit|euronext milan|milan|borsa italiana", "MI IM"),
    "XMAD": ("bme|madrid", "MC SM"),
    "XETR": ("etr|xetra", "DE GY GR"),
    "XFRA": ("fra|fse|fwb|frankfurt", "F"),
    "XSWX": ("six|swx|vtx|six swiss exchange", "SW S"),
    "XWBO": ("vie|vienna", "VI AV"),
    "XSTO": ("sto|nasdaq stockholm|stockholm", "ST"),
    "XCSE": ("cph|nasdaq copenhagen|copenhagen", "CO DC"),
    "XHEL": ("hel|nasdaq helsinki|helsinki", "HE FH"),
    "XOSL": ("ose|osl|oslo|oslo bors|euronext oslo", "OL NO"),
    "XWAR": ("wse|gpw", "WA PW"),
    "XIST": ("bist|ist", "IS TI"),
    "XTAE": ("tase|tlv", "TA"),
    "XSAU": ("tadawul", "SR"),
    "XDFM": ("dfm", ""),
    "XADS": ("adx", ""),
    "XJSE": ("jse", "J JO SJ"),
    "XNSE": ("nse", "NS IN"),
    "XBOM": ("bse|bom", "BO IB"),
    "XHKG": ("hkex|hkg|sehk|hkse|hk", "HK"),
    "XSHG": ("sse|sha|shanghai", "SS SH"),
    "XSHE": ("szse|she|shenzhen", "SZ"),
    "XTKS": ("tyo|tokyo|jpx", "T JP JT"),
    "XKRX": ("krx|kospi", "KS"),
    "XKOS": ("kosdaq", "KQ"),
    "XTAI": ("twse|tpe", "TW TT"),
    "XSES": ("sgx", "SI SP"),
    "XKLS": ("klse|bursa|myx", "KL MK"),
    "XBKK": ("set|bkk", "BK TB"),
    "XIDX": ("idx", "JK IJ"),
    "XPHS": ("pse", "PS"),
    "XASX": ("asx", "AX AU AT"),
    "XNZE": ("nzx|nze", "NZ"),
    "BVMF": ("b3|bovespa", "SA BZ"),
    "XMEX": ("bmv", "MX MM"),
}
_BY_NAME: dict[str, str | None] = {
    name: mic for mic, (names, _) in _MARKETS.items() for name in (mic.lower(), *names.split("|"))
}
#: These may follow a market's name.
_TITLES = ("stock exchange", "exchange", "stock market", "main market", "main board", "code", "symbol")
_TIERS = {
    "XNAS": "nasdaq global select|nasdaq global select market|nasdaq global market|nasdaq capital market",
    "XSTO": "nasdaq first north|nasdaq first north growth market",
    "XOSL": "euronext growth oslo",
    "XMIL": "euronext growth milan",
    "XHKG": "hong kong stock exchange",
    "XASX": "australian securities exchange",
    "XCNQ": "canadian securities exchange",
    "OTCM": "pink sheets|otc bulletin board",
}
_BY_NAME |= {name: mic for mic, names in _TIERS.items() for name in names.split("|")}
# Toronto and Tokyo share the first, and the others are several markets each.
_BY_NAME |= dict.fromkeys(("tse", "euronext", "euronext growth", "cboe", "omx", "aqse", "ticker", "symbol"))
_BY_NAME["stock code"] = None
_BY_SUFFIX: dict[str, str | None] = {"US": None} | {
    suffix: mic for mic, (_, suffixes) in _MARKETS.items() for suffix in suffixes.split()
}
#: Firms move between the markets of one country, or are on both, and keep their symbols.
_SISTERS = {"XNAS": "XNYS", "XASE": "XNYS", "XTSX": "XTSE", "XBOM": "XNSE", "XFRA": "XETR", "XKOS": "XKRX"}
_SYMBOL = r"[A-Z0-9&]{1,12}(?:[-./ ][A-Z]{1,2})?"
_TYPED = re.compile(
    rf"\$?(?:(?P<market>[A-Z][A-Z0-9 .-]{{1,30}}?)\s*:\s*)?(?P<symbol>{_SYMBOL}?)\.?"
    rf"(?:[. :](?P<suffix>{'|'.join(_BY_SUFFIX)}))?(?: EQUITY)?"
)
_PUNCTUATION = re.compile(r"[\W_]+")


def market_words() -> set[str]:
    """The last word of each market's name."""
    return {name.rpartition(" ")[2] for name in (*_BY_NAME, *_TITLES)} | {"tsx.v"}


def is_market(name: str) -> bool:
    return _market_key(name) in _BY_NAME


def market_code(name: str) -> str | None:
    """The ISO 10383 code for "LSE" or "Nasdaq Stockholm". A code that we do not list stands as it is."""
    return _BY_NAME.get(_market_key(name), name.upper() if len(name) == 4 and name.isalpha() else None)


def parse_ticker(typed: str) -> Ticker | None:
    """From TSLA, $TSLA, TSCO.L, LON:TSCO, XLON:TSCO or "TSCO LN Equity"."""
    parts = _TYPED.fullmatch(typed.strip().upper())
    if not parts:
        return None
    market, symbol, suffix = parts.groups()
    if market and suffix and market_code(market) != _BY_SUFFIX[suffix]:  # A class of share, as in MKC.V.
        return Ticker(f"{symbol}.{suffix}", market_code(market))
    return Ticker(symbol, market_code(market) if market else _BY_SUFFIX.get(suffix))


def symbol_key(symbol: str) -> str:
    """Equal for NOVO-B, NOVO B and NOVOB, and for 0700 and 700."""
    return (symbol if symbol.isalnum() else _PUNCTUATION.sub("", symbol)).lstrip("0")


def same_market(one: str | None, other: str | None) -> bool:
    """An unknown market may be any."""
    return not (one and other) or _SISTERS.get(one, one) == _SISTERS.get(other, other)


def _market_key(name: str) -> str:
    key = _PUNCTUATION.sub(" ", name.lower()).strip()
    plain = (key.removesuffix(f" {title}") for title in _TITLES)
    return key if key in _BY_NAME else next((name for name in plain if name in _BY_NAME), key)
