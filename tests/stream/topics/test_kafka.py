"""The relay, topics that others made, and subscribers, on the real broker."""

import copy
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from kafka import KafkaAdminClient, KafkaProducer, OffsetAndMetadata, TopicPartition
from kafka.admin import ConfigResource

from classifier.errors import InputError
from stream.daemon import Daemon
from stream.topics import Message, TopicNames, TopicsError, open_topics
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.place import log_path
from stream.topics.relay import drain_outbox, relaying
from stream.worker.dead import replay, waiting_letters
from stream.worker.loop import drain
from tests.support.faults_audit import Outside
from tests.support.faults_pages import article_message
from tests.support.kafka import eventually, own_settings, require

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def settings(kafka, tmp_path):
    return own_settings(tmp_path / "home", kafka)


@pytest.fixture
def admin(kafka):
    with KafkaAdminClient(bootstrap_servers=kafka) as admin:
        yield admin


def poll(settings, numbers):
    with EmbeddedLog(settings) as log:
        log.append([Message(log.names.articles, b"%d" % number, b"page") for number in numbers])


def relayed(settings):
    with open_topics(settings) as topics, topics.reader([topics.names.articles]) as reader:
        return sorted(int(record.key) for record in reader.until_end())


def copy_log(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def test_the_relay_forwards_in_the_background_and_empties_the_outbox(settings):
    poll(settings, range(3))
    daemon = Daemon("poll", settings)
    with relaying(daemon) as relay:
        poll(settings, range(3, 6))
        drain_outbox(settings)
        assert relay.problem is None
    assert relayed(settings) == list(range(6))
    assert daemon.registry.get_sample_value("sectorwire_relayed_articles_total") == 6
    with EmbeddedLog(settings) as log:
        assert log.reader([log.names.articles]).read({}).records == []


def test_articles_sent_just_before_a_crash_are_not_sent_again(settings, tmp_path):
    poll(settings, range(3))
    copy_log(log_path(settings.home), tmp_path / "before-the-delete")
    drain_outbox(settings)
    copy_log(tmp_path / "before-the-delete", log_path(settings.home))
    poll(settings, [3])
    drain_outbox(settings)
    assert relayed(settings) == [0, 1, 2, 3]


def test_a_log_put_back_from_an_old_copy_loses_no_new_article(settings, tmp_path):
    poll(settings, [])
    copy_log(log_path(settings.home), tmp_path / "backup")
    poll(settings, range(3))
    drain_outbox(settings)
    copy_log(tmp_path / "backup", log_path(settings.home))
    poll(settings, range(3, 8))
    drain_outbox(settings)
    assert relayed(settings) == list(range(8))


def test_a_home_that_moves_to_kafka_sends_only_what_it_has_not_tagged(settings):
    poll(settings, range(5))
    with EmbeddedLog(settings) as log, log.consumer() as consumer:
        consumer.commit(consumer.read(3)[:2], [])
    drain_outbox(settings)
    assert relayed(settings) == [2, 3, 4]


def test_created_topics_follow_the_settings(kafka, admin, tmp_path):
    with open_topics(own_settings(tmp_path, kafka, kafka_partitions=3, topic_retention="2d")) as topics:
        tagged, labels = topics.names.tagged, topics.names.labels
        topics.ensure([tagged, labels, watch := topics.names.watch("mine")])
    configs = admin.describe_configs([ConfigResource("TOPIC", name) for name in (tagged, labels)])["topic"]
    assert configs[tagged]["retention.ms"]["value"] == str(2 * 86_400_000)
    assert configs[labels]["cleanup.policy"]["value"] == "compact"
    assert configs[tagged]["max.message.bytes"]["value"] == "8388608"
    assert "segment.ms" not in configs[tagged]
    assert [len(admin.describe_topics([name])[0]["partitions"]) for name in (tagged, watch)] == [3, 1]
    with (
        open_topics(own_settings(tmp_path / "other", kafka, kafka_replication=2)) as topics,
        pytest.raises(InputError, match=r"(?i)replication"),
    ):
        topics.ensure([topics.names.tagged])


def test_topics_are_made_with_fewer_settings_where_the_brokers_refuse_some(settings, admin, monkeypatch):
    def refusing_a_size(admin, wanted, create=KafkaAdminClient.create_topics, **options):
        """The broker refuses this value as a provider's policy refuses one that is too large."""
        wanted = copy.deepcopy(wanted)
        for shape in wanted.values():
            shape["configs"] |= {key: "-7" for key in shape["configs"] if key == "max.message.bytes"}
        return create(admin, wanted, **options)

    monkeypatch.setattr(KafkaAdminClient, "create_topics", refusing_a_size)
    with open_topics(settings) as topics:
        labels = topics.names.labels
        assert 10**6 < topics.max_bytes(labels) < 2**20
    config = admin.describe_configs([ConfigResource("TOPIC", labels)])["topic"][labels]
    assert config["cleanup.policy"]["value"] == "compact"


def test_records_too_large_for_topics_made_by_others_become_dead_letters(settings, admin):
    names = TopicNames(settings.topic_prefix)
    limits = {names.articles: 50_000, names.tagged: 20_000, names.dead: 100_000}
    admin.create_topics(
        {name: {"configs": {"max.message.bytes": str(size)}} for name, size in limits.items()},
        wait_for_metadata=True,
    )
    long_text = b"<p>The bank said that it would lend more money to the people who ask for it.</p>"
    pages = {-1: os.urandom(60_000), -2: os.urandom(200_000)}
    pages[-3] = b"".join(long_text.replace(b"more", b"%d" % number) for number in range(500))
    with EmbeddedLog(settings) as log:
        log.append([article_message(names, number, pages.get(number)) for number in range(-3, 200)])
    drain_outbox(settings)
    assert drain(settings) == 201
    with open_topics(settings) as topics, topics.reader([names.tagged]) as reader:
        assert len(list(reader.until_end())) == 200
        assert [letter.cause for letter in waiting_letters(topics)] == ["too_large"] * 3
        problems = {r.letter.article: r.problem for r in replay(topics, lambda _: True)}
    assert "takes" in problems["article--1"]
    assert "could be kept" in problems["article--2"]
    assert problems["article--3"] is None


def test_batches_fit_a_small_topic_that_the_producer_did_not_know_of(settings, admin):
    with open_topics(settings) as topics:
        names = topics.names
        admin.create_topics(
            {names.tagged: {"configs": {"max.message.bytes": "20000"}}}, wait_for_metadata=True
        )
        topics.publish([Message(names.articles, b"1", b"page")])
        with topics.consumer() as consumer:
            batch = eventually(lambda: consumer.read(1, 0.2))
            consumer.commit(batch, [Message(names.tagged, b"1", bytes(5000))] * 30)
        with topics.reader([names.tagged]) as reader:
            assert len(list(reader.until_end())) == 30


def test_a_long_session_does_not_ask_for_a_longer_transaction_than_brokers_allow(kafka, tmp_path):
    settings = own_settings(tmp_path, kafka, kafka_session_timeout="20m")
    poll(settings, [1])
    drain_outbox(settings)
    assert relayed(settings) == [1]


def taken(consumer, count):
    """The keys of the next records, committed."""
    keys = []

    def step():
        with suppress(TopicsError):
            if batch := consumer.read(100, 0.2):
                consumer.commit(batch, [])
                keys.extend(int(record.key) for record in batch)
        return len(keys) >= count

    eventually(step)
    return keys


@pytest.mark.parametrize("anew", [range(20, 22), range(20, 50)], ids=["shorter", "longer"])
def test_a_paused_worker_or_reader_skips_nothing_in_a_topic_made_again(kafka, admin, tmp_path, anew):
    settings = own_settings(tmp_path, kafka, kafka_partitions=1)
    poll(settings, range(9))
    drain_outbox(settings)
    with open_topics(settings) as topics, topics.consumer() as consumer:
        assert taken(consumer, 9) == list(range(9))
        with topics.reader([topics.names.articles]) as reader:
            position = reader.read({}).position
            admin.delete_topics([topics.names.articles])
            eventually(lambda: topics.names.articles not in admin.list_topics())
            poll(settings, anew)
            drain_outbox(settings)
            assert [int(record.key) for record in reader.until_end(position)] == list(anew)
        assert taken(consumer, len(anew)) == list(anew)


def test_offsets_that_kafka_has_forgotten_double_no_event(settings, admin, tmp_path):
    with open_topics(settings) as topics:
        topics.publish([article_message(topics.names, number) for number in range(20)])
        drain(settings)
        admin.delete_groups([f"{settings.topic_prefix}.tag"])
        assert drain(settings.model_copy(update={"home": tmp_path / "new worker"})) == 20
    assert len(Outside(settings).records(topics.names.tagged)) == 20


def test_events_from_before_the_workers_had_a_memory_are_not_doubled(settings):
    with open_topics(settings) as topics:
        names = topics.names
        topics.publish(
            [Message(names.tagged, b"article-1", b"{}"), *(article_message(names, n) for n in (1, 2))]
        )
    drain(settings)
    assert sorted(key for key, _ in Outside(settings).records(names.tagged)) == [b"article-1", b"article-2"]


def test_a_position_past_the_end_of_a_partition_skips_nothing(kafka, admin, tmp_path, caplog, monkeypatch):
    """As after a broker has lost records, or a group's offsets were copied from another cluster."""
    monkeypatch.setattr("stream.topics.kafka.consumer._SECOND_LOOK_SECONDS", 0.1)
    settings = own_settings(tmp_path, kafka, kafka_partitions=1)
    poll(settings, range(3))
    drain_outbox(settings)
    with open_topics(settings) as topics, topics.consumer() as consumer:
        beyond = {TopicPartition(topics.names.articles, 0): OffsetAndMetadata(1000)}
        admin.alter_group_offsets(f"{settings.topic_prefix}.tag", beyond)
        assert topics.lag() >= 3
        assert taken(consumer, 3) == [0, 1, 2]
        assert eventually(lambda: consumer.read(1, 0.2) or not topics.lag()) is True
    assert "past its end" in caplog.text


def test_of_two_exclusive_publishers_only_the_later_can_publish(settings):
    with open_topics(settings) as early, open_topics(settings) as late:
        with early.exclusive("replay"), late.exclusive("replay"):
            late.publish([Message(late.names.articles, b"1", b"")])
            with pytest.raises(TopicsError):
                early.publish([Message(early.names.articles, b"2", b"")])
        assert relayed(settings) == [1]


def test_aborted_records_are_neither_read_nor_counted_as_lag(settings, kafka):
    with open_topics(settings) as topics, topics.consumer() as consumer:
        topics.ensure([topics.names.articles])
        with KafkaProducer(bootstrap_servers=kafka, transactional_id=settings.topic_prefix) as producer:
            producer.init_transactions()
            producer.begin_transaction()
            producer.send(topics.names.articles, b"page", b"1").get(60)
            producer.abort_transaction()
        assert topics.lag()
        assert eventually(lambda: consumer.read(10, 0.2) or not topics.lag()) is True
    assert relayed(settings) == []


def test_what_other_producers_write_never_blocks_the_workers(settings, kafka):
    require(not shutil.which("kcat") and "kcat is not installed")
    with open_topics(settings) as topics:
        names = topics.names
        topics.ensure([names.articles])
        ways = [["-z", codec] for codec in ("gzip", "snappy", "lz4", "zstd")]
        ways += [["-H", b"\xff=not UTF-8"], ["-H", "no-value"]]
        for number, options in enumerate(ways):
            record = json.dumps({"id": str(number), "content": "The bank lends. " * 99}).encode()
            command = ["kcat", "-P", "-b", kafka, "-t", names.articles, "-p", "0", *options]
            subprocess.run(command, input=record, check=True)
        assert drain(settings) == len(ways)
        with topics.reader([names.tagged]) as reader:
            assert sorted(int(record.key) for record in reader.until_end()) == list(range(len(ways)))


def test_the_example_subscribers_work(settings, kafka):
    require(not shutil.which("kcat") and "kcat is not installed")
    with open_topics(settings) as topics:
        topics.publish([article_message(topics.names, number) for number in range(5)])
        tagged = topics.names.tagged
    drain(settings)
    expected = [f"article-{number}" for number in range(5)]
    lines = subprocess.check_output([EXAMPLES / "subscribe.sh", kafka, tagged, "-e"]).splitlines()
    assert sorted(json.loads(line)["id"] for line in lines) == expected
    command = [sys.executable, EXAMPLES / "subscribe.py", kafka, tagged]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as subscriber:
        try:
            assert sorted(json.loads(subscriber.stdout.readline())["id"] for _ in expected) == expected
        finally:
            subscriber.send_signal(signal.SIGTERM)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"kafka": "127.0.0.1:port"}, "host:port"),
        ({"kafka_security_protocol": "sasl_ssl"}, "kafka_password"),
        ({"kafka_username": "me"}, "kafka_security_protocol"),
        ({"kafka_security_protocol": "ssl", "kafka_ca_file": __file__}, "kafka_ca_file"),
    ],
)
def test_settings_that_cannot_work_are_named_before_connecting(kafka, tmp_path, wrong, cause):
    with pytest.raises(InputError, match=cause):
        open_topics(own_settings(tmp_path, **{"kafka": kafka} | wrong))
