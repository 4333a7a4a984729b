"""Storing a rebuild's candidates, and putting the one that passed live."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from classifier.learning.changes import changes
from classifier.learning.selection import Selection, Trial
from classifier.learning.verdict import SetAside
from stream.models.store import Entry
from stream.rebuild import promotion
from stream.rebuild.current import CurrentModels
from stream.rebuild.outcome import Outcome

if TYPE_CHECKING:
    from stream.settings import Settings


def publish(
    settings: "Settings",
    models: CurrentModels,
    selection: Selection,
    set_aside: tuple[SetAside, ...],
    counts: dict[str, int],
) -> Outcome:
    """A refused model is stored too, since the operator may overrule the gate."""
    whole, best, live = selection.whole, selection.best, models.live.version
    reason = "the new evidence changes nothing in the model"
    outcome = Outcome(
        result="unchanged", reason=reason, live=models.live_name, counts=counts, set_aside=set_aside
    )
    if not whole.verdict.passed and whole.model.version != live:
        outcome = replace(_store(models, whole, outcome), result="refused")
    if not best or best.model.version == live:
        return outcome
    with promotion.pointer_lock(settings):
        outcome = _store(models, best, outcome)
        if obstacle := _obstacle(settings, models):
            return replace(outcome, result="waiting", reason=f"it passed the gate, but {obstacle}")
        pointer = promotion.point_at(settings, models.name_of(best.model), pinned=False)
    return replace(outcome, result="promoted", live=pointer.version)


def _obstacle(settings: "Settings", models: CurrentModels) -> str | None:
    if models.pointer.pinned:
        return "the live model is pinned"
    if settings.promote == "manual":
        return "promotion is manual"
    return "the live model was changed" if models.changed_by_operator() else None


def _store(models: CurrentModels, trial: Trial, outcome: Outcome) -> Outcome:
    """Returns the outcome with this candidate in it."""
    entry = Entry(
        version=models.name_of(trial.model),
        created=datetime.now(UTC),
        origin="rebuild",
        base=models.pointer.base,
        parent=models.parent,
        verdict=trial.verdict,
        changes=changes(models.live, trial.model),
        counts=outcome.counts,
        set_aside=outcome.set_aside,
    )
    # With all evidence withdrawn the candidate is the base, whose own record must stand.
    if entry.version != entry.base:
        models.store.add(trial.model.to_bytes(), entry)
    return replace(
        outcome,
        reason=trial.verdict.reason,
        version=entry.version,
        verdict=trial.verdict,
        changes=entry.changes,
    )
