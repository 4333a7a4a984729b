import os
import signal

from stream.supervisor.child import Child, backoff
from tests.support.kafka import environment, eventually, own_settings


def test_the_wait_before_a_restart_doubles_up_to_a_minute():
    assert [backoff(failures) for failures in (1, 2, 3, 7, 8, 10**6)] == [0.5, 1, 2, 32, 60, 60]


def test_a_frozen_daemon_is_replaced(tmp_path):
    heard = []
    child = Child("poll", list, environment(own_settings(tmp_path)), heard.append, probe_every=0.5)

    def told(message):
        child.keep_running()
        return [record for record in heard if record["message"] == message]

    try:
        eventually(lambda: told("ready"))
        os.kill(told("started")[-1]["pid"], signal.SIGSTOP)
        eventually(lambda: len(told("ready")) > 1)
        assert told("poll has stalled")
    finally:
        child.signal(signal.SIGKILL)
        eventually(child.has_ended)
