import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from classifier.errors import InputError
from stream.database import migrate, open_database, transaction

FIRST = """CREATE TABLE notes (text TEXT); CREATE TABLE copies (text TEXT);
    CREATE TRIGGER copy AFTER INSERT ON notes BEGIN INSERT INTO copies VALUES (new.text); END;
    INSERT INTO notes VALUES ('a; b') -- no final semicolon"""
SECOND = "ALTER TABLE notes ADD COLUMN size INTEGER;"


def test_each_migration_runs_once_however_many_open_the_file_together(tmp_path):
    path = tmp_path / "new" / "a.db"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: open_database(path, "notes", [FIRST]).close(), range(8)))
    db = open_database(path, "notes", [FIRST, SECOND])
    migrate(db, "other", ["CREATE TABLE other (x)"])
    assert db.execute("SELECT * FROM notes, copies").fetchall() == [("a; b", None, "a; b")]
    assert path.stat().st_mode & 0o077 == 0


def test_a_failed_migration_leaves_the_database_as_it_was(tmp_path):
    open_database(tmp_path / "a.db", "notes", [FIRST]).close()
    with pytest.raises(sqlite3.Error):
        open_database(tmp_path / "a.db", "notes", [FIRST, "DELETE FROM notes; NOT SQL;"])
    assert open_database(tmp_path / "a.db", "notes", [FIRST]).execute("SELECT * FROM notes").fetchall()


def test_a_later_releases_file_and_a_foreign_one_are_refused_by_name(tmp_path):
    open_database(tmp_path / "a.db", "notes", [FIRST, SECOND]).close()
    with pytest.raises(InputError, match=r"a\.db: a later release"):
        open_database(tmp_path / "a.db", "notes", [FIRST])
    (tmp_path / "b.db").write_text("not a database " * 100)
    with pytest.raises(sqlite3.Error, match=r"b\.db"):
        open_database(tmp_path / "b.db", "notes", [FIRST])


def test_the_write_ahead_log_stays_short_and_is_moved_only_under_the_write_lock(tmp_path, monkeypatch):
    path, connect, locked = tmp_path / "a.db", sqlite3.connect, []
    db = open_database(path, "notes", ["CREATE TABLE notes (text BLOB)"])
    rival = connect(path, timeout=0, isolation_level=None)

    def note_the_lock(statement):
        if "wal_checkpoint" in statement:
            try:
                rival.executescript("BEGIN IMMEDIATE; ROLLBACK")
                locked.append(False)
            except sqlite3.OperationalError:
                locked.append(True)

    def watched(*arguments, **options):
        other = connect(*arguments, **options)
        other.set_trace_callback(note_the_lock)
        return other

    monkeypatch.setattr(sqlite3, "connect", watched)
    for _ in range(60):
        before = path.stat().st_size, len(locked)
        with transaction(db):
            db.execute("INSERT INTO notes VALUES (zeroblob(1000000))")
        assert (path.stat().st_size > before[0]) == (len(locked) > before[1])
        assert (tmp_path / "a.db-wal").stat().st_size < 18 * 2**20
    assert locked == [True] * 3
    assert rival.execute("SELECT count(*) FROM notes").fetchone() == (60,)


def test_a_home_whose_name_is_not_utf8_can_be_written(tmp_path):
    db = open_database(tmp_path / "caf\udce9" / "a.db", "notes", [FIRST])
    assert db.execute("SELECT text FROM notes").fetchall() == [("a; b",)]
