from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import msgspec
import pytest

from stream.archive import catch_up, open_archive
from stream.archive.filter import Filter
from stream.archive.sqlite.writer import SqliteWriter
from stream.topics import Message, open_topics
from tests.support.events import NOW, event, publish


def test_each_article_is_stored_once_and_read_in_order_of_arrival(archive, topics):
    publish(topics, event("a", hours_ago=1), event("b", hours_ago=50), event("a", title="Again"))
    assert catch_up(archive, topics) == 3
    publish(topics, event("c"))
    assert catch_up(archive, topics) == 1
    assert [(seq, e.title) for seq, e in archive.articles()] == [
        (n + 1, f"Article {x}") for n, x in enumerate("abc")
    ]
    assert [e.id for _, e in archive.articles(after=2)] == ["c"]
    assert [e.id for _, e in archive.articles(since=NOW - timedelta(days=1))] == ["a", "c"]


def test_the_highest_revision_wins_in_any_order(backend, archive, topics):
    publish(topics, event("a", revision=2, sectors=["banks"]))
    catch_up(archive, topics)
    publish(topics, event("a", sectors=["cars"]), event("a", revision=1, sectors=["shops"]))
    catch_up(archive, topics)
    assert (archive.get("a").revision, archive.sequence) == (2, 1)
    assert [(t.value, t.articles) for t in archive.totals("sector", 9)] == [("banks", 1)]


@pytest.mark.parametrize("topic", ["tagged", "revisions", "labels"])
def test_bad_records_are_skipped(archive, topics, topic):
    bad = [b"{", b"\xff", b"[]", b'{"schema": 2}', b'{"id": "x"}', b'{"x":' + b"[" * 100_000]
    topics.publish([Message(getattr(topics.names, topic), b"k%d" % n, value) for n, value in enumerate(bad)])
    publish(topics, event("a"))
    catch_up(archive, topics)
    assert (archive.count(), archive.health().skipped, list(archive.labels())) == (1, len(bad), [])


def test_odd_but_valid_events_are_kept(archive, topics):
    odd = [
        event("old", published=datetime(1, 1, 1)),
        event("future", first_seen=datetime.fromisoformat("9999-12-31T23:59:59Z"), published=None),
        event("huge", revision=2**63 + 1),
        event("a/\0b", text="x\0y " * 50, fingerprint="not hex"),
        event("negative", text="x" * 200, fingerprint="f" * 16),
    ]
    publish(topics, *odd)
    catch_up(archive, topics)
    assert sorted(found.event.id for found in archive.search_all(Filter())) == sorted(e.id for e in odd)
    assert [archive.get(e.id) for e in odd] == odd


def test_a_failed_batch_is_read_again(archive, topics, monkeypatch):
    publish(topics, event("a"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(SqliteWriter, "finish", lambda _: 1 / 0)
        catch_up(archive, topics)
    assert archive.get("a") is None
    assert (catch_up(archive, topics), archive.count()) == (1, 1)


def test_several_may_catch_up_at_once(settings, archive, topics):
    # All of one second, which is more than a second has keys for.
    publish(topics, *(event(f"a{n}") for n in range(1600)))

    def alone(_):
        with open_archive(settings.home) as own, open_topics(settings) as own_topics:
            return catch_up(own, own_topics)

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(alone, range(3))) == 1600
    assert [seq for seq, _ in archive.articles()] == list(range(1, 1601))
    assert len({f.event.id for f in archive.search_all(Filter(words="article"))}) == archive.count() == 1600


def test_a_label_may_come_before_its_article(archive, topics):
    topics.publish([Message(topics.names.labels, b"a", msgspec.json.encode({"id": "a", "sectors": []}))])
    publish(topics, event("a", text="The text"))
    catch_up(archive, topics)
    assert (archive.label("a").text, archive.label_count()) == ("The text", 1)


def test_a_gap_is_logged_and_counted_once(archive, topics, monkeypatch, caplog):
    with topics.reader([topics.names.tagged]) as reader:
        kind, read = type(reader), type(reader).read

    def read_after_a_gap(self, position, *limits):
        batch = read(self, position, *limits)
        return batch if position else msgspec.structs.replace(batch, missed=7)

    monkeypatch.setattr(kind, "read", read_after_a_gap)
    catch_up(archive, topics)
    publish(topics, event("a"))
    catch_up(archive, topics)
    assert (archive.health().missed, archive.count()) == (7, 1)
    assert caplog.text.count("dropped at least 7 records") == 1
