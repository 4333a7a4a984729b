"""How a newsroom says that a report is not finished, and which of its lines change by themselves."""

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
_LONGEST_COUNTER = 60
_COUNTER = re.compile(r"\b(?:ago|updated|modified|comments?|views|reads)\b", re.IGNORECASE)


def is_counter(line: str) -> bool:
    """Such as "5 minutes ago" or "12 comments"."""
    return len(line) <= _LONGEST_COUNTER and _COUNTER.search(line) is not None


def is_stub(text: str, asides: Iterable[str] = ()) -> bool:
    """Whether a short text says that more is to follow, at its start or end or in a line set beside it."""
    if len(text) > _LONGEST_STUB:
        return False
    return any(map(_MORE_TO_FOLLOW.search, chain((text[:100], text[-200:]), asides)))
