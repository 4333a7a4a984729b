"""To Kafka and back, on the real broker."""

from collections import Counter

import pytest

from classifier.errors import InputError
from stream.archive import catch_up, open_archive
from stream.archive.removal import purge
from stream.daemon.presence import present
from stream.migration import moving
from stream.migration.moving import move_home
from stream.records.article import Article, encode_article
from stream.records.label import Label, label_message, withdrawal_message
from stream.settings import load_settings
from stream.topics import Message, open_topics
from stream.topics.place import moving_topics
from stream.worker.dead import waiting_letters
from stream.worker.loop import drain
from tests.support.command import json_lines, sectorwire
from tests.support.faults_pages import article_message, small_page
from tests.support.kafka import own_settings
from tests.support.supervised import numbers, serve_feed
from tests.support.web import Site


def keys(topics, topic):
    return Counter(record.key.decode() for record in topics.read_all(topic) if record.value)


def work(home, tagged, untagged):
    """Leaves events unarchived, articles unread, and a label and a dead letter."""
    with open_topics(settings := load_settings(home=home)) as topics:
        names = topics.names
        topics.publish(
            [
                *(article_message(names, n) for n in tagged),
                Message(names.articles, b"bad", b"%d?" % tagged[-1]),
            ]
        )
        drain(settings)
        label = Label(id=f"article-{tagged[-1]}", sectors=("banking",))
        topics.publish([label_message(names, label), *(article_message(names, n) for n in untagged)])


def test_a_move_carries_everything_once_each_way_even_if_it_was_cut_short(kafka, tmp_path, monkeypatch):
    start = own_settings(home := tmp_path / "home")
    prefix = start.topic_prefix
    with open_topics(start) as topics, open_archive(home) as archive:
        unwanted = encode_article(Article(id="purged", url="https://unwanted.example/1"), small_page(99))
        topics.publish([Message(topics.names.articles, b"purged", unwanted)])
        drain(start)
        catch_up(archive, topics)
        purge(archive, topics, "unwanted.example")
        topics.publish([Message(topics.names.watch("mine"), key, b"{}") for key in (b"purged", b"article-0")])
    work(home, [0, 1], [2])

    with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(moving, "change_settings", lambda *_: 1 / 0)
        move_home(start, kafka, prefix)
    assert load_settings(home=home).kafka is None
    assert move_home(start, kafka, prefix).carried == {
        "events": 0,
        "labels": 0,
        "dead letters": 0,
        "untagged articles": 1,
    }

    work(home, [1, 3], [4])
    with open_topics(load_settings(home=home)) as topics:
        assert keys(topics, topics.names.tagged) == {f"article-{n}": 1 for n in range(4)}
        assert keys(topics, topics.names.labels) == {"article-1": 1, "article-3": 1}
        assert keys(topics, topics.names.watch("mine")) == {"article-0": 1}
        topics.publish([withdrawal_message(topics.names, "article-1")])

    move_home(load_settings(home=home), None, "back")
    work(home, [3, 5], [])
    with open_topics(load_settings(home=home)) as topics, open_archive(home) as archive:
        assert (topics.backend, topics.names.prefix) == ("log", "back")
        assert keys(topics, topics.names.tagged) == {f"article-{n}": 1 for n in range(6)}
        assert keys(topics, topics.names.labels) == {"article-3": 1, "article-5": 1}
        assert len(waiting_letters(topics)) == 3
        catch_up(archive, topics)
        assert (archive.count(), archive.label_count()) == (6, 2)


def test_the_first_run_with_kafka_moves_the_home_and_no_later_command_needs_telling(kafka, monkeypatch):
    monkeypatch.setenv("SECTORWIRE_TOPIC_PREFIX", "first-run")
    with Site() as site:
        json_lines("run", "--once", serve_feed(site, [1]))
        assert "home move" in sectorwire("tag", "--once", "--kafka", kafka, check=False).stderr
        assert numbers(json_lines("run", "--once", "--kafka", kafka, serve_feed(site, [1, 2]))) == [2]
        monkeypatch.delenv("SECTORWIRE_TOPIC_PREFIX")
        assert numbers(json_lines("run", "--once", serve_feed(site, [1, 2, 3]))) == [3]
    with open_topics(load_settings()) as topics:
        assert topics.backend == "kafka"
        assert keys(topics, "first-run.tagged").total() == 3


def test_events_of_the_first_release_stay_remembered_when_the_log_brings_others(kafka, tmp_path):
    start = own_settings(tmp_path / "home")
    with open_topics(start) as log:
        log.publish([article_message(log.names, 1)])
        drain(start)
    with open_topics(start.model_copy(update={"kafka": kafka}), visiting=True) as topics:
        topics.publish([Message(topics.names.tagged, b"earlier", b"{}")])
        move_home(start, kafka, start.topic_prefix)
        assert {id for part in topics.memory() for id in part} == {"earlier", "article-1"}


def test_a_home_does_not_move_while_a_command_or_a_daemon_uses_it(tmp_path):
    settings = own_settings(tmp_path)
    with open_topics(settings), pytest.raises(InputError, match="while it is in use"):
        move_home(settings, None, "other")
    with present(tmp_path, "rebuild", lambda: None), pytest.raises(InputError, match="stop `rebuild` first"):
        move_home(settings, None, "other")
    assert move_home(settings, None, "other").settings.topic_prefix == "other"


def test_no_command_writes_to_a_home_that_is_being_moved(tmp_path):
    with moving_topics(tmp_path), pytest.raises(InputError, match="is being moved"):
        open_topics(own_settings(tmp_path))


def test_a_forgotten_variable_does_not_undo_a_move_to_the_embedded_log(kafka, tmp_path):
    open_topics(settings := own_settings(tmp_path, kafka)).close()
    move_home(settings, None, settings.topic_prefix)
    with pytest.raises(InputError, match="in the embedded log"):
        open_topics(settings)
