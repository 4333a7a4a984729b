"""Small sets of words that say what a name beside them is, and what part it plays."""

from typing import Final

ARTICLES: Final = frozenset({"a", "an", "the"})
#: Between a name and the descriptor that follows it.
APPOSITION_MARKS: Final = frozenset({",", "is", "–", "—"})
ONE_OF: Final = ["one", "of"]
OF: Final = "of"
AND: Final = "and"
THE: Final = "the"
WHO: Final = "who"
POSSESSIVE: Final = "'s"
#: A descriptor before a word that ends so is whole: "Volvo, a carmaker based in…".
PARTICIPLE_ENDINGS: Final = ("ed", "ing")

#: Between a source and its employer: "an analyst at".
CITING: Final = frozenset({"at", "from", "of", "with", "for", "by"})
TOLD: Final = frozenset({"told", "according"})
ON: Final = "on"
#: The first words of places where people post.
PLATFORMS: Final = frozenset(
    "X Twitter Facebook Instagram TikTok YouTube LinkedIn Reddit Truth Telegram Bluesky Weibo".split()  # noqa: SIM905
)
POSTS: Final = frozenset({"post", "posts", "message", "account"})
#: As in "on his social network, Truth Social".
PERSONAL: Final = frozenset({"his", "her"})
POSTING: Final = frozenset({"posted", "post", "wrote", "said", "us", "him", "her", "video", "shared"})

#: Legal forms as they are written when they are other words, and when they are states after a comma.
NO_LEGAL_FORMS: Final = frozenset({"Spa", "Oy", "Se", "Kg", "Sab", "Pao", "Zao"})
NO_LEGAL_FORMS_AFTER_COMMA: Final = frozenset({"CO", "SA", "AB", "NV", "SE", "Limited"})
SMALL_LEGAL_FORMS: Final = frozenset({"plc", "inc", "ltd", "p.l.c", "mbH", "s.r.o", "s.r.l"})
#: These stand before the name: "PJSC Gazprom".
LEADING_LEGAL_FORMS: Final = frozenset({"PT", "PJSC", "OJSC", "JSC", "PAO", "OAO", "OOO", "Oy"})
#: They are legal forms only before another: "Private Limited", "(Pty) Ltd".
BEFORE_LEGAL_FORMS: Final = frozenset({"private", "public", "p", "pty", "pvt", "m"})

#: Whatever follows these is a person, unless it ends as firms' names do.
HONORIFICS: Final = frozenset("Mr Mrs Ms Dr Sir Dame Lord Prof Professor Senator Sen Gov".split())  # noqa: SIM905
#: Units of measure that have a capital, and so look like names.
UNITS: Final = frozenset(
    [
        prefix + unit
        for prefix in "kKMGT"
        for unit in ("W", "Wh", "Wp", "We", "Hz", "Pa", "bps", "VA", "V", "J")
    ]
    + "mAh Ah Wh dB mL GB TB MB MMBtu Btu Bcf Tcf Mcf Mt Gt Mtpa MTPA TEU TEUs CO2 CO2e NOx".split()  # noqa: SIM905
)

#: Domains that are ordinary words unless they are in capitals.
ACRONYM_DOMAINS: Final = frozenset({"it", "ev", "ai", "pr", "hr", "vc"})
#: Types that may name their goods after "of".
MAKERS: Final = frozenset(
    {"maker", "manufacturer", "producer", "supplier", "provider", "operator", "distributor"}
)
PLACE_OPENERS: Final = frozenset(
    {"South", "North", "New", "Hong", "Sri", "Latin", "San", "Los", "Abu", "Costa"}
)

#: A name that mostly follows these is a thing's or a place's.
BEFORE_THINGS: Final = frozenset(
    {"the", "The", "in", "In", "a", "an", "near", "over", "during", "since", "after"}
)
#: What a name beside them is, instead of a company.
NO_COMPANIES: Final = frozenset(
    "watchdog charity thinktank cartel bloc lobby benchmark scheme members countries".split()  # noqa: SIM905
)
LANDSCAPE: Final = frozenset(
    """sea ocean gulf bay strait canal river lake island islands isles coast peninsula valley basin delta
    desert mountains hills highlands""".split()  # noqa: SIM905
)
_VERBS: Final = frozenset(
    {"said", "says", "has", "had", "have", "is", "was", "will", "would", "to", "won", "'s", "’s"}
)


def is_verb(token: str) -> bool:
    return token in _VERBS or token.endswith(("ed", "s"))


def plural(phrase: str) -> str:
    if phrase.endswith("y") and phrase[-2:-1] not in "aeiou":
        return phrase[:-1] + "ies"
    return phrase + ("es" if phrase.endswith(("s", "x", "ch", "sh")) else "s")
