"""What subscribers see after each mishap, as docs/operations.md tells it."""

import shutil
from contextlib import ExitStack

import msgspec
import pytest

from stream.archive import open_archive
from stream.topics import open_topics
from tests.support.command import sectorwire
from tests.support.faults_process import Running
from tests.support.kafka import environment, eventually, own_settings
from tests.support.supervised import Supervised, events_of, numbers, serve_feed
from tests.support.web import Site


def subscribed(settings):
    with open_topics(settings) as topics, topics.reader([topics.names.tagged]) as reader:
        return [msgspec.json.decode(record.value) for record in reader.until_end()]


def archived(settings):
    with open_archive(settings.home) as archive:
        return numbers({"url": event.url} for _, event in archive.articles())


def test_after_a_restore_later_articles_still_in_their_feeds_come_again_only_where_the_topics_went_back(
    backend, tmp_path
):
    env = environment(backend)
    with Site() as site:
        events_of(backend, "run", "--once", serve_feed(site, [1]))
        sectorwire("backup", tmp_path / "backup.tar.gz", env=env)
        serve_feed(site, [1, 2, 3])
        first = events_of(backend, "run", "--once")

        shutil.rmtree(backend.home)
        sectorwire("restore", tmp_path / "backup.tar.gz", env=env)
        serve_feed(site, [1, 3, 4])
        second = events_of(backend, "run", "--once")

    assert numbers(second) == ([4] if backend.kafka else [3, 4])
    assert len({event["id"] for event in first + second}) == 3
    assert numbers(subscribed(backend)) == ([1, 2, 3, 4] if backend.kafka else [1, 3, 4])
    assert archived(backend) == ([1, 2, 3, 4] if backend.kafka else [1, 3, 4])


def test_a_running_home_that_has_learned_is_restored_with_nothing_to_do_again(tmp_path):
    settings = own_settings(tmp_path / "home", rebuild_spacy="none")
    restored = settings.model_copy(update={"home": tmp_path / "restored"})
    with Site() as site:
        with Supervised(settings, tmp_path, serve_feed(site, range(5))) as run:
            run.until(lambda: len(run.printed()) == 5)
            (before,) = events_of(settings, "rebuild")
            (made,) = events_of(settings, "backup", f"{tmp_path}/new/folder/")
        events_of(restored, "restore", made["file"])
        assert events_of(restored, "run", "--once") == []
    (after,) = events_of(restored, "rebuild")
    assert before["counts"]["new_articles"] == 5
    assert (after["result"], after["counts"]["new_articles"], after["live"]) == (
        "unchanged",
        0,
        before["live"],
    )
    assert events_of(restored, "model", "list") == events_of(settings, "model", "list")
    assert made["file"].startswith(f"{tmp_path}/new/folder/sectorwire-")


@pytest.mark.timeout(600)
def test_a_rolling_restart_loses_and_repeats_nothing(backend, tmp_path):
    settings = backend.model_copy(update={"batch_size": 2, "console_port": 0})
    published = []
    with Site() as site, ExitStack() as exits:

        def publish_more():
            published.extend(range(len(published), len(published) + 20))
            return serve_feed(site, published)

        sectorwire("feeds", "add", publish_more(), env=environment(settings))
        brisk = {"SECTORWIRE_POLL_INTERVAL": "0.1s"}
        daemons = [
            exits.enter_context(Running(settings, tmp_path / f"{n}.log", name, env=brisk))
            for n, name in enumerate(["poll", "tag", "tag", "serve"])
        ]
        for daemon in daemons:
            daemon.wait_until_ready()
        for daemon in daemons:
            publish_more()
            eventually(lambda: site.asked(f"/news/{published[-10]}"))
            assert daemon.stop() == 0
            publish_more()
            daemon.start()
            daemon.wait_until_ready()
        eventually(lambda: archived(settings) == published)
        assert [daemon.stop() for daemon in daemons] == [0, 0, 0, 0]
    assert numbers(subscribed(settings)) == published
