"""Keeping the index and the counts in step with the articles."""

import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Mapping

from classifier.text.tokens import fold
from stream.archive.facets import ALL, Facet, facets, involvements
from stream.archive.keys import PER_DAY
from stream.archive.sqlite.database import Database
from stream.archive.sqlite.index import index_row
from stream.database import transaction
from stream.records.event import Event

log = logging.getLogger(__name__)

_COUNTED_BY_DAY = {ALL[0], "sector", "company", "feed"}
_BATCH, _SAY_EVERY_SECONDS = 2000, 20
_COLUMNS = "rowid, title, lead, rest, filters"
_FORGET = f"INSERT INTO words (words, {_COLUMNS}) VALUES ('delete', ?, ?, ?, ?, ?)"
_LEARN = f"INSERT INTO words ({_COLUMNS}) VALUES (?, ?, ?, ?, ?)"

#: By key: the event that the index held, and the one that it is to hold.
Edits = Mapping[int, tuple[Event | None, Event | None]]


def apply_edits(archive: Database, edits: Edits) -> None:
    db = archive.db
    totals: Counter[Facet] = Counter()
    days: Counter[tuple[str, int, str]] = Counter()
    names: dict[Facet, str] = {}
    # The index starts a new segment whenever a key is lower than the one before.
    for key, (old, new) in sorted(edits.items()):
        for event, sql, step in (old, _FORGET, -1), (new, _LEARN, 1):
            if event is None:
                continue
            passed = facets(event)
            db.execute(sql, index_row(key, event, passed))
            for facet, name in passed.items():
                totals[facet] += step
                if name and step > 0:
                    names[facet] = name
                if facet[0] in _COUNTED_BY_DAY:
                    days[facet[0], key // PER_DAY, facet[1]] += step
    db.executemany(
        "DELETE FROM involvements WHERE key = ?", [(key,) for key, (old, _) in edits.items() if old]
    )
    db.executemany(
        """INSERT INTO involvements (key, company, parent, activity, role, status, about)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        [(key, *own) for key, (_, new) in edits.items() if new for own in involvements(new)],
    )
    db.executemany(
        """INSERT INTO totals VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
           SET articles = articles + ?5, name = iif(?6, ?3, name), folded = iif(?6, ?4, folded)""",
        [
            (
                *facet,
                name := names.get(facet) or facet[1].replace("-", " ").title(),
                fold(name),
                n,
                facet in names,
            )
            for facet, n in totals.items()
            if n
        ],
    )
    db.executemany(
        "INSERT INTO days VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET articles = articles + ?4",
        [(*day, n) for day, n in days.items() if n],
    )
    db.executemany(
        "DELETE FROM totals WHERE kind = ? AND value = ? AND NOT articles",
        [facet for facet, n in totals.items() if n < 0],
    )
    db.executemany(
        "DELETE FROM days WHERE kind = ? AND day = ? AND value = ? AND NOT articles",
        [day for day, n in days.items() if n < 0],
    )


def finish_migration(archive: Database) -> None:
    """Index what a migration has left unindexed. It goes on after a kill, and several may share the work."""
    said = float("-inf")
    while archive.recall("indexed_up_to", None) is not None:
        try:
            is_done = _index_batch(archive)
        except sqlite3.OperationalError as error:
            # Another process is at it, and leaves no gap between its batches.
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            continue
        if not is_done and time.monotonic() > said + _SAY_EVERY_SECONDS:
            indexed = archive.scalar("SELECT articles FROM totals WHERE kind = ? AND value = ?", *ALL)
            log.warning("upgrading the archive's index, once: %d articles so far", indexed)
            said = time.monotonic()


def _index_batch(archive: Database) -> bool:
    """True after the last."""
    with transaction(archive.db) as db:
        if (done := archive.recall("indexed_up_to", None)) is None:
            return True
        sql = "SELECT key, event FROM events WHERE key > ? ORDER BY key LIMIT ?"
        rows = db.execute(sql, (done, _BATCH)).fetchall()
        events = {key: archive.unpack(blob) for key, blob in rows}
        apply_edits(archive, {key: (None, event) for key, event in events.items()})
        feeds = [(event.feed.id, key) for key, event in events.items() if event.feed]
        db.executemany("UPDATE articles SET feed = ? WHERE key = ?", feeds)
        db.execute("DELETE FROM state WHERE name = 'indexed_up_to'")
        if len(rows) == _BATCH:
            db.execute("INSERT INTO state VALUES ('indexed_up_to', ?)", (rows[-1][0],))
        return len(rows) < _BATCH
