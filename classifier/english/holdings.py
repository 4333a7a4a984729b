"""What a sheet of holdings has in its column of names, besides companies."""

import re

#: Sums and cash.
NO_HOLDING = re.compile(
    r"(?:grand |sub-? ?|portfolio )?totals?:?|total (?:portfolio|value|holdings|equities|assets)|others?"
    r"|(?:[a-z]{3} )?cash(?: (?:and|&) (?:cash )?(?:equivalents|other)| balance| [a-z]{3})?",
    re.IGNORECASE,
)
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
