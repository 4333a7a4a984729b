"""Batches of labels, and what the gate or the operator has made of each."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from classifier.errors import InputError
from stream.database import transaction
from stream.rebuild.database import EvidenceDatabase
from stream.records.label import Label

Status = Literal["new", "accepted", "set aside"]


class LabelBatch(Struct, frozen=True):
    batch: str
    source: str
    status: Status
    reason: str
    articles: int


def batches(db: sqlite3.Connection, unread: Counter[str] | None = None) -> list[LabelBatch]:
    """Those with any articles in the evidence, or `unread` ones in the archive. Oldest first."""
    sizes = Counter(
        dict(db.execute("SELECT batch, count(*) FROM documents WHERE batch != '' GROUP BY batch"))
    )
    sizes.update(unread)
    rows = db.execute("SELECT batch, source, status, reason FROM batches ORDER BY rowid")
    return [
        LabelBatch(name, source, status, why, sizes[name])
        for name, source, status, why in rows
        if sizes[name]
    ]


def decide(home: Path, set_aside: Sequence[str] = (), restore: Sequence[str] = ()) -> list[LabelBatch]:
    """Apply the operator's decisions, and list the batches, with the files that no rebuild has read yet."""
    from stream.archive import open_archive  # The daemon, which stays small, imports this module.

    with EvidenceDatabase(home) as evidence, open_archive(home) as archive:
        labels = (stored.label for stored in archive.labels(evidence.state("labels")))
        unread = Counter(label.batch for label in labels if label and _is_named(label))
        with transaction(evidence.db) as db:
            db.executemany("INSERT OR IGNORE INTO batches VALUES (?, 'import', 'new', '')", zip(unread))
            if any(batch.status == "accepted" and batch.batch in set_aside for batch in batches(db)):
                evidence.set_state("withdrawn", 1)
            for batch in set_aside:
                mark(db, batch, "set aside", "by the operator")
            for batch in restore:
                mark(db, batch, "new")
        return batches(db, unread)


def mark(db: sqlite3.Connection, batch: str, status: Status, reason: str = "") -> None:
    sql = "UPDATE batches SET status = ?, reason = ? WHERE batch = ?"
    if not db.execute(sql, (status, reason, batch)).rowcount:
        raise InputError(f"there is no batch {batch!r}; `sectorwire model batches` lists them")


def batch_of(label: Label, run: int) -> str:
    """Corrections trickle in under one name, so each `run` of a rebuild makes a batch of the new ones."""
    return label.batch if _is_named(label) else f"{label.batch or label.source}#{run}"


def _is_named(label: Label) -> bool:
    return bool(label.batch) and label.source == "import"


def feed_batch(feed: str, sector: str) -> str:
    return f"feed {feed} {sector}"


def feed_of(batch: str) -> tuple[str, str]:
    """The feed's id and its sector."""
    feed, _, sector = batch.removeprefix("feed ").partition(" ")
    return feed, sector
