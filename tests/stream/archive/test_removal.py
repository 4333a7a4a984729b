"""Retention and `purge`."""

import time
from datetime import timedelta

import pytest

from stream.archive import catch_up, correct, open_archive
from stream.archive.filter import Filter
from stream.archive.keys import DAY
from stream.archive.removal import expire_all, purge
from stream.home.clock import HomeClock
from stream.records.label import Label, label_message
from stream.topics import open_topics
from tests.support.command import json_lines, sectorwire
from tests.support.events import event, publish
from tests.support.kafka import environment, own_settings

WEEK = timedelta(days=7)


@pytest.fixture
def run(settings, archive):
    """One run of a command, with the machine's clock so many days ahead. Gives the ids that are left."""

    def run(days, *events):
        clock = HomeClock(settings.home, lambda: time.time() + days * DAY)
        with open_archive(settings.home, clock) as own:
            with own.writing() as writer:
                for new in events:
                    writer.put(new)
            expire_all(own, WEEK)
            return {held.id for _, held in own.articles()}

    return run


def test_retention_counts_from_arrival_and_spares_the_labelled(archive, topics, taxonomy, run):
    history = [event(f"old{n}", hours_ago=24 * 800, companies=["Gone"]) for n in range(501)]
    assert len(run(0, *history, event("labelled"))) == 502
    correct(archive, topics, taxonomy, "labelled", ["banks"])
    run(1), run(2), run(3, event("later"))
    assert [len(run(day)) for day in range(4, 9)][-3::2] == [503, 2]
    assert {found.event.id for found in archive.search_all(Filter(words="article"))} == {"labelled", "later"}
    assert (archive.count(), archive.totals("company", 9)) == (2, [])
    expire_all(archive, timedelta.max)


@pytest.mark.parametrize("days", [400, -400])
def test_a_run_with_the_wrong_clock_loses_nothing(run, days):
    run(0, event("before"))
    run(days, event("during", hours_ago=-24 * days))
    assert run(0) == run(1) == {"before", "during"}


def test_purge_removes_one_publisher_and_its_labels(
    settings, archive, topics, taxonomy, store, read, keep_up
):
    store(*(event(id, publisher="bad.example") for id in "ab"), event("c", publisher="notbad.example"))
    correct(archive, topics, taxonomy, "a", ["banks"])
    env = environment(settings)
    assert "it has bad.example, notbad.example" in sectorwire("purge", "bad", check=False, env=env).stderr
    assert purge(archive, topics, "bad.example", dry_run=True).articles == 2
    assert archive.purges() == {}
    assert json_lines("purge", "https://www.BAD.example/x", env=env) == [
        {"publisher": "bad.example", "articles": 2, "labels": 1}
    ]
    keep_up()
    assert [e.id for _, e in archive.articles()] == ["c"]
    assert archive.label("a") is None
    assert archive.purges().keys() == {"bad.example"}
    assert [record.value for record in read(topics.names.labels)] == [None]


def test_purged_articles_do_not_come_back_from_any_topics(backend, archive, topics, tmp_path):
    publish(topics, event("a"), event("kept", publisher="other.example"))
    catch_up(archive, topics)
    purge(archive, topics, "example.com")
    with open_topics(own_settings(tmp_path / "other")) as other:
        publish(other, event("a"), event("a", revision=1), event("new"))
        other.publish([label_message(other.names, Label(id="a", text="Its text", sectors=()))])
        assert catch_up(archive, other) == 4
        assert ([e.id for _, e in archive.articles()], archive.label("a")) == (["kept", "new"], None)
        if backend.kafka:
            assert catch_up(archive, topics) == catch_up(archive, other) == 0
