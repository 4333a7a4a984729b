"""How a newsroom says that a report is not finished."""

import re
from collections.abc import Iterable
from itertools import chain

_LONGEST_STUB = 1500
_MORE_TO_FOLLOW = re.compile(
    r"\bmore (?:(?:details|information|updates|on this story) )?"
    r"(?:to follow|to come|follows|soon|shortly|as we (?:get|have) it)\b"
    r"|\b(?:developing|breaking(?: news)?) (?:story|news\.)|\b(?:story|situation) is developing"
    r"|\b(?:will be|is being) updated\b"
    r"|\b(?:check back|refresh)\b[^.]{0,30}\b(?:updates|details|more|version)"
    r"|\b(?:updates?|details|story) (?:to follow|to come|awaited|are awaited)\b",
    re.IGNORECASE,
)


def is_stub(text: str, asides: Iterable[str] = ()) -> bool:
    """Whether a short text says that more is to follow, at its start or end or in a line set beside it."""
    if len(text) > _LONGEST_STUB:
        return False
    return any(map(_MORE_TO_FOLLOW.search, chain((text[:100], text[-200:]), asides)))
