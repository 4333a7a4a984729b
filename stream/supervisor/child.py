"""One daemon in a process of its own: what it says, whether it lives, and when to start it again."""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import IO

from classifier.errors import SectorwireError
from stream.daemon.exits import describe_exit
from stream.daemon.logs import LogRecord, log_record

_START = "from stream.cli.supervised import main; main()"
_CAUSE = "sectorwire: "
_LONGEST_BACKOFF_SECONDS = 60.0
#: One that has run this long starts its back-off afresh.
_STEADY_SECONDS = 60.0
_FALSE_STARTS = 3
_FAILED_PROBES = 6


def backoff(failures: int) -> float:
    return min(0.5 * 2.0 ** min(failures - 1, 16), _LONGEST_BACKOFF_SECONDS)


class Child:
    def __init__(
        self,
        name: str,
        arguments: Callable[[], Sequence[str]],
        environment: Mapping[str, str],
        on_log: Callable[[LogRecord], None],
        probe_every: float = 10,
    ) -> None:
        self.name = name
        self.has_been_ready = False
        self._arguments, self._environment, self._on_log = arguments, environment, on_log
        self._probe_every = probe_every
        self._process: subprocess.Popen[bytes] | None = None
        self._listener = threading.Thread()
        self._endpoints: tuple[str, int] | None = None
        self._cause: str | None = None
        self._failures = 0
        self._started = self._start_due = -math.inf

    def keep_running(self) -> None:
        """Start it if that is due, and notice its end. Raises the cause of a wrong set-up."""
        if self._process is None:
            if time.monotonic() >= self._start_due:
                self._start()
        elif (status := self._process.poll()) is not None:
            self._clean_up()
            self._plan_restart(status)

    def signal(self, number: int) -> None:
        if self._process:
            self._process.send_signal(number)

    def has_ended(self) -> bool:
        if self._process and self._process.poll() is not None:
            self._clean_up()
        return self._process is None

    def _start(self) -> None:
        self._endpoints = self._cause = None
        self._started = time.monotonic()
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, self.name, *self._arguments()],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # The terminal's Ctrl-C goes to the supervisor alone.
            start_new_session=True,
        )
        self._on_log(log_record(self.name, "started", "info") | {"pid": process.pid})
        self._listener = threading.Thread(target=self._listen, args=(process.stdout,), daemon=True)
        self._listener.start()
        threading.Thread(target=self._probe, args=(process,), daemon=True).start()

    def _clean_up(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            # Its own helpers, such as a rebuild's, must not outlive it.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        self._listener.join(2)

    def _plan_restart(self, status: int) -> None:
        self._failures = 1 if time.monotonic() - self._started > _STEADY_SECONDS else self._failures + 1
        how = self._cause or describe_exit(status)
        if not self.has_been_ready and status > 0:
            if self._cause:
                raise SectorwireError(self._cause)
            if self._failures >= _FALSE_STARTS:
                raise SectorwireError(f"{self.name} cannot start: {how}")
        wait = backoff(self._failures)
        self._start_due = time.monotonic() + wait
        self._on_log(
            log_record("run", f"{self.name} ended ({how}); starting it again in {wait:g} s", "warning")
        )

    def _listen(self, output: IO[bytes]) -> None:
        with output:
            for raw in output:
                line = raw.decode(errors="replace").rstrip()
                if line.startswith(_CAUSE):
                    self._cause = line.removeprefix(_CAUSE)
                elif line:
                    self._note(_parse(line) or log_record(self.name, line, "warning"))

    def _note(self, record: LogRecord) -> None:
        if record["message"] == "ready":
            self.has_been_ready = True
        elif record["message"] == "serving metrics and health":
            self._endpoints = record["host"], record["port"]
        self._on_log(record)

    def _probe(self, process: subprocess.Popen[bytes]) -> None:
        """Kill a daemon that stays stalled or frozen."""
        failed = 0
        while failed < _FAILED_PROBES:
            time.sleep(self._probe_every)
            if process is not self._process:
                return
            stalled = self._endpoints and not _is_live(*self._endpoints, self._probe_every)
            failed = failed + 1 if stalled else 0
        self._on_log(log_record("run", f"{self.name} has stalled", "error"))
        process.kill()


def _parse(line: str) -> LogRecord | None:
    with suppress(ValueError):
        record = json.loads(line)
        if isinstance(record, dict) and {"level", "daemon", "message"} <= record.keys():
            return record
    return None


def _is_live(host: str, port: int, seconds: float) -> bool:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, port, seconds)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
