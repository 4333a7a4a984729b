"""What holds on the embedded log and on Kafka alike."""

import json
import threading
from collections import Counter

import pytest
from kafka import KafkaAdminClient

from classifier.errors import InputError
from stream.topics import Message, Published, TopicsError, open_topics
from stream.topics.embedded.tables import delete_through
from tests.support.kafka import eventually


@pytest.fixture
def topics(backend):
    with open_topics(backend) as topics:
        yield topics


def numbered(topic, count, start=0):
    return [Message(topic, b"%d" % n, b"value %d" % n) for n in range(start, start + count)]


def keys(records):
    return sorted(int(record.key) for record in records)


def everything(topics, topic):
    with topics.reader([topic]) as reader:
        return list(reader.until_end())


def copies(topics, records):
    return [Message(topics.names.tagged, record.key, record.value) for record in records]


def next_batch(consumer, limit=100):
    return eventually(lambda: consumer.read(limit, 0.2))


def finish(topics, consumer):
    def step():
        if batch := consumer.read(100, 0.2):
            consumer.commit(batch, copies(topics, batch))
        return not topics.lag()

    eventually(step)


def test_a_record_comes_back_as_it_was_sent(topics):
    sent = [
        Message(topics.names.tagged, b"\xff\x00", bytes(range(256)), (("sectors", b"a,b"), ("x", b""))),
        Message(topics.names.tagged, b"\xff\x00", None),
        Message(topics.names.tagged, b"\xff\x00", b""),
    ]
    topics.publish(sent)
    read = everything(topics, topics.names.tagged)
    assert [Message(r.topic, r.key, r.value, r.headers) for r in read] == sent


def test_a_reader_goes_on_from_any_stored_position(topics):
    names = [topics.names.tagged, topics.names.labels]
    topics.publish(numbered(names[0], 7) + numbered(names[1], 6, 7))
    with topics.reader(names) as reader:
        first = reader.read({}, limit=5)
        assert 0 < len(first.records) <= 5
        rest = list(reader.until_end(first.position))
        assert keys(first.records + rest) == list(range(13))
        assert keys(reader.until_end(first.position)) == keys(rest)
    with topics.reader(names) as other:
        assert keys(other.until_end(json.loads(json.dumps(first.position)))) == keys(rest)
        assert keys(other.until_end({"another log": 99})) == list(range(13))


def test_a_reader_at_the_end_sees_only_what_follows(topics):
    topics.publish(numbered(topics.names.tagged, 3))
    with topics.reader([topics.names.tagged]) as reader:
        end = reader.end()
        assert reader.read(end).records == []
        topics.publish(numbered(topics.names.tagged, 2, 3))
        assert keys(reader.until_end(end)) == [3, 4]


def expire_all(topics, topic):
    if topics.backend == "log":
        delete_through(topics.db, topic, everything(topics, topic)[-1].offset)
        return
    with KafkaAdminClient(bootstrap_servers=topics.cluster.settings.kafka) as admin:
        admin.delete_records(topics.cluster.ends(topics.cluster.partitions([topic])))


def test_a_reader_is_told_of_what_expired_before_it_was_read_and_of_nothing_else(topics):
    topic = topics.names.tagged

    def read(position):
        with topics.reader([topic]) as reader:
            batches = [reader.read(position)]
            while batches[-1].records:
                batches.append(reader.read(batches[-1].position))
        found = keys(record for batch in batches for record in batch.records)
        return found, any(batch.missed for batch in batches), batches[-1].position

    topics.publish(numbered(topic, 4))
    *_, position = read({})
    expire_all(topics, topic)
    assert read(position)[:2] == ([], False)
    topics.publish(numbered(topic, 4, 4))
    expire_all(topics, topic)
    topics.publish(numbered(topic, 1, 8))
    assert read(position)[:2] == ([8], True)
    assert read(read(position)[2])[:2] == ([], False)
    assert read({})[:2] == ([8], False)


def test_what_is_remembered_is_committed_with_the_batch_and_known_to_the_next_worker(
    backend, topics, tmp_path
):
    topics.publish(numbered(topics.names.articles, 1))
    with topics.consumer() as consumer:
        with pytest.raises(InputError):
            oversized = Message(topics.names.tagged, b"99", bytes(9 * 2**20))
            consumer.commit(next_batch(consumer), [oversized], {"lost": Published()})
        consumer.commit(next_batch(consumer), [], {"kept": Published(1, 2, False, 3)})
    topics.publish(numbered(topics.names.articles, 1))
    elsewhere = backend.model_copy(update={"home": tmp_path / "elsewhere"}) if backend.kafka else backend
    with open_topics(elsewhere) as other, other.consumer() as successor:
        next_batch(successor)
        assert successor.recall(["kept", "lost"]) == {"kept": Published(1, 2, False, 3)}
        assert other.backlog().workers == (1 if backend.kafka else None)


def test_one_oversized_record_stops_all_that_are_published_with_it(topics):
    topic = topics.names.tagged
    largest = Message(topic, b"1", bytes(topics.max_bytes(topic) - 1))
    with pytest.raises(InputError, match="too large"):
        topics.publish([*numbered(topic, 1), Message(topic, b"22", largest.value)])
    topics.publish([largest])
    assert keys(everything(topics, topic)) == [1]


def test_what_was_not_committed_comes_again(topics):
    topics.publish(numbered(topics.names.articles, 10))
    with topics.consumer() as consumer:
        batch = next_batch(consumer)
        assert keys(consumer.read(len(batch))) == keys(batch)
        consumer.commit(batch[:1], copies(topics, batch[:1]))
        batch = next_batch(consumer, 2)
        consumer.commit(batch, copies(topics, batch))
        next_batch(consumer)
        assert topics.lag() >= 7
    with topics.consumer() as successor:
        finish(topics, successor)
    assert keys(everything(topics, topics.names.tagged)) == list(range(10))


def test_a_failed_commit_moves_neither_outputs_nor_position(topics):
    topics.publish(numbered(topics.names.articles, 4))
    with topics.consumer() as consumer:
        batch = next_batch(consumer)
        oversized = Message(topics.names.tagged, b"99", bytes(9 * 2**20))
        with pytest.raises(InputError):
            consumer.commit(batch, [*copies(topics, batch), oversized])
        assert everything(topics, topics.names.tagged) == []
        finish(topics, consumer)
    assert keys(everything(topics, topics.names.tagged)) == list(range(4))


def test_workers_that_come_and_go_share_the_records_and_double_none(backend, topics):
    topics.publish(numbered(topics.names.articles, 1))
    shares, leave = Counter(), [threading.Event() for _ in range(3)]

    def work(number):
        with open_topics(backend) as own, own.consumer() as consumer:
            while not leave[number].is_set():
                try:
                    if batch := consumer.read(3, 0.2):
                        consumer.commit(batch, copies(own, batch))
                        shares[number] += len(batch)
                except TopicsError:
                    pass

    sent = 1

    def feed_until(number):
        nonlocal sent
        topics.publish(numbered(topics.names.articles, 12, sent))
        sent += 12
        return shares[number]

    workers = [threading.Thread(target=work, args=(number,)) for number in range(3)]
    try:
        for number, worker in enumerate(workers):
            worker.start()
            eventually(lambda number=number: feed_until(number))
            if number:
                leave[number - 1].set()
        eventually(lambda: shares.total() >= sent)
    finally:
        for event in leave:
            event.set()
        for worker in workers:
            worker.join()
    assert keys(everything(topics, topics.names.tagged)) == list(range(sent))
