"""The database of watches. It holds the targets' addresses, which are secrets."""

import sqlite3
from pathlib import Path

from stream.database import open_database

FILE = "watches.db"
_MIGRATIONS = [
    """
    CREATE TABLE state (
        edits INTEGER NOT NULL,  -- rises whenever a watch is saved or removed
        cursor INTEGER NOT NULL,  -- in the archive's changes
        position BLOB NOT NULL  -- in the topic of published ids
    );
    INSERT INTO state VALUES (0, 0, '{}');

    CREATE TABLE watches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        secret TEXT NOT NULL,
        start INTEGER NOT NULL,  -- the archive's cursor when it was saved
        matches INTEGER NOT NULL DEFAULT 0,
        last_briefing REAL,  -- both are null with no daily briefing
        next_briefing REAL
    );
    CREATE INDEX watches_to_brief ON watches (next_briefing) WHERE next_briefing NOT NULL;
    -- Apart, or counting a match would write a whole portfolio again.
    CREATE TABLE definitions (
        watch INTEGER PRIMARY KEY REFERENCES watches ON DELETE CASCADE, definition BLOB NOT NULL
    );
    CREATE TABLE targets (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
        url TEXT NOT NULL,
        name TEXT NOT NULL,
        delivered INTEGER NOT NULL DEFAULT 0,
        dropped INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0,  -- rounds in a row that ended with an error
        error TEXT,
        last_success REAL,
        due REAL,  -- null while nothing waits
        not_before REAL NOT NULL DEFAULT 0,  -- holds even when a new message makes it due
        recent TEXT NOT NULL DEFAULT '[]',  -- when its last few messages were sent
        UNIQUE (watch, url)
    );
    CREATE INDEX targets_due ON targets (due) WHERE due NOT NULL;

    -- The stories that each watch has carried, with what they reported, such as `acquisition:possible`.
    CREATE TABLE carried (
        seq INTEGER PRIMARY KEY, watch INTEGER NOT NULL, story TEXT NOT NULL, states TEXT NOT NULL,
        UNIQUE (watch, story)
    );
    -- Articles on their way to the watches' topics, and the ids of the matches that have arrived.
    CREATE TABLE outbox (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, article TEXT NOT NULL, story TEXT NOT NULL,
        matches BLOB NOT NULL, event BLOB NOT NULL
    );
    CREATE TABLE published (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);

    CREATE TABLE deliveries (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        target INTEGER NOT NULL REFERENCES targets ON DELETE CASCADE,
        id TEXT NOT NULL,
        article TEXT,  -- null for a briefing
        attempts INTEGER NOT NULL DEFAULT 0,
        refusals INTEGER NOT NULL DEFAULT 0,  -- rounds in which it failed and another did not
        body BLOB NOT NULL
    );
    CREATE INDEX deliveries_in_order ON deliveries (target, seq, attempts, article);
    """
]
#: Rows of `carried` and of `published`. A count, unlike an age, does not depend on the clock.
REMEMBERED = 500_000


def open_tables(home: Path) -> sqlite3.Connection:
    return open_database(home / FILE, "watches", _MIGRATIONS)


def forget_oldest(db: sqlite3.Connection, table: str) -> None:
    db.execute(f"DELETE FROM {table} WHERE seq <= (SELECT max(seq) FROM {table}) - ?", (REMEMBERED,))


def target_lock_path(home: Path, target: int) -> Path:
    """Whoever holds this lock may send to the target. Ids are never used again."""
    return home / "targets" / f"{target}.lock"
