import os
import struct
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from moto.server import ThreadedMotoServer
from msgspec.structs import replace

from classifier.errors import InputError
from classifier.knowledge import Knowledge, Lexicon
from classifier.learning.verdict import Verdict
from classifier.starter.cache import starter_model
from stream.models.files import StoreError
from stream.models.follower import ModelFollower
from stream.models.store import Entry, ModelStore, load_model
from stream.rebuild import promotion
from stream.records.event import Event
from stream.settings import Settings
from stream.topics import open_topics
from tests.support.faults_pages import article_message
from tests.support.faults_process import Running
from tests.support.kafka import eventually, own_settings


def put_live(store, choice):
    return promotion.put_live(Settings(home=store / "home", model_store=str(store)), choice)


@pytest.fixture(scope="module")
def small():
    return replace(starter_model(), knowledge=Knowledge.compile([], Lexicon(), {}))


@pytest.fixture
def add(small):
    def add(models, number, passed=True, champions=(), parent=""):
        model = replace(small, attachments={"number": bytes([number])})
        made = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)
        verdict = Verdict(passed, "", champions=champions)
        entry = Entry(
            version=model.version,
            created=made,
            origin="rebuild",
            base="starter",
            parent=parent,
            verdict=verdict,
        )
        models.add(model.to_bytes(), entry)
        return model.version

    return add


@pytest.fixture
def s3(monkeypatch):
    """The server, and what a process needs to reach it."""
    import fsspec
    import s3fs

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
        "no_proxy": "127.0.0.1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    fsspec.filesystem("s3").mkdirs("models", exist_ok=True)
    yield variables
    server.stop()


def following(follower):
    return follower.current().version


def test_an_empty_store_serves_the_starter_and_is_not_created(tmp_path):
    follower = ModelFollower(str(tmp_path / "models"))
    assert (following(follower), follower.created) == (starter_model().version, None)
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-100], "corrupt"),
        (lambda content: content[:16] + struct.pack("<I", 99) + content[20:], "upgrade"),
        (lambda content: b"<html>", "not a Sectorwire model"),
    ],
)
def test_an_unsound_model_is_refused_and_the_old_one_serves(tmp_path, add, caplog, damage, cause):
    models = ModelStore(str(tmp_path))
    old, bad, new = (add(models, number) for number in range(3))
    models.point_at(old)
    follower = ModelFollower(str(tmp_path))
    path = tmp_path / f"{bad}.model"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=cause):
        put_live(tmp_path, bad)

    models.point_at(bad)
    eventually(lambda: following(follower) == old and cause in caplog.text)
    assert following(ModelFollower(str(tmp_path))) == load_model(str(tmp_path)).version == old
    models.point_at(new)
    eventually(lambda: following(follower) == new)
    assert follower.created == models.entry(new).created


def test_a_lost_or_damaged_pointer_changes_nothing_until_use_writes_it_anew(tmp_path, add):
    models = ModelStore(str(tmp_path))
    models.point_at(version := add(models, 1))
    follower = ModelFollower(str(tmp_path))
    (tmp_path / "live.json").unlink()
    assert following(follower) == version
    (tmp_path / "live.json").write_text("{")
    assert following(follower) == version
    with pytest.raises(InputError, match="model use"):
        load_model(str(tmp_path))
    assert put_live(tmp_path, "latest").version == version


@pytest.mark.parametrize(
    "field",
    [
        b'"version":"../elsewhere"',
        b'"base":"a\\u0000"',
        b'"base":"\xff"',
        b'"created":"2026-05-04T08:00:00"',
        b'"created":"9999-12-31T23:00:00-09:00"',
        pytest.param(b'"deep":' + b"[" * 100_000, id="deep"),
    ],
)
def test_a_damaged_record_is_named_and_spoils_no_other(tmp_path, add, field):
    models = ModelStore(str(tmp_path))
    sound, damaged = add(models, 1), add(models, 2)
    models.point_at(sound)
    for path in (tmp_path / "live.json", tmp_path / f"{damaged}.json"):
        path.write_bytes(path.read_bytes()[:-1] + b"," + field + b"}")
    with pytest.raises(InputError, match=r"live\.json in the model store is damaged"):
        models.pointer()
    assert [entry.version for entry in models.entries()] == [sound]


def test_a_record_under_another_name_is_refused(tmp_path, add):
    models = ModelStore(str(tmp_path))
    version = add(models, 1)
    (tmp_path / f"{version}.json").rename(tmp_path / "0123456789ab.json")
    with pytest.raises(InputError, match=f"is the record of {version}"):
        models.entry("0123456789ab")


def test_pruning_removes_only_the_partial_files_that_are_old(tmp_path):
    for name in (".old.partial", ".new.partial"):
        (tmp_path / name).touch()
    os.utime(tmp_path / ".old.partial", (0, 0))
    ModelStore(str(tmp_path)).prune(1)
    assert [path.name for path in tmp_path.iterdir()] == [".new.partial"]


def test_a_choice_is_a_file_a_version_or_its_beginning(tmp_path, add):
    url = f"file://{tmp_path}"
    version = add(ModelStore(url), 1)
    for choice in (version, version[:5].upper(), str(tmp_path / f"{version}.model")):
        assert load_model(url, choice).version == version
    assert load_model(url, starter_model().version).version == load_model(url, "starter").version
    with pytest.raises(InputError, match="neither a model file nor a version"):
        load_model(url, "../live")


def test_pruning_keeps_the_live_its_parent_the_best_the_newest_and_one_refused(tmp_path, add):
    models = ModelStore(str(tmp_path))
    best, parent = add(models, 0), add(models, 1)
    live = add(models, 2, champions=(best,), parent=parent)
    passed = [add(models, number) for number in (3, 4, 5)]
    refused = [add(models, number, passed=False) for number in (6, 7)]
    models.point_at(live, pinned=True)
    models.prune(2)
    kept = {best, parent, live, *passed[1:], refused[1]}
    assert {entry.version for entry in models.entries()} == {p.stem for p in tmp_path.glob("*.model")} == kept
    assert put_live(tmp_path, "latest").version == passed[-1]


def test_a_missing_bucket_is_an_error_and_no_empty_store(s3):
    with pytest.raises(StoreError, match="s3://absent"):
        load_model("s3://absent/sectorwire")


def test_a_worker_follows_a_store_on_s3_and_loses_no_article(s3, add, tmp_path):
    url, settings = "s3://models/sectorwire", own_settings(tmp_path / "home", None)
    models = ModelStore(url)
    versions = [add(models, 1), add(models, 2)]
    models.point_at(versions[0])
    variables = s3 | {"SECTORWIRE_MODEL_STORE": url}
    with open_topics(settings) as topics, Running(settings, tmp_path / "log", "tag", env=variables) as worker:
        sent = []

        def events():
            with topics.reader([topics.names.tagged]) as reader:
                return [msgspec.json.decode(r.value, type=Event) for r in reader.until_end({})]

        def send_until_tagged_by(version):
            message = article_message(topics.names, len(sent))
            topics.publish([message])
            sent.append(message.key.decode())
            return any(event.model == version for event in events())

        worker.wait_until_ready()
        eventually(lambda: send_until_tagged_by(versions[0]))
        models.point_at(versions[1])
        eventually(lambda: send_until_tagged_by(versions[1]))
        eventually(lambda: len(events()) == len(sent))
        assert sorted(event.id for event in events()) == sorted(sent)
    assert models.prune(0) == versions[:1]
    assert sorted(models.files.names()) == sorted(
        [f"{versions[1]}.json", f"{versions[1]}.model", "live.json"]
    )
