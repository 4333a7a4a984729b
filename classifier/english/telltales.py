"""Words that show a text to be English."""

#: Frequent in English, and rare in other languages: so not "in", "to", "a", "is", "for" or "was".
ONLY_ENGLISH = frozenset(
    """
    the and with that from has have its said says this which were would been their they after than about
    into are it not but who new more
    """.split()  # noqa: SIM905
)
FREQUENT = ONLY_ENGLISH | {"of", "to", "in", "for", "on", "is", "was", "as", "at", "by", "will", "an", "a"}
#: Headlines leave out most of those, and have these.
HEADLINE_WORDS = frozenset(
    """
    of to for on as at by over till up down out off amid against how why what when where could should may
    you your his her our buy buys sell sells sees cuts wins gets takes makes names signs sign rises falls
    raises opens closes seeks warns beats misses jumps drops hits dies unveils launches agrees shares
    earnings loss stake unit deal talks year years first chief growth price prices market workers people
    world
    """.split()  # noqa: SIM905
)
