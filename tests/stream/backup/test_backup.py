import gzip
import hashlib
import io
import json
import sqlite3
import stat
import tarfile
import threading
from contextlib import closing

import pytest

from classifier.errors import InputError
from classifier.starter.cache import starter_model
from stream.archive import catch_up, open_archive
from stream.backup.manifest import MANIFEST
from stream.backup.restoring import check_backup, restore_backup
from stream.backup.taking import back_up
from stream.database import open_database
from stream.models.store import ModelStore
from stream.rebuild.evidence import Evidence
from stream.settings import load_settings
from stream.settings.kept import change_settings
from stream.topics import open_topics
from tests.support.command import sectorwire
from tests.support.events import event, publish


@pytest.fixture
def settings(tmp_path):
    settings = load_settings(home=tmp_path / "home")
    with open_topics(settings) as topics, open_archive(settings.home) as archive:
        publish(topics, event("0"))
        catch_up(archive, topics)
    return settings


@pytest.fixture
def fresh(tmp_path):
    return load_settings(home=tmp_path / "new" / "home")


@pytest.fixture
def file(settings, tmp_path):
    return back_up(settings, tmp_path / "backup.tar.gz")[0]


def repack(file, change):
    with tarfile.open(file) as tar:
        members = {info.name: tar.extractfile(info).read() for info in tar}
    change(members)
    with tarfile.open(file, "w:gz") as tar:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))


def test_a_home_that_is_written_and_trimmed_meanwhile_is_copied_with_no_gap(settings, tmp_path):
    stop, count = threading.Event(), [1]

    def work():
        with open_topics(settings) as topics, open_archive(settings.home) as archive:
            while not stop.wait(0.002):
                publish(topics, event(str(count[0])))
                count[0] += 1
                catch_up(archive, topics)
                topics.db.execute("DELETE FROM log_records")

    (worker := threading.Thread(target=work)).start()
    try:
        files = [back_up(settings, tmp_path / f"{n}.tar.gz")[0] for n in range(8)]
    finally:
        stop.set()
        worker.join()
    for file in files:
        restored = load_settings(home=file.with_suffix(".home"))
        restore_backup(restored, file)
        with open_topics(restored) as topics, open_archive(restored.home) as archive:
            with topics.reader([topics.names.tagged]) as reader:
                (written,) = reader.end().values()
            catch_up(archive, topics)
            assert [found.id for _, found in archive.articles()] == [str(n) for n in range(written)]
    assert written > 1


def test_the_models_and_their_pointer_come_back_and_a_surviving_store_is_kept(settings, fresh, tmp_path):
    store = ModelStore(settings.model_store_url)
    pointer = store.point_at(store.bring(starter_model().to_bytes()).version, pinned=True)
    file, _ = back_up(settings, tmp_path)
    assert file.name.startswith("sectorwire-20")

    restore_backup(fresh, file)
    assert ModelStore(fresh.model_store_url).pointer() == pointer
    assert ModelStore(fresh.model_store_url).load(pointer.version).version == pointer.version

    later = store.point_at("starter")
    restore_backup(load_settings(home=tmp_path / "third", model_store=settings.model_store_url), file)
    assert store.pointer() == later


def test_only_its_owner_can_read_a_backup_or_what_is_restored(file, fresh):
    restore_backup(fresh, file)
    for path in file, fresh.home, fresh.home / "log.db":
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077


def test_a_used_home_is_not_overwritten(file, settings):
    before = (settings.home / "archive.db").read_bytes()
    with pytest.raises(InputError, match="is in use"):
        restore_backup(settings, file)
    assert (settings.home / "archive.db").read_bytes() == before


def test_a_backup_replaces_only_a_backup(file, settings, fresh):
    assert back_up(settings, file)[1] == check_backup(file)
    with pytest.raises(InputError, match="is not a backup"):
        back_up(settings, settings.home / "log.db")
    with pytest.raises(InputError, match="nothing to back up"):
        back_up(fresh, file)


def test_other_databases_in_the_home_do_not_spoil_a_backup(settings, file, fresh):
    (settings.home / "archive.old.db").write_bytes((settings.home / "archive.db").read_bytes())
    (settings.home / "Thumbs.db").write_bytes(b"not SQLite" * 100)
    Evidence(settings.home).close()
    open_database(settings.home / "watches.db", "some", []).close()
    restore_backup(fresh, back_up(settings, file)[0])
    assert sorted(path.name for path in fresh.home.glob("*.db")) == [
        "archive.db",
        "evidence.db",
        "log.db",
        "watches.db",
    ]


def test_a_damaged_home_does_not_replace_a_sound_backup(file, settings):
    before, archive = file.read_bytes(), settings.home / "archive.db"
    with closing(sqlite3.connect(archive)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'versions'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with archive.open("r+b") as database:
        database.seek((page - 1) * size)
        database.write(bytes(size))
    with pytest.raises(InputError, match=r"archive\.db is damaged"):
        back_up(settings, file)
    assert file.read_bytes() == before


def test_an_index_that_lacks_a_row_is_damage_too(file, settings):
    with closing(sqlite3.connect(settings.home / "log.db", isolation_level=None)) as db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute(
            "UPDATE sqlite_schema SET sql = replace(sql, '(topic,', '(key,') WHERE name LIKE '%by_topic'"
        )
    with pytest.raises(InputError, match=r"log\.db is damaged"):
        back_up(settings, file)


def test_so_is_a_database_that_has_been_cut_to_nothing(file, settings):
    (settings.home / "archive.db").write_bytes(b"")
    with pytest.raises(InputError, match=r"archive\.db is damaged"):
        back_up(settings, file)


def test_a_truncated_live_model_is_neither_backed_up_nor_called_whole(settings, fresh, tmp_path):
    store = ModelStore(settings.model_store_url)
    name = store.point_at(store.bring(starter_model().to_bytes()).version).version + ".model"
    before = (file := back_up(settings, tmp_path / "backup.tar.gz")[0]).read_bytes()
    (settings.home / "models" / name).write_bytes(cut := store.files.read(name)[:5000])
    with pytest.raises(InputError, match="no backup was made"):
        back_up(settings, file)
    assert file.read_bytes() == before

    def as_an_earlier_release_took_it(members):
        members[f"models/{name}"] = cut
        true_copy = {"size": len(cut), "sha256": hashlib.sha256(cut).hexdigest()}
        edit_manifest(members, lambda manifest: manifest["members"].update({f"models/{name}": true_copy}))

    repack(file, as_an_earlier_release_took_it)
    with pytest.raises(InputError, match="is not whole"):
        check_backup(file)
    restore_backup(fresh, file)
    with open_archive(fresh.home) as archive:
        assert archive.count() == 1


def test_a_restored_home_is_run_as_the_old_one_was(settings, fresh, tmp_path):
    change_settings(settings.home, {"archive_retention": "900d"})
    restore_backup(fresh, back_up(settings, tmp_path)[0])
    assert load_settings(home=fresh.home).archive_retention.days == 900


def test_a_small_backup_is_shown_in_its_own_unit(settings, tmp_path):
    assert " KiB)" in sectorwire("backup", tmp_path, "--home", settings.home).stdout


def test_a_backup_that_a_browser_has_unzipped_restores(file, fresh):
    file.write_bytes(gzip.decompress(file.read_bytes()))
    restore_backup(fresh, file)
    with open_archive(fresh.home) as archive:
        assert archive.count() == 1


def edit_manifest(members, change):
    manifest = json.loads(members[MANIFEST])
    change(manifest)
    members[MANIFEST] = json.dumps(manifest).encode()


def list_a_path_outside(members):
    members["../log.db"] = members.pop("log.db")
    edit_manifest(members, lambda m: m["members"].update({"../log.db": m["members"].pop("log.db")}))


FAULTS = {
    "no file": lambda file: file.unlink(),
    "not a backup": lambda file: file.write_text("url\nhttps://example.com/feed\n"),
    "cut short or": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "lacks log.db": lambda file: repack(file, lambda members: members.pop("log.db")),
    "checksum": lambda file: repack(file, lambda m: m.update({"log.db": m["log.db"][::-1]})),
    "altered": lambda file: repack(file, lambda members: members.update({"other.db": b"x"})),
    "not a file that": lambda file: repack(file, lambda members: members.pop(MANIFEST)),
    "later release": lambda file: repack(file, lambda m: edit_manifest(m, lambda it: it.update(format=3))),
    "is damaged, cut": lambda file: repack(file, lambda m: m.update({MANIFEST: b'{"a":' + b"[" * 100_000})),
    "or not a backup": lambda file: repack(
        file, lambda m: m.update({MANIFEST: m[MANIFEST].replace(b"log", b"\xff")})
    ),
    "damaged": lambda file: repack(file, list_a_path_outside),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_file_is_refused_and_leaves_nothing(file, fresh, cause):
    FAULTS[cause](file)
    with pytest.raises(InputError, match=cause):
        restore_backup(fresh, file)
    assert not [path for path in fresh.home.parent.rglob("*") if path != fresh.home]
