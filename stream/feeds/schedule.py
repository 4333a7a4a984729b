"""When to ask again. Pure: every time and every random number is passed in. Times are in seconds."""

from collections.abc import Sequence

HOUR = 3600.0
DAY = 24 * HOUR
SHORTEST_INTERVAL = 30.0
LONGEST_HINT = 6 * HOUR
LONGEST_BACKOFF = 6 * HOUR
LONGEST_RETRY_AFTER = 2 * DAY
#: For how long an article is remembered after it has left its feeds.
MEMORY = 90 * DAY
#: Waits before a page's second and later tries. After the last, its feed entry is published instead.
PAGE_RETRIES = (10.0, 60.0, 300.0, 1200.0)
PROMPT_RETRIES = (0.25, 1.0)
#: Waits before each later look at a page that was down, or that said that more was to follow.
LATER_LOOKS = (600.0, 1800.0, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, DAY)
#: The same for a page that was refused or behind a wall, as most such pages stay.
FEW_LATER_LOOKS = (1800.0, 6 * HOUR)
#: The longest Retry-After that a single sweep waits out.
LONGEST_PROMPT_WAIT = 30.0
_POLLS_PER_GAP = 24
_QUIET_FACTOR = 6
_BUSY_INTERVAL = 60.0


def after_success(
    *, usual: float, fixed: float | None, gap: float | None, quiet_for: float, hint: float, chance: float
) -> float:
    """The wait after a good poll.

    `gap` is the feed's typical time between articles, `hint` the publisher's `ttl` or `max-age`, and
    `chance` a random number from 0 to 1. An interval that the operator `fixed` outranks them all.
    """
    if fixed is not None:
        return fixed
    if gap is not None and max(gap, quiet_for) < usual / 2:
        wait = max(2 * max(gap, quiet_for), min(usual, _BUSY_INTERVAL))
    else:
        wait = min(max(max(gap or 0.0, quiet_for) / _POLLS_PER_GAP, usual), _QUIET_FACTOR * usual)
    return max(wait * (0.9 + 0.2 * chance), min(hint, LONGEST_HINT) * (1 + 0.1 * chance))


def after_failure(*, interval: float, failures: int, retry_after: float, chance: float) -> float:
    backoff = min(interval * 2.0 ** min(failures - 1, 30), max(LONGEST_BACKOFF, interval))
    return max(backoff * (0.75 + 0.5 * chance), retry_after * (1 + 0.1 * chance))


def next_try(waits: Sequence[float], attempts: int, retry_after: float, chance: float) -> float | None:
    """The wait before another try, or None to give up. News does not wait for hours."""
    if attempts > len(waits) or retry_after > max(3 * waits[-1], LONGEST_PROMPT_WAIT):
        return None
    return max(waits[attempts - 1], retry_after) * (1 + 0.25 * chance)


def first_gap(dates: Sequence[float]) -> float | None:
    """The typical time between articles, from a new feed's own dates."""
    recent = sorted(set(dates))[-20:]
    return (recent[-1] - recent[0]) / (len(recent) - 1) if len(recent) > 2 else None


def next_gap(gap: float | None, since_last_new: float, new: int) -> float:
    observed = since_last_new / new
    return observed if gap is None else 0.7 * gap + 0.3 * observed


def is_silent(gap: float | None, quiet_for: float) -> bool:
    """Longer than a long weekend and than is usual for this feed; two weeks is always long."""
    return quiet_for > (14 * DAY if gap is None else min(max(10 * gap, 4 * DAY), 14 * DAY))
