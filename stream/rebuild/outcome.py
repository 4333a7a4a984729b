"""What one rebuild came to, and the history of the latest."""

import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from classifier.errors import InputError
from classifier.learning.verdict import Changes, SetAside, Verdict
from stream.database import transaction
from stream.rebuild.tables import open_evidence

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
    started: datetime
    seconds: float = 0.0


def record(home: Path, outcome: Outcome) -> None:
    """Of each kind of change it keeps the first hundred. The model's entry in the store has them all."""
    changes = Changes(**{kind: own[:_CHANGES_KEPT] for kind, own in asdict(outcome.changes).items()})
    with closing(open_evidence(home)) as db, transaction(db):
        content = msgspec.json.encode(replace(outcome, changes=changes))
        number = db.execute("INSERT INTO rebuilds VALUES (NULL, ?)", (content,)).lastrowid
        db.execute("DELETE FROM rebuilds WHERE number <= ? - ?", (number, _REBUILDS_KEPT))


def history(home: Path, limit: int = _REBUILDS_KEPT) -> list[Outcome]:
    """Newest first."""
    with closing(open_evidence(home)) as db:
        rows = db.execute("SELECT outcome FROM rebuilds ORDER BY number DESC LIMIT ?", (limit,))
        return [msgspec.json.decode(content, type=Outcome) for (content,) in rows]


def record_failure(home: Path, started: datetime, reason: str) -> None:
    seconds = round((datetime.now(UTC) - started).total_seconds(), 1)
    with suppress(InputError, OSError, sqlite3.Error):  # The evidence may be what failed.
        record(home, Outcome(result="failed", reason=reason, started=started, seconds=seconds))
