"""Finding the most evidence that passes the gate, so that one bad batch does not stop all learning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from classifier.learning.material import Choice
from classifier.learning.verdict import Verdict
from classifier.model.file import Model

#: Each trial builds and scores a model. Batches that are still untried after this many wait for the next run.
MOST_TRIALS = 14


class Trial(NamedTuple):
    choice: Choice
    model: Model
    verdict: Verdict


@dataclass(frozen=True)
class Selection:
    #: With all the evidence.
    whole: Trial
    #: The one to publish; None if nothing passed.
    best: Trial | None
    #: Each batch that fails the gate, with the reason.
    harmful: dict[str, str] = field(default_factory=dict)


def select(
    attempt: Callable[[Choice], Trial], accepted: Sequence[str], pending: Sequence[Sequence[str]]
) -> Selection:
    """`accepted` batches have passed before. `pending` has groups of the others, the least suspect first."""
    whole = attempt(Choice(frozenset(accepted).union(*pending)))
    if whole.verdict.passed:
        return Selection(whole, whole)
    verdicts = {whole.choice: whole.verdict}

    def passing(choice: Choice) -> Trial | None:
        if choice in verdicts:  # Only a refused choice comes up again.
            return None
        trial = attempt(choice)
        verdicts[choice] = trial.verdict
        return trial if trial.verdict.passed else None

    best = passing(Choice(frozenset(accepted))) or passing(Choice(frozenset(accepted), stream=False))
    groups, harmful = [group for group in pending if group], {}
    while best and groups and len(verdicts) < MOST_TRIALS:
        group = groups.pop(0)
        wider = replace(best.choice, batches=best.choice.batches | set(group))
        if trial := passing(wider):
            best = trial
        elif len(group) > 1:
            groups[:0] = group[: len(group) // 2], group[len(group) // 2 :]
        else:
            harmful[group[0]] = verdicts[wider].reason
    return Selection(whole, best, harmful)
