"""How English-language publishers write sums of money and numbers of jobs."""

#: Signs and short forms that stand before the number. ISO codes may stand on either side.
SIGNS = {
    "$": "USD", "us$": "USD", "u.s.$": "USD", "€": "EUR", "£": "GBP", "stg": "GBP", "¥": "JPY", "₹": "INR",
    "rs": "INR", "₩": "KRW", "c$": "CAD", "ca$": "CAD", "cad$": "CAD", "a$": "AUD", "au$": "AUD",
    "nz$": "NZD", "hk$": "HKD", "s$": "SGD", "r$": "BRL", "nt$": "TWD", "t$": "TWD", "mx$": "MXN",
    "rmb": "CNY", "sfr": "CHF", "skr": "SEK", "nkr": "NOK", "dkr": "DKK", "rm": "MYR", "rp": "IDR",
    "dh": "AED", "₦": "NGN", "₱": "PHP", "₺": "TRY", "₪": "ILS", "ksh": "KES", "cdn$": "CAD", "can$": "CAD",
    "aus$": "AUD", "sg$": "SGD", "mex$": "MXN", "dhs": "AED", "sr": "SAR", "cn¥": "CNY", "₨": "INR",
}  # fmt: skip
#: These are signs only when joined to a number with a scale: R1.2bn, but not the R1200 motorcycle.
LETTERS = {"r": "ZAR", "n": "NGN", "p": "PHP", "w": "KRW"}
CODES = """USD EUR GBP JPY INR KRW CAD AUD NZD HKD SGD BRL TWD MXN CNY CHF SEK NOK DKK MYR IDR AED SAR QAR
    NGN PHP ILS KES ZAR PLN CZK HUF RUB THB VND EGP""".split()  # noqa: SIM905
#: Names that stand after it. Crowns and pesos need their country.
NAMES = {
    "dollar": "USD", "us dollar": "USD", "u.s. dollar": "USD", "canadian dollar": "CAD",
    "australian dollar": "AUD", "hong kong dollar": "HKD", "singapore dollar": "SGD",
    "new zealand dollar": "NZD", "euro": "EUR", "pound": "GBP", "stg": "GBP", "sterling": "GBP",
    "egyptian pound": "EGP", "yen": "JPY", "yuan": "CNY", "renminbi": "CNY", "rupee": "INR",
    "indian rupee": "INR", "won": "KRW", "franc": "CHF", "swiss franc": "CHF", "sfr": "CHF", "kronor": "SEK",
    "swedish kronor": "SEK", "swedish crown": "SEK", "norwegian crown": "NOK", "norwegian kroner": "NOK",
    "danish crown": "DKK", "danish kroner": "DKK", "czech crown": "CZK", "mexican peso": "MXN",
    "philippine peso": "PHP", "reais": "BRL", "rand": "ZAR", "zloty": "PLN", "rouble": "RUB", "ruble": "RUB",
    "ringgit": "MYR", "rupiah": "IDR", "baht": "THB", "dirham": "AED", "riyal": "SAR", "shekel": "ILS",
    "naira": "NGN", "lira": "TRY", "forint": "HUF", "dong": "VND",
}  # fmt: skip
SCALES = {
    word: scale
    for scale, words in {
        10**3: "k thousand",
        10**5: "lakh lakhs lac",
        10**6: "m mn mm mln mil mill mio million millions",
        10**7: "cr crore crores",
        10**9: "b bn bln bil mrd billion billions",
        10**12: "t tn tr trn trln trillion",
    }.items()
    for word in words.split()
}
#: Numbers in words, which count only before a scale: "half a billion euros".
NUMBERS = {
    "half a": 0.5, "a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7,
    "eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30,
    "forty": 40, "fifty": 50,
}  # fmt: skip
PER_CENT = frozenset({"%", "percent", "pct", "pc", "per", "cent"})

# Verbose regular expressions, for what stands just before or after a figure.

#: A sum that is not the deal's: a price a share, takings or debts.
OTHER_SUM_AFTER = r"""[ -](?:apiece|each\b
    |(?:in\ cash\ )?(?:a|per|/)[ -]?(?:share|unit|ads|barrel|tonne|ton|hour|month)\b
    |(?:in\ |of\ )?(?:annual\ |net\ |quarterly\ |q\d\ )?
     (?:revenue|sales|profit|loss|turnover|savings|valuation|market\b))"""
OTHER_SUM_BEFORE = r"""\b(?:save|saving|manages|owes|owing)\ (?:\w+\ ){0,2}$
    |\b(?:revenues?|sales|profits?|loss(?:es)?|turnover|income|earnings|debts?|dues|valuation|savings
         |market\ (?:cap\w*|value))
     (?:\ \w+){0,2}\ (?:of|at|to|by|was|were)\ (?:about\ |over\ |around\ |nearly\ )?$"""
#: In a funding round or a listing, this sum is the company's worth and not the money raised.
VALUATION_BEFORE = r"\bvalu(?:ed|es|ing|e)\b(?:\ \S+){0,4}\ at\ (?:\w+\ ){0,2}$"

JOBS_AFTER = r"""[ -](?:of\ (?:its|their|the)\ [\d,]+\ )?
    (?:(?!(?:and|with|as|to|in|stores|shops|sites|branches|plants)\b)[a-z.&-]+\ ){0,3}?
    (?:jobs|job\ (?:cuts|losses)|roles|posts|positions|staff(?:ers)?|workers|employees|people|layoffs
      |redundancies|redundant|engineers|managers|pilots|drivers|contractors)\b"""
#: As in "lays off 210" and "workforce by 3,000".
JOBS_BEFORE = r"""\b(?:(?:lay\w*|laid)\ off|sack\w*|furlough\w*|fires|(?:workforce|headcount|staff)\ by
    |(?:layoffs|cuts|closure)\ (?:\w+\ )?(?:affect\w*|hits?|impact\w*))\ (?:up\ to\ |\w+\ (?:than\ )?)?$"""
#: The whole workforce, as in "of its 40,000 staff", new jobs, or a year.
OTHER_JOBS_BEFORE = r"""\b(?:of\ (?:its|their|the|\S+['’]s)|employ(?:s|ing|ed)?|has|workforce\ of|in
    |creat\w+|add(?:s|ing)?|hir\w+|sav\w+)\ (?:about\ |around\ |some\ |roughly\ |nearly\ |more\ than\ )?$"""
