"""From the recogniser's judgement of each token to whole names."""

from typing import Final, final

#: Two neighbours are one name if, given that either is in a name, they say so with this probability.
_JOINED: Final = 0.35


@final
class Span:
    def __init__(self, start: int, end: int, score: float) -> None:
        self.start, self.end = start, end
        #: The probability that it names a company.
        self.score = score


def join_spans(candidates: list[int], odds: list[list[float]], least: float) -> list[Span]:
    """Those that score at least `least`, in order. `odds` has a column for each of `recogniser.LABELS`."""
    spans = []
    start = end = -1
    total = inside = goes_on = 0.0
    for place, labels in zip(candidates, odds):  # noqa: B905 (mypyc makes a plain loop only of this form)
        outside, only, first, inner, last = labels
        whole = outside + only + first + inner + last
        before, inside = inside, 1 - outside / whole
        if place != end or goes_on + (inner + last) / whole <= 2 * _JOINED * max(before, inside):
            if total >= least * (end - start) > 0:
                spans.append(Span(start, end, total / (end - start)))
            start, total = place, 0.0
        end, goes_on = place + 1, (first + inner) / whole
        total += inside
    if total >= least * (end - start) > 0:
        spans.append(Span(start, end, total / (end - start)))
    return spans
