"""A real daemon in its own process, to be watched, stopped, frozen and killed."""

import json
import signal
import subprocess
import urllib.error
import urllib.request

from prometheus_client.parser import text_string_to_metric_families

from tests.support.command import COMMAND
from tests.support.kafka import environment, eventually

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(port, path):
    """The status and text of a daemon's endpoint."""
    try:
        with _DIRECT.open(f"http://127.0.0.1:{port}{path}", timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


class Running:
    def __init__(self, settings, log, *arguments, env=None):
        self.log = log
        self._command = [*COMMAND, *arguments]
        self._env = environment(settings) | (env or {})
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(self._command, env=self._env, stdout=log, stderr=log)

    def lines(self):
        """What it has logged since it last started."""
        said = self.log.read_bytes()[self._log_start :]
        return [json.loads(line) for line in said.split(b"\n")[:-1] if line.startswith(b"{")]

    def get(self, path):
        def ports():
            assert self.process.poll() is None, self.log.read_text()
            return [line["port"] for line in self.lines() if "port" in line]

        return get(eventually(ports)[0], path)

    def wait_until_ready(self):
        eventually(lambda: self.get("/readyz")[0] == 200, 300)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.get("/metrics")[1])
        samples = [s for family in families for s in family.samples if s.name == name]
        assert samples, f"there is no metric {name}"
        return sum(s.value for s in samples if labels.items() <= s.labels.items())

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(180)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)
