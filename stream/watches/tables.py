"""The database of watches. It holds the targets' addresses, which are secrets."""

import sqlite3
from pathlib import Path

from stream.database import open_database

FILE = "watches.db"
_MIGRATIONS = [
    """
    CREATE TABLE state (changes INTEGER NOT NULL, cursor INTEGER NOT NULL, position BLOB NOT NULL);
    INSERT INTO state VALUES (0, 0, '{}');

    CREATE TABLE watches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        definition BLOB NOT NULL,
        secret TEXT NOT NULL,
        start INTEGER NOT NULL,  -- the archive's cursor when it was saved
        is_briefed INTEGER NOT NULL,
        briefed REAL NOT NULL,
        matches INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE targets (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
        url TEXT NOT NULL,
        shown TEXT NOT NULL,
        delivered INTEGER NOT NULL DEFAULT 0,
        dropped INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0,
        error TEXT,
        last_success REAL,
        due REAL,  -- null while nothing waits
        rests_until REAL NOT NULL DEFAULT 0,
        recent TEXT NOT NULL DEFAULT '[]',  -- when its last few messages were sent
        UNIQUE (watch, url)
    );
    CREATE INDEX targets_due ON targets (due) WHERE due NOT NULL;

    -- What each watch has said of a story.
    CREATE TABLE told (
        seq INTEGER PRIMARY KEY, watch INTEGER NOT NULL, story TEXT NOT NULL, states TEXT NOT NULL,
        UNIQUE (watch, story)
    );
    -- Matches on their way to a topic, and the ids of those that have arrived.
    CREATE TABLE outbox (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, watch TEXT NOT NULL, article TEXT NOT NULL,
        body BLOB NOT NULL
    );
    CREATE TABLE published (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);

    CREATE TABLE deliveries (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        target INTEGER NOT NULL REFERENCES targets ON DELETE CASCADE,
        id TEXT NOT NULL,
        is_briefing INTEGER NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        refusals INTEGER NOT NULL DEFAULT 0,  -- rounds in which it failed and another did not
        body BLOB NOT NULL
    );
    CREATE INDEX deliveries_in_order ON deliveries (target, seq, is_briefing, attempts);
    """
]
#: Rows of `told` and of `published`. A count, unlike an age, does not depend on the clock.
REMEMBERED = 500_000


def open_tables(home: Path) -> sqlite3.Connection:
    return open_database(home / FILE, "watches", _MIGRATIONS)


def forget_oldest(db: sqlite3.Connection, table: str) -> None:
    db.execute(f"DELETE FROM {table} WHERE seq <= (SELECT max(seq) FROM {table}) - ?", (REMEMBERED,))
