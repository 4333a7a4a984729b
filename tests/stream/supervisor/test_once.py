import json
import threading

import pytest

from deploy.dev_kafka import free_port
from stream.archive import open_archive
from stream.daemon import Daemon
from stream.feeds.subscribe import subscribe
from stream.settings import load_settings
from stream.supervisor.once import run_once
from stream.topics import TopicsError, open_topics
from stream.topics.relay import relaying
from stream.worker.loop import drain
from tests.support.command import sectorwire
from tests.support.faults_pages import article_message, small_page
from tests.support.kafka import environment, own_settings
from tests.support.supervised import Supervised, events_of, numbers, serve_feed
from tests.support.web import Site, rss


def test_it_prints_only_new_events_and_fills_the_archive(tmp_path):
    settings = own_settings(tmp_path / "home")
    with Site() as site:
        assert numbers(events_of(settings, "run", "--once", serve_feed(site, [1, 2]))) == [1, 2]
        serve_feed(site, [1, 2, 3])
        assert numbers(events_of(settings, "run", "--once")) == [3]
    with open_archive(settings.home) as archive:
        assert archive.count() == 3


def test_it_names_failed_feeds_and_fails_only_when_all_do(tmp_path):
    env = environment(own_settings(tmp_path / "home", log_format="text"))
    (listed := tmp_path / "feeds.csv").write_text("")
    with Site() as site:
        broken = site.serve("/broken", b"", status=500)
        listed.write_text(f"url,name\n{serve_feed(site, [1])},Sound\n{broken},Broken\n")
        done = sectorwire("run", "--once", "--json", listed, env=env)
        assert json.loads(done.stdout)["title"] == "Story 1"
        assert "Broken" in done.stderr
        assert "Sound" not in done.stderr
        assert done.stderr.endswith("Polled 2 feeds, 1 failed. 1 new event.\n")

        site.serve("/feed", b"", status=500)
        done = sectorwire("run", "--once", env=env, check=False)
        assert done.returncode == 1
        assert done.stderr.endswith("no feed could be read\n")


def test_a_mistyped_source_is_an_error_even_with_other_feeds_subscribed(tmp_path):
    with Site() as site:
        sectorwire("feeds", "add", serve_feed(site, [1]))
        done = sectorwire("run", "--once", tmp_path / "missing.opml", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "missing.opml" in done.stderr


def test_a_signal_ends_it_cleanly_and_the_next_run_does_the_rest(tmp_path):
    settings, let_go = own_settings(tmp_path / "home"), threading.Event()
    with Site() as site:
        links = [site.serve("/1", small_page(1)), site.serve("/2", lambda _: let_go.wait() and small_page(2))]
        feed = site.serve("/feed", rss([{"link": link} for link in links]))
        with Supervised(settings, tmp_path, feed, "--once", "--json") as run:
            run.until(run.events)
            assert run.stop() == 0
        let_go.set()
        assert numbers(run.events()) == [1]
        assert numbers(events_of(settings, "run", "--once")) == [2]


def test_with_no_feeds_it_tags_what_waits_or_else_says_what_to_do(tmp_path):
    settings = own_settings(tmp_path / "home")
    done = sectorwire("run", "--once", env=environment(settings), check=False)
    assert done.returncode == 1
    assert "sectorwire run --demo" in done.stderr
    with open_topics(settings) as topics:
        topics.publish([article_message(topics.names, 1)])
    assert numbers(events_of(settings, "run", "--once")) == [1]


def test_while_kafka_is_down_it_fills_the_outbox_and_a_stray_worker_leaves_that_alone(
    kafka, tmp_path, monkeypatch
):
    with Site() as site, monkeypatch.context() as briefly:
        briefly.setattr("stream.topics.kafka.clients._BOOTSTRAP_MS", 200)
        down = own_settings(tmp_path / "home", f"127.0.0.1:{free_port()}")
        subscribe(down, [serve_feed(site, [1, 2])])
        with pytest.raises(
            TopicsError, match=r"cannot reach Kafka at .*: Connection refused. .* in the outbox: 2"
        ):
            run_once(down, print)
        with pytest.raises(TopicsError):
            drain(load_settings(home=down.home))
        with relaying(Daemon("poll", down)) as relay:
            assert "cannot reach Kafka" in relay.problem

        serve_feed(site, [])
        assert run_once(load_settings(home=down.home, kafka=kafka), print)[1] == 2
