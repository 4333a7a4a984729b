"""How a newsroom says that a report is not finished, and which of its lines change by themselves."""

import re
from collections.abc import Iterable
from itertools import chain

_LONGEST_STUB = 1500
_MORE_TO_FOLLOW = re.compile(
    r"\b(?:more (?:(?:details|information|updates|on this story) )?"
    r"(?:to follow|to come|follows|soon|shortly|as we (?:get|have) it)\b"
    r"|(?:developing|breaking(?: news)?) (?:story|news\.)|(?:story|situation) is developing"
    r"|(?:will be|is being) updated\b"
    r"|(?:check back|refresh)\b[^.]{0,30}\b(?:updates|details|more|version)"
    r"|(?:updates?|details|story) (?:to follow|to come|awaited|are awaited)\b)"
)
_LONGEST_COUNTER = 60
_COUNTER = re.compile(r"\bago$|(?:updated|modified)\b.*\d:\d\d|^[\d,.]+k? (?:comments?|views|reads)$", re.I)


def is_counter(line: str) -> bool:
    """Such as "5 minutes ago" or "12 comments"."""
    return len(line) <= _LONGEST_COUNTER and _COUNTER.search(line) is not None


def is_stub(text: str, asides: Iterable[str] = ()) -> bool:
    """Whether a short text says that more is to follow, at its start or end or in a line set beside it."""
    if len(text) > _LONGEST_STUB:
        return False
    return any(_MORE_TO_FOLLOW.search(part.lower()) for part in chain((text[:100], text[-200:]), asides))
