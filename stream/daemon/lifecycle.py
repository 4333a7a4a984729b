"""A daemon's life, from its first log line to a clean exit."""

import logging
import signal
import threading
import time
from contextlib import ExitStack
from typing import Self

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, disable_created_metrics

from stream.daemon.allocator import return_freed_memory, use_one_arena
from stream.daemon.endpoints import serve_endpoints
from stream.daemon.logs import configure_logging
from stream.daemon.presence import present
from stream.settings import Settings

log = logging.getLogger(__name__)

USUAL_PORTS = {"poll": 9471, "tag": 9472, "rebuild": 9473, "serve": 9474}
_WAKE_SECONDS = 0.2
_TRIM_EVERY_SECONDS = 60


class Daemon:
    """The state that a main loop shares with signals and probes.

    Entering it sets up logging, takes SIGTERM and SIGINT and opens the port. Code that runs once
    passes one that was never entered.
    """

    #: Seconds without a `beat`.
    stall_after: float = 300

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.port: int | None = None
        # A plain flag: a signal handler that took a lock could deadlock the thread it interrupts.
        self.stopping = False
        self._not_ready: str | None = "starting"
        self._last_beat = self._last_trim = time.monotonic()
        self._exits = ExitStack()

        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        for metric, text, read in (
            ("ready", "1 while the daemon can do its work.", lambda: not self.why_not_ready()),
            ("loop_silence_seconds", "Time since the main loop last turned.", self._silence),
            ("live", "0 once the main loop has stalled.", lambda: not self.why_not_live()),
        ):
            gauge = Gauge(f"sectorwire_{metric}", text, ["daemon"], registry=self.registry)
            gauge.labels(name).set_function(read)

    def beat(self) -> None:
        """The main loop has turned."""
        self._last_beat = time.monotonic()
        if self._last_beat > self._last_trim + _TRIM_EVERY_SECONDS:
            self._last_trim = self._last_beat
            return_freed_memory()

    def ready(self) -> None:
        if self._not_ready:
            log.info("ready")
        self._not_ready = None

    def not_ready(self, reason: str) -> None:
        """Alive, but unable to work. Each new reason is logged once."""
        if reason != self._not_ready:
            log.warning("%s", reason)
        self._not_ready = reason

    def stop(self) -> None:
        self.stopping = True

    def stop_on_signals(self, exits: ExitStack) -> None:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGINT):
                exits.callback(signal.signal, number, signal.signal(number, lambda *_: self.stop()))

    def wait(self, seconds: float) -> bool:
        """Sleep without seeming stalled. True, and early, if the daemon is stopping."""
        deadline = time.monotonic() + seconds
        while not self.stopping and (left := deadline - time.monotonic()) > 0:
            self.beat()
            time.sleep(min(left, _WAKE_SECONDS))
        return self.stopping

    def why_not_live(self) -> str | None:
        silence = self._silence()
        return f"the main loop has not turned for {silence:.0f} s" if silence > self.stall_after else None

    def why_not_ready(self) -> str | None:
        return "stopping" if self.stopping else self.why_not_live() or self._not_ready

    def __enter__(self) -> Self:
        use_one_arena()
        configure_logging(self.settings, self.name)
        with ExitStack() as exits:
            self.stop_on_signals(exits)
            self.port = exits.enter_context(serve_endpoints(self, USUAL_PORTS.get(self.name, 0)))
            exits.enter_context(present(self.settings.home, self.name, self.why_not_ready))
            self._exits = exits.pop_all()
        log.info("serving metrics and health", extra={"host": self.settings.metrics_host, "port": self.port})
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._exits.close()
        if not failure:
            log.info("stopped")

    def _silence(self) -> float:
        return time.monotonic() - self._last_beat
