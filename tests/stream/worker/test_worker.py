"""Real workers on both backends."""

import json
import os
import signal
from collections import Counter
from pathlib import Path

import psutil

from stream.daemon import Daemon
from stream.models.store import POINTER, ModelStore
from stream.records.article import Article, encode_article
from stream.records.dead import decode_dead_letter
from stream.topics import Message, Record, open_topics
from stream.worker.isolation import TaggingProcess
from stream.worker.loop import Worker, drain
from stream.worker.metrics import WorkerMetrics
from tests.support.command import json_lines, sectorwire
from tests.support.faults_pages import FAULTY_PARSER, article_message, bad_records, small_page
from tests.support.faults_process import Running
from tests.support.kafka import environment, eventually, own_settings, sectors_in


def read(topics, *names):
    with topics.reader(names) as reader:
        return list(reader.until_end())


def ids(records):
    return sorted(record.key.decode() for record in records)


def test_each_article_is_one_event_on_each_of_its_topics_and_a_bad_record_one_dead_letter(backend):
    with open_topics(backend) as topics:
        names = topics.names
        good = [article_message(names, number) for number in range(70)]
        bad = [*bad_records(names), (Message(names.articles, b"tombstone", None), "malformed")]
        topics.publish([*good[:9], *(message for message, _ in bad), *good[9:]])

        assert drain(backend) == len(good) + len(bad)
        assert drain(backend) == 0
        topics.publish([*good[:3], *(message for message, _ in bad)])
        drain(backend)

        tagged = read(topics, names.tagged)
        assert ids(tagged) == ids(good)
        expected = Counter()
        for record in tagged:
            event = json.loads(record.value)
            assert event["id"] == record.key.decode()
            assert sectors_in(record.headers) == [sector["id"] for sector in event["sectors"]]
            for sector in event["sectors"]:
                if sector["level"] == 1:
                    expected[names.sector(sector["id"]), record.key, record.value, record.headers] += 1
        sector_topics = {topic for topic, *_ in expected}
        assert {names.sector("automotive"), names.sector("banking")} <= sector_topics
        assert Counter((r.topic, r.key, r.value, r.headers) for r in read(topics, *sector_topics)) == expected

        letters = [decode_dead_letter(record.value) for record in read(topics, names.dead)]
        assert sorted((letter.article, letter.cause, letter.original) for letter in letters) == sorted(
            (message.key.decode(), cause, message.value or b"") for message, cause in bad
        )


def test_a_repeat_is_dropped_and_a_better_copy_is_a_revision(backend):
    def copy(id, page=b"", version=0):
        article = Article(id=id, summary="More to follow.", version=version)
        return Message(names.articles, id.encode(), encode_article(article, page))

    with open_topics(backend) as topics:
        names = topics.names
        one, other = small_page(1), small_page(2)
        copies = [
            *(copy("twice", one), copy("twice", other)),
            *(copy("late page"), copy("late page", one), copy("late page", version=9)),
            *(
                copy("edited", one),
                copy("edited", other, 5),
                copy("edited", other, 6),
                copy("edited", one, 7),
            ),
        ]
        for _ in range(2):
            topics.publish(copies)
            drain(backend)
        assert ids(read(topics, names.tagged)) == ["edited", "late page", "twice"]
        revisions = [json.loads(record.value) for record in read(topics, names.revisions)]
    assert sorted((event["id"], event["revision"], event["text_source"]) for event in revisions) == [
        ("edited", 1, "page"),
        ("edited", 2, "page"),
        ("late page", 1, "page"),
    ]


def test_an_event_too_large_for_its_topic_is_one_dead_letter_however_often_it_comes(tmp_path, monkeypatch):
    with open_topics(settings := own_settings(tmp_path)) as topics, Worker(Daemon("tag", settings)) as worker:
        monkeypatch.setattr(worker.topics, "max_bytes", lambda topic: 500 if "tagged" in topic else 2**20)
        for _ in range(2):
            topics.publish([article_message(topics.names, 1)])
            assert worker.drain() == 1
        (letter,) = read(topics, topics.names.tagged, topics.names.dead)
    assert decode_dead_letter(letter.value).cause == "too_large"


def test_a_worker_that_falls_back_from_a_damaged_model_says_so(tmp_path):
    settings = own_settings(tmp_path)
    store = ModelStore(settings.model_store_url)
    store.files.write(
        POINTER, json.dumps({"format": 1, "version": "0123456789ab", "earlier": ["starter"]}).encode()
    )
    store.files.write("0123456789ab.model", b"cut sh")
    with Worker(daemon := Daemon("tag", settings)) as worker:
        worker.step(0)
    assert daemon.registry.get_sample_value("sectorwire_model_stale") == 1


def test_pages_that_hang_or_crash_the_parser_become_dead_letters_and_replay_once(tmp_path):
    settings = own_settings(tmp_path / "home", article_timeout="4s")
    env = environment(settings)
    marks = {3: "<!--hang-->", 5: "<!--crash-->", 6: "<!--raise-->"}
    with open_topics(settings) as topics:
        names = topics.names
        sent = [article_message(names, n, small_page(n, marks.get(n, ""))) for n in range(10)]
        topics.publish([*sent, Message(names.articles, b"foreign", b"?")])
        with Running(settings, tmp_path / "log", "tag", env=FAULTY_PARSER) as worker:
            eventually(lambda: worker.metric("sectorwire_dead_letters_total") == 4, 240)
            eventually(lambda: worker.metric("sectorwire_events_total") == 7)
            assert worker.metric("sectorwire_dead_letters_total", cause="timeout") == 1
            assert worker.metric("sectorwire_tagger_restarts_total") >= 3
            assert worker.stop() == 0
        assert {"article-3", "article-5", "article-6"} <= {line.get("article") for line in worker.lines()}

        listed = {letter["article"]: letter["cause"] for letter in json_lines("dead", "list", env=env)}
        causes = {"article-3": "timeout", "article-5": "crash", "article-6": "error", "foreign": "malformed"}
        assert listed == causes
        assert "https://example.com/3" in sectorwire("dead", "list", env=env).stdout
        assert sectorwire("dead", "show", "foreign", env=env).stdout == "?"

        assert [r["article"] for r in json_lines("dead", "replay", "--cause", "crash", env=env)] == [
            "article-5"
        ]
        assert len(json_lines("dead", "replay", env=env)) == 3
        assert json_lines("dead", "replay", env=env) == []
        assert "article-3" in sectorwire("dead", "replay", "article-3", env=env, check=False).stderr
        assert drain(settings) == 4
        assert ids(read(topics, names.tagged)) == ids(sent)
        assert "malformed" in sectorwire("dead", "list", env=env).stdout


def test_a_worker_reports_its_work_outlives_its_tagging_process_and_stops_cleanly(tmp_path):
    settings = own_settings(tmp_path / "home")
    with open_topics(settings) as topics, Running(settings, tmp_path / "log", "tag") as worker:
        worker.wait_until_ready()
        pid = worker.process.pid
        os.kill(int(Path(f"/proc/{pid}/task/{pid}/children").read_text()), signal.SIGKILL)
        topics.publish([article_message(topics.names, number) for number in range(20)])
        eventually(lambda: worker.metric("sectorwire_pipeline_delay_seconds_count") == 20)
        assert worker.metric("sectorwire_events_total") == 20
        assert worker.metric("sectorwire_dead_letters_total") == 0
        tags = worker.metric("sectorwire_sector_events_total")
        assert tags == worker.metric("sectorwire_sector_decisions_total") > 0
        assert worker.metric("sectorwire_step_seconds_total", step="extract") > 0
        assert worker.metric("sectorwire_tagger_process_resident_memory_bytes") > 0
        version = json.loads(read(topics, topics.names.tagged)[0].value)["model"]
        assert worker.metric("sectorwire_model_info", version=version) == 1
        assert worker.stop(signal.SIGINT) == 0


def test_a_stopped_tagging_process_is_replaced_even_while_it_is_being_sent_pages(tmp_path, monkeypatch):
    monkeypatch.setattr("stream.worker.isolation._GRACE_SECONDS", 1)
    daemon = Daemon("tag", own_settings(tmp_path, article_timeout="3s"))
    value = b'{"id": "a"}\n' + small_page(1) + b" " * 2**21
    with TaggingProcess(daemon, WorkerMetrics(daemon.registry)) as tagging:
        others = set(psutil.Process().children())
        tagging.switch_model()
        (child,) = set(psutil.Process().children()) - others
        child.suspend()
        (outcome,) = tagging.tag([Record("articles", b"a", value, partition=0, offset=0)])
    assert outcome.status == "tagged"
    assert not child.is_running()


def test_a_pipeline_that_cannot_be_loaded_stops_the_worker_and_costs_no_article(tmp_path):
    settings = own_settings(tmp_path, worker_spacy=str(tmp_path / "no-such-pipeline"))
    with open_topics(settings) as topics:
        topics.publish([article_message(topics.names, 1)])
        done = sectorwire("tag", env=environment(settings), check=False)
        assert done.returncode == 1
        assert "no-such-pipeline" in done.stderr.splitlines()[-1]
        assert topics.lag() == 1
