import os
import re
import signal
import urllib.parse

import pytest

from stream.settings import load_settings
from stream.supervisor.together import environment_of
from tests.support.command import sectorwire
from tests.support.faults_process import get
from tests.support.kafka import environment, eventually, own_settings
from tests.support.supervised import Supervised, have_ended, numbers, serve_feed
from tests.support.web import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site


def test_a_killed_daemon_is_started_again_and_a_signal_stops_them_all(tmp_path, site):
    settings = own_settings(tmp_path / "home", poll_interval="0.3s")
    with Supervised(settings, tmp_path, serve_feed(site, range(3)), "--json") as run:
        run.until_ready()
        run.until(lambda: len(run.events()) == 3)
        for started in run.logged("started"):
            os.kill(started["pid"], signal.SIGKILL)
        serve_feed(site, range(6))
        run.until(lambda: len(run.events()) == 6 and len(run.logged("ready")) == 8)

        second = sectorwire("run", env=environment(settings), check=False)
        assert second.returncode == 1
        assert "another `sectorwire run`" in second.stderr

        daemons = run.descendants()
        assert run.stop() == 0
        assert have_ended(daemons)
        assert len(run.logged("stopped")) == 4
        assert numbers(run.events()) == list(range(6))


def test_the_daemons_die_with_the_supervisor_and_the_next_run_prints_what_it_missed(tmp_path, site):
    settings = own_settings(tmp_path / "home", poll_interval="0.3s")
    with Supervised(settings, tmp_path, serve_feed(site, []), "--json") as run:
        run.until_ready()
        run.process.send_signal(signal.SIGSTOP)
        serve_feed(site, range(3))
        daemons = run.descendants()
        tagged = ["tail", "--no-follow"]
        eventually(lambda: sectorwire(*tagged, env=environment(settings)).stdout.count("\n") == 3)
        run.stop(signal.SIGKILL)
        assert len(daemons) >= 5
        eventually(lambda: have_ended(daemons))
        assert run.events() == []

    with Supervised(settings, tmp_path, "--json") as run:
        run.until(lambda: numbers(run.events()) == [0, 1, 2])


def test_a_person_is_told_little_and_a_taken_port_only_moves_the_console(tmp_path, site):
    settings = own_settings(tmp_path / "home", console_port=site.port, log_format="text")
    with Supervised(settings, tmp_path, serve_feed(site, [1])) as run:
        address = run.until(lambda: re.search(r"The console is at (\S+)\n", run.said()))[1]
        assert get(urllib.parse.urlsplit(address).port, "/api/articles")[0] == 200
        assert re.match(r"\d\d:\d\d:\d\d  Story 1  \[", run.until(run.printed)[0])
        assert run.stop(signal.SIGINT) == 0
    assert f"port {site.port} is taken" in run.said()
    assert len(run.said().splitlines()) <= 6, run.said()


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [({"console_host": "0.0.0.0"}, "access token"), ({"worker_spacy": "./no/pipeline"}, "no/pipeline")],
)
def test_a_wrong_set_up_ends_the_run_with_its_cause(tmp_path, site, wrong, cause):
    with Supervised(own_settings(tmp_path / "home", **wrong), tmp_path, serve_feed(site, [])) as run:
        assert run.process.wait(120) == 1
    last = run.said().splitlines()[-1]
    assert last.startswith("sectorwire: ")
    assert cause in last
    assert "Traceback" not in run.said()


def test_a_daemon_gets_the_longest_and_the_shortest_times(monkeypatch):
    settings = load_settings(archive_retention="99999d", host_delay="0.25ms", poll_interval="1d 1.5s")
    for name, value in environment_of(settings, "poll").items():
        monkeypatch.setenv(name, value)
    assert load_settings().model_dump() == settings.model_dump() | {"log_format": "json"}


def test_with_no_feeds_it_opens_the_console(tmp_path):
    with Supervised(own_settings(tmp_path / "home", log_format="text"), tmp_path) as run:
        run.until(lambda: "The console is at" in run.said())
    assert "add one in the console" in run.said()
