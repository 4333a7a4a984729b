"""Batches of labels, and what the gate or the operator has made of each."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

from msgspec import Struct

from classifier.errors import InputError
from stream.database import transaction
from stream.rebuild.tables import open_evidence

Status = Literal["new", "accepted", "set aside"]


class LabelBatch(Struct, frozen=True):
    batch: str
    source: str
    status: Status
    reason: str
    articles: int


def batches(db: sqlite3.Connection) -> list[LabelBatch]:
    """Oldest first."""
    sql = """SELECT batch, source, status, reason, articles FROM batches
             JOIN (SELECT batch, count(*) AS articles FROM documents WHERE batch != '' GROUP BY batch)
             USING (batch) ORDER BY batches.rowid"""
    return [LabelBatch(*row) for row in db.execute(sql)]


def review(home: Path, set_aside: Sequence[str], restore: Sequence[str]) -> list[LabelBatch]:
    """Apply the operator's decisions, and list the batches."""
    with closing(open_evidence(home)) as db:
        with transaction(db):
            if any(batch.status == "accepted" and batch.batch in set_aside for batch in batches(db)):
                db.execute("REPLACE INTO state VALUES ('withdrawn', 1)")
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


def feed_batch(feed: str, sector: str) -> str:
    return f"feed {feed} {sector}"


def feed_of(batch: str) -> tuple[str, str]:
    """The feed's id and its sector."""
    feed, _, sector = batch.removeprefix("feed ").partition(" ")
    return feed, sector
