"""The embedded log's tables, and the ways in which all its parts read them."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import msgspec

from stream.database import transaction
from stream.records.message import Headers, Record
from stream.topics.interface import TopicsError, batches
from stream.topics.published import TABLE

MIGRATIONS = (
    """
    CREATE TABLE log_identity (id TEXT NOT NULL);
    INSERT INTO log_identity VALUES (lower(hex(randomblob(16))));

    CREATE TABLE log_records (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        topic TEXT NOT NULL,
        written REAL NOT NULL,
        compacted INTEGER NOT NULL,
        key BLOB,
        headers BLOB,
        value BLOB
    );
    CREATE INDEX log_records_by_topic ON log_records (topic, seq);
    CREATE UNIQUE INDEX log_records_by_key ON log_records (topic, key) WHERE compacted;

    -- The last record that each holder has taken. Later ones are never trimmed.
    CREATE TABLE log_positions (
        topic TEXT NOT NULL, holder TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (topic, holder)
    );
    -- Runs of records that workers have taken and not yet committed.
    CREATE TABLE log_claims (
        first INTEGER PRIMARY KEY, last INTEGER NOT NULL, topic TEXT NOT NULL,
        seat INTEGER NOT NULL, expires REAL NOT NULL
    );
    """,
    TABLE
    + """
    INSERT OR IGNORE INTO published SELECT CAST(key AS TEXT), 0, 0, 1, 0, written FROM log_records
    WHERE topic GLOB '*.tagged' AND key NOT NULL;
    ALTER TABLE log_claims RENAME COLUMN seat TO worker;
    -- The last record that was dropped from each topic.
    CREATE TABLE log_trimmed (topic TEXT PRIMARY KEY, seq INTEGER NOT NULL);
    """,
)

#: The holder of the articles topic.
WORKERS = "tag"

_LOOK_EVERY_SECONDS = 0.05
_decode_headers = msgspec.msgpack.Decoder(Headers).decode


def select_records(db: sqlite3.Connection, topic: str, after: int, limit: int) -> list[Record]:
    query = "SELECT seq, key, headers, value FROM log_records WHERE topic = ? AND seq > ? ORDER BY seq"
    with closing(db.execute(query, (topic, after))) as rows:
        records = (
            Record(topic, key, value, _decode_headers(headers) if headers else (), partition=0, offset=seq)
            for seq, key, headers, value in rows
        )
        return next(batches(records, limit), [])


def position_of(db: sqlite3.Connection, topic: str, holder: str) -> int:
    query = "SELECT coalesce(max(seq), 0) FROM log_positions WHERE topic = ? AND holder = ?"
    return int(db.execute(query, (topic, holder)).fetchone()[0])


def delete_through(db: sqlite3.Connection, topic: str, seq: int) -> None:
    with transaction(db):
        db.execute("DELETE FROM log_records WHERE topic = ? AND seq <= ?", (topic, seq))
        db.execute("REPLACE INTO log_trimmed VALUES (?, ?)", (topic, seq))


def trimmed_through(db: sqlite3.Connection, topic: str) -> int:
    query = "SELECT coalesce(max(seq), 0) FROM log_trimmed WHERE topic = ?"
    return int(db.execute(query, (topic,)).fetchone()[0])


def finished_through(db: sqlite3.Connection, articles: str) -> int:
    """The workers have committed every article up to this one."""
    query = "SELECT coalesce(min(first) - 1, :taken) FROM log_claims WHERE topic = :topic"
    # The position first: a claim made in between then lies beyond it.
    taken = position_of(db, articles, WORKERS)
    return min(taken, int(db.execute(query, {"topic": articles, "taken": taken}).fetchone()[0]))


def topics_in(db: sqlite3.Connection) -> list[str]:
    """One step in the index for each, where `SELECT DISTINCT` might walk every record."""
    topics, query = [""], "SELECT min(topic) FROM log_records WHERE topic > ?"
    while topic := db.execute(query, topics[-1:]).fetchone()[0]:
        topics.append(topic)
    return topics[1:]


def last_seq(db: sqlite3.Connection) -> int:
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'log_records'"
    return int(db.execute(query).fetchone()[0])


def wait_for(look: Callable[[], list[Record]], seconds: float) -> list[Record]:
    deadline = time.monotonic() + seconds
    while not (records := look()) and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, _LOOK_EVERY_SECONDS))
    return records


@contextmanager
def transient_errors() -> Iterator[None]:
    """A full disk or a lock held too long is worth another try; a damaged file is not."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise TopicsError(f"a database in the home cannot be used: {error}") from error
