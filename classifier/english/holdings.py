"""What a sheet of holdings has in its column of names, besides companies."""

import re

#: Sums and cash.
NO_HOLDING = re.compile(
    r"""(?:grand\s|sub-?\s?|portfolio\s|account\s|positions\s)?totals?:?|others?|pending\sactivity
    |total\s(?:portfolio|value|holdings|equities|assets|cash):?|[a-z]{3}/[a-z]{3}
    |(?:[a-z]{3}\s|uninvested\s|available\s)?cash
    (?:\s(?:and|&)\s(?:cash|other|equivalents|money)\b.*|\s(?:balance|account|sweep|collateral)\b.*|\W+[a-z]{3}\)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
#: What a holding is, if it is no company's share. Each pattern is for its name.
SECURITIES = {
    "a fund": re.compile(
        r"""\b(?:et[fcnp]s?|ucits|oeic|sicav|icvc|fcp|accumulation|money\smarket|index\s(?:fund|fd|trust|tr|admiral))\b
        |\W(?:fund|fd|tracker|idx|acc|dist|admiral\s(?:shares|cl))(?:\W+(?:class\s)?[a-z]{1,4})*\W*$|\w(?:bees|etf)$
        |^(?:ishares|ishs|spdr|xtrackers|lyxor|proshares|direxion|vaneck|vanguard|invesco)\s(?!(?:group|inc|ltd)\b)
        |\b(?:s&p\s?500|msci\s(?!inc)\w+|ftse\s\w+|nasdaq[\s-]100|russell\s[123]000)""",
        re.IGNORECASE | re.VERBOSE,
    ),
    "a bond": re.compile(
        r"\d\s?%.*\d\d|\b(?:treas(?:ury)?\s(?:bills?|notes?|bonds?|gilt)|t-bills?|gilt)\b", re.IGNORECASE
    ),
    "an option": re.compile(r"\b(?:put|call)\b.*\d|\d\s(?:put|call|[pc])$|[a-z]\d{6}[pc]\d", re.IGNORECASE),
}
#: In a column that gives each holding's kind. Not "Cash", which is also a kind of account, nor bonds, which
#: a lender lists by their issuers.
OTHER_KINDS = re.compile(
    r"\b(?:et[fcn]s?|funds?|money market|options?|futures?|forex|fx|crypto\w*|commodit\w+)\b",
    re.IGNORECASE,
)
#: Of widely held funds. A small company on another exchange may have the same symbol.
FUND_SYMBOLS = frozenset(
    """SPY VOO IVV VTI QQQ VEA VUG VTV IEFA IEMG VWO BND BNDX AGG IWF IWM IWD IJH IJR VIG VXUS VGT VYM VNQ
    SCHD GLD IAU SLV TLT EFA EEM DIA XLK XLF XLE XLV ARKK VWRL VWRP VWCE VUSA VUAG IWDA SWDA CSPX EQQQ
    """.split()  # noqa: SIM905
)
#: What brokers write after a company's name: "ORD 6 1/3P", "CAP STK CL A", "- Common Stock".
#: Those that names have too count only after a legal form.
SHARE_WORDING = re.compile(
    r"""(?:(?<!\bthe)[\s,-]+(?:ord|ordinary|(?:com|common|cap|capital)\sst(?:oc)?k|shs|npv|f?(?:un)?spon(?:s|sd|sored)?
    |f?(?:(?:un)?spn?[\s-]*)?[ag]d[rs]s?|(?:american\s)?deposit[ao]ry\s(?:sh|re)\w+
    |cdi|cl(?:ass)?\s[a-c]|(?:usd|eur|gbp|chf)\s?[\d.]+|\*\w*$)
    |(?:(?<=\bco)|(?<=\b(?:inc|ltd|plc))|(?<=\bcorp))\.?\s(?:com|del|new|reg))(?!\w).*|^adr\son\s""",
    re.IGNORECASE | re.VERBOSE,
)
#: Brokers' spellings of the endings that a name is as often printed without.
SHORT_ENDINGS = {
    short: word
    for word, shorts in {
        "HOLDINGS": "HLDGS HLDNGS HOLDGS HLDS HDGS",
        "HOLDING": "HLDG HLDNG HOLDG HLD",
        "GROUP": "GRP GP",
        "INTERNATIONAL": "INTL INTERNATL",
        "COMPANIES": "COS",
    }.items()
    for short in shorts.split()
}
#: The words of the headings that holdings are grouped under.
HEADING_WORDS = frozenset(
    """& technology information tech energy health care healthcare financial financials finance industrial
    industrials materials basic consumer staples discretionary cyclical defensive goods communication
    communications telecommunications services utilities real estate property banks insurance retail
    media pharmaceuticals equity equities stocks shares bonds fixed income funds alternatives
    commodities growth value domestic international emerging markets us uk europe asia usd eur gbp chf
    jpy cad aud sek nok dkk hkd cny inr
    """.split()  # noqa: SIM905
)
