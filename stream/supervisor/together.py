"""The four daemons under one supervisor."""

import atexit
import errno
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress

from filelock import FileLock, Timeout

from classifier.errors import InputError
from stream.background import in_background
from stream.daemon.lifecycle import USUAL_PORTS
from stream.daemon.logs import LogRecord
from stream.home.files import make_home
from stream.settings import Settings
from stream.settings.fields import given_values, spelt
from stream.supervisor.child import Child
from stream.supervisor.messages import Messages
from stream.topics import Topics, TopicsError, open_topics
from stream.topics.following import EventFollower, Show

_TICK_SECONDS = 0.1
_STOP_SECONDS = 45
_LAST_PRINT_SECONDS = 10
_SLOW_MODEL_SECONDS = 4


def run_together(settings: Settings, show: Show, learns: bool = True) -> None:
    """Until SIGTERM or SIGINT. A wrong set-up raises its cause."""
    try:
        turn = FileLock(make_home(settings.home) / "run.lock").acquire(timeout=2)
    except Timeout:
        raise InputError(
            f"another `sectorwire run` is using {settings.home}, and follows any feed just added."
            " `sectorwire tail` prints its events"
        ) from None
    with turn:
        topics, stopped = open_topics(settings), threading.Event()
        printer = EventFollower(topics, show, settings.home / "run.position")
        # In an outage of Kafka the poller must start all the same.
        with suppress(TopicsError):
            printer.start()
        supervisor = Supervisor(settings, learns)
        printing = in_background(lambda: _print_until(stopped, topics, printer))
        try:
            supervisor.supervise(printing)
        finally:
            supervisor.stop()
            stopped.set()
            wait([printing], _LAST_PRINT_SECONDS)
        if not printing.done():
            # Nothing reads standard output, so the flush at exit would wait for ever.
            atexit.register(os._exit, 0)


class Supervisor:
    def __init__(self, settings: Settings, learns: bool) -> None:
        self._settings, self._messages = settings, Messages(settings)
        self._signals = 0
        self._model: str | None = None
        arguments: dict[str, Callable[[], list[str]]] = {"poll": list, "tag": list}
        arguments["serve"] = self._console_arguments
        if learns:
            arguments["rebuild"] = lambda: ["--every", spelt(settings.rebuild_every), "--wait"]
        self._children = [
            Child(name, given, environment_of(settings, name), self._on_log)
            for name, given in arguments.items()
        ]

    def supervise(self, printing: Future[None]) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._count_signal)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self._count_signal)
        slow_at: float | None = time.monotonic() + _SLOW_MODEL_SECONDS
        while not self._signals:
            # The others wait for the worker's model, so that only one process compiles the starter.
            for child in self._children if self._model else self._children[:2]:
                child.keep_running()
            if not self._model and slow_at and time.monotonic() > slow_at:
                self._messages.say("Preparing the model, which takes longest the first time.")
                slow_at = None
            if printing.done():
                printing.result()
            time.sleep(_TICK_SECONDS)
        self._messages.say("Stopping after the work in hand.")

    def stop(self) -> None:
        """A second signal does not wait for the batches; what they held is done at the next start."""
        for child in self._children:
            child.signal(signal.SIGTERM)
        deadline = time.monotonic() + _STOP_SECONDS
        while running := [child for child in self._children if not child.has_ended()]:
            if self._signals > 1 or time.monotonic() > deadline:
                for child in running:
                    child.signal(signal.SIGKILL)
            time.sleep(_TICK_SECONDS)

    def _count_signal(self, *_: object) -> None:
        self._signals += 1

    def _on_log(self, record: LogRecord) -> None:
        self._messages.pass_on(record)
        if record["message"] == "console is open":
            self._messages.say(f"The console is at {record['url']}")
        elif record["message"] == "using a model":
            if self._model and record["model"] != self._model:
                self._messages.say(f"Now tagging with model {record['model']}.")
            self._model = record["model"]

    def _console_arguments(self) -> list[str]:
        host, port = self._settings.console_host, self._settings.console_port
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                self._messages.say(f"port {port} is taken, so the console takes another", "warning")
                return ["--port", "0"]
        return []


def _print_until(stopped: threading.Event, topics: Topics, printer: EventFollower) -> None:
    with topics, printer:
        printer.follow(stopped.wait)
        with suppress(TopicsError):
            printer.finish()


def environment_of(settings: Settings, daemon: str) -> dict[str, str]:
    """The settings go by variables, since anyone can read a command line."""
    values = given_values(settings)
    values |= {"log_format": "json", "log_level": "DEBUG" if settings.log_level == "DEBUG" else "INFO"}
    if settings.metrics_port:
        values["metrics_port"] = settings.metrics_port + list(USUAL_PORTS).index(daemon)
    inherited = {name: v for name, v in os.environ.items() if name != "SECTORWIRE_CONFIG"}
    return inherited | {f"SECTORWIRE_{k.upper()}": "" if v is None else spelt(v) for k, v in values.items()}
