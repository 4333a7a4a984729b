"""Batches of labels, and what the gate or the operator has made of each."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

from msgspec import Struct

from classifier.errors import InputError
from stream.database import open_database, transaction
from stream.rebuild.tables import MIGRATIONS

Status = Literal["new", "accepted", "set aside"]


class Batch(Struct, frozen=True):
    batch: str
    source: str
    status: Status
    reason: str
    articles: int


def open_evidence(home: Path) -> sqlite3.Connection:
    return open_database(home / "evidence.db", "evidence", MIGRATIONS)


def batches(db: sqlite3.Connection) -> list[Batch]:
    """Oldest first."""
    sql = """SELECT batch, source, status, reason, articles FROM batches
             JOIN (SELECT batch, count(*) AS articles FROM documents WHERE batch != '' GROUP BY batch)
             USING (batch) ORDER BY batches.rowid"""
    return [Batch(*row) for row in db.execute(sql)]


def review(home: Path, set_aside: Sequence[str], restore: Sequence[str]) -> list[Batch]:
    """Apply the operator's decisions, and list the batches."""
    with closing(open_evidence(home)) as db:
        with transaction(db):
            for batch in set_aside:
                mark(db, batch, "set aside", "by the operator")
            for batch in restore:
                mark(db, batch, "new")
        return batches(db)


def mark(db: sqlite3.Connection, batch: str, status: Status, reason: str = "") -> None:
    if not db.execute(
        "UPDATE batches SET status = ?, reason = ? WHERE batch = ?", (status, reason, batch)
    ).rowcount:
        raise InputError(f"there is no batch {batch!r}; `sectorwire model batches` lists them")
