"""The words around a place's name that say whether the news happens there."""

LOCATIVES = frozenset({"in", "across", "near", "throughout", "into", "outside", "northern", "southern"})
ARTICLE = "the"
#: As in "London-based" and "listed in Paris".
ORIGINS = frozenset({"based", "owned", "listed", "born", "headquartered", "backed", "style"})
BUYING = frozenset({"buy", "buys", "buying", "bought", "acquire", "acquires", "acquired"})
#: Doubtful names that a capital in mid-sentence settles.
COMMON_NOUNS = frozenset({"turkey", "guinea", "cork"})
#: Signs of a country that mean it only with their capital.
CAPITAL_SIGNS = frozenset({"fed", "sec", "congress"})
#: After these, "US" is the pronoun.
BEFORE_PRONOUN = frozenset({"CONTACT", "ABOUT", "FOLLOW", "JOIN", "TELL"})
#: Last words of places' names that are as often something else.
ORDINARY_ENDINGS = frozenset(
    "street house valley island islands bank town coast republic delta georgia jordan chad".split()  # noqa: SIM905
)
