"""Which words tell one event from another."""

#: Words of any business story.
ROUTINE = """
    agree analyst announce big billion bn business cent chief co company corp crore dollar euro expect firm
    fresh giant group inc large ltd major maker million mln month new news pct people percent plc pound rs set
    statement take time update week world worth year
    """.split()  # noqa: SIM905
#: Meanings of `activity_words` whose words differ in substance: a van is no phone, and a chair no treasurer.
PARTICULAR_MEANINGS = frozenset(
    {"PRODUCT", "DRUG", "HAZARD", "CRIME", "SITE", "SHOP", "PROPERTY", "CHIEF", "ECONOMY", "PHRASE", "PUBLIC"}
)
#: Meanings that say nothing of the event.
EMPTY_MEANINGS = frozenset({"SAY", "DAY", "FIRM", "PLAN", "NEW", "EXPLAINER", "SOURCES"})
#: Headline writers' synonyms among such words.
SYNONYMS = (
    "plant factory fab site facility",
    "store shop outlet branch cafe location",
    "car vehicle auto",
    "truck pickup",
    "bike motorcycle motorbike",
    "jet aircraft plane",
    "phone smartphone handset",
    "drug medicine treatment therapy pill tablet",
    "vaccine shot jab",
    "ceo boss",
    "cfo finance financial",
    "chair chairman chairwoman",
    "ad advert advertising",
    "trial study",
)
