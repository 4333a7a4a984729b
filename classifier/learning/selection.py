"""Finding the most evidence that passes the gate, so that one bad batch does not stop all learning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Generic, TypeVar

from classifier.learning.material import Choice
from classifier.learning.verdict import Verdict

#: Each trial builds and scores a model. Batches that are still untried after this many wait for the next run.
MOST_TRIALS = 14
_Candidate = TypeVar("_Candidate")


@dataclass
class Selection(Generic[_Candidate]):
    #: Built from all the evidence.
    whole: tuple[_Candidate, Verdict]
    #: The one to publish and its evidence; None if nothing passed.
    best: tuple[_Candidate, Verdict] | None = None
    choice: Choice | None = None
    #: Each batch that fails the gate, with the reason.
    harmful: dict[str, str] = field(default_factory=dict)


def select(
    trial: Callable[[Choice], tuple[_Candidate, Verdict]],
    accepted: Sequence[str],
    pending: Sequence[Sequence[str]],
) -> Selection[_Candidate]:
    """`accepted` batches have passed before. `pending` has groups on trial, the least suspect first."""
    trial = cache(trial)
    everything = Choice(frozenset(accepted).union(*pending))
    selection = Selection(trial(everything))
    if selection.whole[1].passed:
        return replace(selection, best=selection.whole, choice=everything)

    settled = Choice(frozenset(accepted))
    retreats = settled, replace(settled, stream=False)
    choice = next((retreat for retreat in retreats if trial(retreat)[1].passed), None)
    if choice is None:
        return selection
    groups = [group for group in pending if group]
    while groups and trial.cache_info().misses < MOST_TRIALS:
        group = groups.pop(0)
        wider = replace(choice, batches=choice.batches | set(group))
        if trial(wider)[1].passed:
            choice = wider
        elif len(group) > 1:
            groups[:0] = group[: len(group) // 2], group[len(group) // 2 :]
        else:
            selection.harmful[group[0]] = trial(wider)[1].reason
    return replace(selection, best=trial(choice), choice=choice)
