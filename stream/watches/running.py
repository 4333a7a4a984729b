"""Keeping the watches going: beside `serve`, or once at the end of `run --once`."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from prometheus_client import Gauge

from classifier.errors import SectorwireError
from stream.archive import open_archive
from stream.background import in_background
from stream.daemon import Daemon
from stream.watches.briefing import queue_due_briefing
from stream.watches.deliveries import waiting_targets
from stream.watches.matching import Matching
from stream.watches.publishing import Publisher
from stream.watches.senders import Senders
from stream.watches.tables import FILE, open_tables

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_IDLE_SECONDS, _RETRY_SECONDS, _STOP_SECONDS = 0.2, 5, 5
#: A briefing that was missed in an outage waits so long, for the outage's news to reach the archive.
_START_SECONDS = 120
#: A problem that lasts is logged again after this long.
_REPEAT_SECONDS = 600
_GAUGES = {
    "watches": ("Saved watches.", "SELECT count(*) FROM watches"),
    "watch_matches": ("Matches of the saved watches so far.", "SELECT total(matches) FROM watches"),
    "watch_unpublished": ("Matched articles not yet on their topics.", "SELECT count(*) FROM outbox"),
    "watch_deliveries_waiting": ("Messages not yet delivered.", "SELECT count(*) FROM deliveries"),
    "watch_deliveries_dropped": ("Messages given up on so far.", "SELECT total(dropped) FROM targets"),
    "watch_targets_failing": ("Targets whose last try failed.", "SELECT count(error) FROM targets"),
}


def run_once(settings: "Settings", clock: Callable[[], float] = time.time) -> None:
    """Match what has arrived, try every target that has messages waiting, and publish."""
    if not (settings.home / FILE).exists():
        return
    with closing(open_tables(settings.home)) as db, open_archive(settings.home) as archive:
        matching = Matching(db, archive)
        while matching.step(clock()) or queue_due_briefing(db, archive, clock()):
            pass
        sending = in_background(partial(Senders(settings.home, clock).try_each, waiting_targets(db)))
        try:
            with Publisher(db, settings) as publisher:
                while publisher.step():
                    pass
        finally:
            sending.result()


@contextmanager
def watching(daemon: Daemon) -> Iterator[None]:
    """Publishing has a thread of its own, so that a broker that is away holds up no alert."""
    settings, stop = daemon.settings, threading.Event()
    for name, (text, sql) in _GAUGES.items():
        gauge = Gauge(f"sectorwire_{name}", text, registry=daemon.registry)
        gauge.set_function(partial(_read_gauge, settings.home, sql))
    text = "When the watches last had no article left to match."
    caught_up = Gauge("sectorwire_watch_caught_up_timestamp_seconds", text, registry=daemon.registry)
    caught_up.set_to_current_time()
    matching = partial(_match_and_send, settings.home, stop, caught_up, time.monotonic())
    loops = matching, partial(_publish, settings, stop)
    threads = [in_background(partial(_keep_trying, loop, stop)) for loop in loops]
    try:
        yield
    finally:
        stop.set()
        wait(threads, _STOP_SECONDS)


def _match_and_send(home: Path, stop: threading.Event, caught_up: Gauge, started: float) -> None:
    senders = Senders(home, time.time, stop)
    with closing(open_tables(home)) as db, open_archive(home) as archive:
        matching = Matching(db, archive)
        while not stop.is_set():
            # Matching comes first, since it also withdraws the messages about purged articles.
            if matching.step(time.time()):
                continue
            caught_up.set_to_current_time()
            left = senders.start(waiting_targets(db, due_at=time.time()))
            if time.monotonic() > started + _START_SECONDS and queue_due_briefing(db, archive, time.time()):
                continue
            if left:
                senders.wait_for_one(_IDLE_SECONDS)
            else:
                stop.wait(_IDLE_SECONDS)
    # A message that has arrived but is not noted would be sent again.
    senders.wait_for_all(_STOP_SECONDS)


def _publish(settings: "Settings", stop: threading.Event) -> None:
    with closing(open_tables(settings.home)) as db, Publisher(db, settings) as publisher:
        while not stop.is_set():
            if not publisher.step():
                stop.wait(_IDLE_SECONDS)


def _keep_trying(loop: Callable[[], None], stop: threading.Event) -> None:
    problem, logged = "", 0.0
    while not stop.is_set():
        try:
            loop()
        except Exception as error:  # The thread must outlive whatever went wrong.
            if str(error) != problem or time.monotonic() > logged + _REPEAT_SECONDS:
                expected = isinstance(error, SectorwireError | OSError | sqlite3.OperationalError)
                log.error("the watches cannot keep up, and will try again: %s", error, exc_info=not expected)
                problem, logged = str(error), time.monotonic()
            stop.wait(_RETRY_SECONDS)


def _read_gauge(home: Path, sql: str) -> float:
    with closing(open_tables(home)) as db:
        return float(db.execute(sql).fetchone()[0])
