import functools
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.database import transaction
from stream.home.clock import HomeClock
from stream.topics import Message, Published, TopicsError
from stream.topics.embedded.log import EmbeddedLog
from tests.support.kafka import own_settings


def open_log(home, **settings):
    return EmbeddedLog(own_settings(home, **{"topic_prefix": "news"} | settings))


def numbered(topic, count, size=1):
    return [Message(topic, b"%d" % number, bytes(size)) for number in range(count)]


def kept(log, topic):
    return [int(record.key) for record in log.reader([topic]).until_end()]


def test_an_append_is_undone_with_the_callers_transaction(tmp_path):
    with open_log(tmp_path) as log:
        with pytest.raises(KeyError), transaction(log.db):
            log.append(numbered("news.articles", 2))
            raise KeyError
        assert kept(log, "news.articles") == []


def test_age_trims_only_what_workers_and_holders_have_passed(tmp_path):
    with open_log(tmp_path, topic_retention="1ms") as log, log.consumer() as first, log.consumer() as second:
        archive = log.reader(["news.tagged"], holder="archive")
        for topic in (*log.names.fixed, "news.sector.media", "other.articles"):
            log.publish(numbered(topic, 6))
        archive.release(archive.read({}, limit=4).position)
        first.commit(first.read(1), [])
        first.read(2)
        second.commit(second.read(2), [])
        time.sleep(0.01)
        log.space.trim()
        assert kept(log, "news.articles") == [1, 2, 3, 4, 5]
        assert kept(log, "news.tagged") == [4, 5]
        assert kept(log, "news.sector.media") == []
        for topic in ("news.labels", "news.dead", "other.articles"):
            assert len(kept(log, topic)) == 6


def test_polling_pauses_at_the_cap_until_the_records_are_read(tmp_path):
    with open_log(tmp_path, log_max_size="1MiB") as log, log.consumer() as consumer:
        log.publish(numbered("news.tagged", 10))
        assert log.space.pause_reason() is None
        log.publish(numbered("news.articles", 300, 5000))
        consumer.commit(consumer.read(10), [])
        assert "log_max_size" in log.space.pause_reason()
        assert kept(log, "news.articles") == list(range(10, 300))
        consumer.commit(consumer.read(1000), [])
        assert log.space.pause_reason() is None


def test_pages_that_were_tagged_make_room_before_events_do(tmp_path):
    with open_log(tmp_path, log_max_size="2MiB") as log, log.consumer() as consumer:
        log.publish(numbered("news.tagged", 10) + numbered("news.articles", 400, 5000))
        consumer.commit(consumer.read(1000), [])
        assert log.space.pause_reason() is None
        assert 0 < len(kept(log, "news.articles")) < 400
        assert len(kept(log, "news.tagged")) == 10


def test_a_backlog_keeps_its_events_until_the_log_is_well_past_the_cap(tmp_path, monkeypatch):
    monkeypatch.setattr("stream.topics.embedded.space._EVENT_GRACE_SECONDS", 0)
    with open_log(tmp_path, log_max_size="8MiB") as log:
        log.publish(numbered("news.articles", 8, 2**20) + numbered("news.tagged", 10))
        assert log.space.pause_reason()
        assert len(kept(log, "news.tagged")) == 10
        log.publish(numbered("news.tagged", 2000, 2000))
        log.space.trim()
        assert log.space.used_bytes() <= 1.1 * 8 * 2**20
        assert kept(log, "news.tagged")[-1] == 1999
        assert len(kept(log, "news.articles")) == 8


def test_labels_keep_the_last_word_on_each_key(tmp_path):
    with open_log(tmp_path) as log:
        for key, value in (b"1", b"old"), (b"2", b"gone"), (b"1", b"new"), (b"2", None):
            log.publish([Message("news.labels", key, value)])
        records = log.reader(["news.labels"]).until_end()
        assert [(record.key, record.value) for record in records] == [(b"1", b"new"), (b"2", None)]


def test_a_worker_that_was_silent_too_long_cannot_commit(tmp_path):
    brief = {"kafka_session_timeout": "1ms", "article_timeout": "1ms"}
    with open_log(tmp_path, **brief) as log, log.consumer() as frozen, log.consumer() as other:
        log.publish(numbered("news.articles", 3))
        stale = frozen.read(3)
        time.sleep(0.02)
        other.commit(other.read(3), numbered("news.tagged", 3))
        with pytest.raises(TopicsError):
            frozen.commit(stale, numbered("news.tagged", 3))
        assert kept(log, "news.tagged") == [0, 1, 2]


@given(st.lists(st.sampled_from(["a", "b", "c"]), max_size=30), st.integers(1, 5))
def test_several_topics_are_read_in_the_order_of_writing(tmp_path_factory, topics, limit):
    with open_log(tmp_path_factory.mktemp("log")) as log:
        log.publish([Message(topic, b"%d" % number, b"") for number, topic in enumerate(topics)])
        reader, position, read = log.reader(["a", "b"]), {}, []
        while (batch := reader.read(position, limit)).records:
            position = batch.position
            read += [int(record.key) for record in batch.records]
        assert read == [number for number, topic in enumerate(topics) if topic != "c"]


STEPS = st.tuples(st.sampled_from(["write", "read", "commit", "die"]), st.integers(0, 2), st.integers(1, 5))


@given(st.lists(STEPS, max_size=40))
def test_any_interleaving_of_workers_commits_each_record_once(tmp_path_factory, steps):
    with open_log(tmp_path_factory.mktemp("log"), topic_retention="1ms") as log:
        log.reader(["news.tagged"], holder="test")
        workers, batches, written = [log.consumer() for _ in range(3)], {}, 0

        def commit(worker, records):
            worker.commit(records, [Message("news.tagged", record.key, b"") for record in records])

        for action, who, count in steps:
            if action == "write":
                log.publish([Message("news.articles", b"%d" % (written + n), b"") for n in range(count)])
                written += count
            elif action == "read":
                batches[who] = workers[who].read(count)
            elif (batch := batches.pop(who, None)) and action == "commit":
                commit(workers[who], batch[:count])
            elif action == "die":
                workers[who].close()
                workers[who] = log.consumer()
            log.space.trim()
        for worker in workers:
            while batch := worker.read(4):
                commit(worker, batch)
            worker.close()
        assert sorted(kept(log, "news.tagged")) == list(range(written))


def test_of_two_workers_with_copies_of_an_article_only_one_publishes_it(tmp_path):
    with open_log(tmp_path) as log, log.consumer() as first, log.consumer() as second:
        log.publish(numbered("news.articles", 1) * 2)
        batches = [worker.read(1) for worker in (first, second)]
        assert first.recall(["0"]) == second.recall(["0"]) == {}
        first.commit(batches[0], [], {"0": Published()})
        with pytest.raises(TopicsError):
            second.commit(batches[1], [], {"0": Published()})
        assert second.read(1) == batches[1]
        assert second.recall(["0"]) == {"0": Published()}


@pytest.fixture
def on_day(tmp_path, monkeypatch):
    """With the clock so many days on, publishes that number and trims. Gives the events and memory left."""

    start = int(time.time())

    def on_day(day):
        clock = functools.partial(HomeClock, machine=lambda: start + day * 86_400)
        for module in "topics.embedded.log", "topics.published", "topics.place":
            monkeypatch.setattr(f"stream.{module}.HomeClock", clock)
        with open_log(tmp_path) as log:
            log.publish([Message("news.tagged", b"%d" % day, b"")])
            log.remember([{str(day): Published()}])
            log.space.trim()
            return kept(log, "news.tagged"), sorted(int(id) for part in log.memory() for id in part)

    return on_day


@pytest.mark.parametrize("wrong", [400, -400])
def test_a_run_with_a_wrong_clock_expires_nothing_and_does_not_stop_expiry(on_day, wrong):
    on_day(0)
    assert on_day(wrong)[0] == [0, wrong]
    assert on_day(1) == ([0, wrong, 1], sorted([0, wrong, 1]))
    for day in range(2, 40):
        events, remembered = on_day(day)
    assert events == list(range(32, 40))
    assert set(remembered) - {400} == set(range(9, 40))
