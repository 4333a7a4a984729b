"""What one rebuild came to, and the history of the latest."""

import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from classifier.errors import InputError
from classifier.learning.verdict import Changes, SetAside, Verdict
from stream.database import transaction
from stream.rebuild.database import EvidenceDatabase

#: A `waiting` model passed the gate, but the live one is pinned or promotion is by hand.
Result = Literal["promoted", "waiting", "refused", "unchanged", "failed"]
RESULTS: tuple[str, ...] = get_args(Result)
_REBUILDS_KEPT = 200
_CHANGES_KEPT = 100


class Outcome(Struct, frozen=True, kw_only=True):
    result: Result
    reason: str
    #: The candidate, and the model that is live now.
    version: str | None = None
    live: str = ""
    verdict: Verdict | None = None
    changes: Changes = Changes()
    set_aside: tuple[SetAside, ...] = ()
    counts: dict[str, int] = {}
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    seconds: float = 0.0


def timed(outcome: Outcome, started: datetime) -> Outcome:
    return replace(outcome, started=started, seconds=round((datetime.now(UTC) - started).total_seconds(), 1))


def record(home: Path, outcome: Outcome) -> None:
    # The model's entry in the store has all the changes.
    changes = Changes(**{kind: own[:_CHANGES_KEPT] for kind, own in asdict(outcome.changes).items()})
    with EvidenceDatabase(home) as evidence, transaction(evidence.db) as db:
        content = msgspec.json.encode(replace(outcome, changes=changes))
        number = db.execute("INSERT INTO rebuilds VALUES (NULL, ?)", (content,)).lastrowid
        db.execute("DELETE FROM rebuilds WHERE number <= ? - ?", (number, _REBUILDS_KEPT))


def record_failure(home: Path, started: datetime, reason: str) -> None:
    with suppress(InputError, OSError, sqlite3.Error):  # The evidence may be what failed.
        record(home, timed(Outcome(result="failed", reason=reason), started))


def history(home: Path, limit: int = _REBUILDS_KEPT) -> list[Outcome]:
    """Newest first."""
    with EvidenceDatabase(home) as evidence:
        rows = evidence.db.execute("SELECT outcome FROM rebuilds ORDER BY number DESC LIMIT ?", (limit,))
        return [msgspec.json.decode(content, type=Outcome) for (content,) in rows]
