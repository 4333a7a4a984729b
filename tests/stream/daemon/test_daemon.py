import json
import logging
import signal
import socket

import pytest
from prometheus_client import Counter

from classifier.errors import InputError
from stream.daemon import Daemon, lifecycle
from stream.daemon.presence import Presence, running_daemons
from tests.support.faults_process import Running, get
from tests.support.kafka import eventually, own_settings


@pytest.fixture(autouse=True)
def own_log_handlers(monkeypatch):
    monkeypatch.setattr(logging.getLogger(), "handlers", [])


def test_readiness_follows_the_work_and_liveness_the_loop(tmp_path):
    with Daemon("tag", own_settings(tmp_path)) as daemon:
        assert (get(daemon.port, "/healthz")[0], get(daemon.port, "/readyz")[0]) == (200, 503)
        daemon.ready()
        assert get(daemon.port, "/readyz") == (200, "ok\n")
        daemon.not_ready("no broker")
        assert (get(daemon.port, "/healthz")[0], get(daemon.port, "/readyz")) == (200, (503, "no broker\n"))
        daemon.stall_after = 0.01
        eventually(lambda: get(daemon.port, "/healthz")[0] == 503)
        assert 'sectorwire_live{daemon="tag"} 0.0' in get(daemon.port, "/metrics")[1]
        assert get(daemon.port, "/other")[0] == 404


def test_the_home_shows_who_runs_and_forgets_who_was_killed(tmp_path):
    with (
        Running(own_settings(tmp_path), tmp_path / "log", "poll") as poller,
        Daemon("tag", own_settings(tmp_path)) as daemon,
    ):
        daemon.not_ready("no broker")
        eventually(
            lambda: running_daemons(tmp_path) == [Presence("poll", None), Presence("tag", "no broker")]
        )
        poller.stop(signal.SIGKILL)
        assert [found.name for found in running_daemons(tmp_path)] == ["tag"]
    assert running_daemons(tmp_path) == []


def test_a_counter_is_one_series(tmp_path):
    with Daemon("tag", own_settings(tmp_path)) as daemon:
        Counter("things", "Things.", registry=daemon.registry)
        lines = get(daemon.port, "/metrics")[1].splitlines()
    assert [line for line in lines if line.startswith("things")] == ["things_total 0.0"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_wait_and_the_old_handler_comes_back(tmp_path, number):
    before = signal.getsignal(number)
    with Daemon("tag", own_settings(tmp_path)) as daemon:
        assert not daemon.wait(0.01)
        signal.raise_signal(number)
        assert daemon.wait(3600)
    assert signal.getsignal(number) == before


def test_a_taken_port_gives_way_only_if_nobody_chose_it(tmp_path, monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setitem(lifecycle.USUAL_PORTS, "tag", port)
        with Daemon("tag", own_settings(tmp_path, metrics_port=None)) as daemon:
            assert json.loads(capsys.readouterr().err)["port"] == daemon.port != port
        with pytest.raises(InputError, match=str(port)):
            Daemon("tag", own_settings(tmp_path, metrics_port=port)).__enter__()


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_publishers_text_stays_on_one_plain_log_line(tmp_path, capsys, form):
    with Daemon("tag", own_settings(tmp_path, log_format=form)):
        capsys.readouterr()
        logging.getLogger("stream.test").warning("%s", "a\n\x1b[2Jb", extra={"article": "id-1"})
        (line,) = capsys.readouterr().err.splitlines()
    assert line.isprintable()
    assert "id-1" in line
