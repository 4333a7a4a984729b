"""The words around a place's name that say whether the news happens there."""

from typing import Final

LOCATIVES: Final = frozenset(
    {"in", "across", "near", "throughout", "into", "outside", "northern", "southern"}
)
ARTICLE: Final = "the"
#: As in "London-based" and "listed in Paris".
ORIGINS: Final = frozenset({"based", "owned", "listed", "born", "headquartered", "backed", "style"})
BUYING: Final = frozenset({"buy", "buys", "buying", "bought", "acquire", "acquires", "acquired"})
#: Doubtful names that a capital in mid-sentence settles.
COMMON_NOUNS: Final = frozenset({"turkey", "guinea", "cork"})
#: Signs of a country that mean it only with their capital.
CAPITAL_SIGNS: Final = frozenset({"fed", "sec", "congress"})
#: After these, "US" is the pronoun.
BEFORE_PRONOUN: Final = frozenset({"CONTACT", "ABOUT", "FOLLOW", "JOIN", "TELL"})
#: Last words of places' names that are as often something else.
ORDINARY_ENDINGS: Final = frozenset(
    "street house valley island islands bank town coast republic delta georgia jordan chad".split()  # noqa: SIM905
)
