"""The stop words and the stemmer."""

from collections.abc import Callable

import Stemmer

STOP_WORDS = frozenset(
    """
    a about above according across after again against ago all almost along already also although always am
    amid among an and another any anyone anything are around as at back be became because become been before
    behind being below between both but by came can cannot could despite did do does doing done down during
    each earlier eight either else even ever every few five following for four from further get gets getting
    got had has have having he her here hers herself him himself his how however i if in including instead
    into is it its itself just last later least less let like many may me meanwhile might more most mr mrs ms
    much must my myself near nearly neither never nine no nor not nothing now of off often on once one only
    onto or other others our ours out over own per perhaps rather really said same say saying says seven
    several she should since six so some someone something still such ten than that the their theirs them
    themselves then there these they this those though three through thus to together too toward towards
    two under until up upon us very via was we well went were what when where whether which while who whom
    whose why will with within without would yes yet you your yours 's - &
    i'm i've i'd i'll we're we've we'll we'd you're you've you'll they're they've they'll don't doesn't didn't
    isn't aren't wasn't weren't can't won't wouldn't couldn't shouldn't hasn't haven't
    monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow january february march
    april june july august september october november december jan feb aug sept sep oct nov dec
    """.split()  # noqa: SIM905
)
#: In capitals, these stop words mean something else.
ACRONYMS = frozenset({"IT"})
POSSESSIVES = frozenset({"'s", "’s", "'S", "’S", "'", "’"})


def stemmer() -> Callable[[bytes], bytes]:
    """For one thread's use."""
    stem: Callable[[bytes], bytes] = Stemmer.Stemmer("english", 0).stemWord
    return stem
