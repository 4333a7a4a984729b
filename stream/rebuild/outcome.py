"""What one rebuild came to."""

from typing import Literal, get_args

from msgspec import Struct

from classifier.learning.verdict import Changes, SetAside, Verdict

#: A `waiting` model passed the gate, but the live one is pinned or promotion is by hand.
Result = Literal["promoted", "waiting", "refused", "unchanged"]
RESULTS: tuple[str, ...] = get_args(Result)


class Outcome(Struct, frozen=True, kw_only=True):
    result: Result
    reason: str
    #: The candidate, and the model that is live now.
    version: str | None = None
    live: str
    verdict: Verdict | None = None
    changes: Changes = Changes()
    set_aside: tuple[SetAside, ...] = ()
    counts: dict[str, int] = {}
    seconds: float = 0.0
