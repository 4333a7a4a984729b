"""Recording in the evidence what the gate has decided, for the rebuilds that follow."""

from collections.abc import Sequence

from classifier.learning.selection import Selection
from stream.rebuild import pruning
from stream.rebuild.batches import LabelBatch, batches, mark
from stream.rebuild.current import CurrentModels
from stream.rebuild.evidence import Evidence
from stream.rebuild.gathering import added_names
from stream.rebuild.outcome import Outcome


def settle(
    evidence: Evidence,
    models: CurrentModels,
    found: Sequence[LabelBatch],
    selection: Selection,
    outcome: Outcome,
) -> bool:
    """`found` has the batches as the rebuild began. What the operator has decided since then stands.

    Returns whether another rebuild on the same evidence would have nothing to do.
    """
    db, best, now = evidence.db, selection.best, batches(evidence.db)
    used = best.choice.batches if best else frozenset()
    for name in (batch.batch for batch in set(found) & set(now)):
        if name in selection.harmful:
            mark(db, name, "set aside", selection.harmful[name])
        elif name in used:
            mark(db, name, "accepted")
    if best:
        evidence.set_state("latest", models.name_of(best.model))
    if best and outcome.result != "waiting":
        evidence.set_state("withdrawn", any(b.batch in used and b.status == "set aside" for b in now))
    pruning.drop_superseded(db)
    pruning.confirm(db, added_names((best or selection.whole).model.knowledge))
    untried = best and any(batch.status == "new" and batch.source != "feed" for batch in batches(db))
    return now == list(found) and not untried
