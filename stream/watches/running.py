"""Keeping the watches going: beside `serve`, or once at the end of `run --once`."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import msgspec
from filelock import FileLock, Timeout
from prometheus_client import Gauge

from classifier.errors import SectorwireError
from stream.archive import Archive, open_archive
from stream.background import in_background
from stream.daemon import Daemon
from stream.database import transaction
from stream.watches.briefing import briefing
from stream.watches.deliveries import Round, due_targets, enqueue
from stream.watches.digest import BriefingRecord
from stream.watches.matching import Matching
from stream.watches.publishing import Publisher
from stream.watches.tables import FILE, open_tables
from stream.watches.watch import Watch

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_IDLE_SECONDS, _RETRY_SECONDS, _BRIEFING_CHECK_SECONDS = 0.2, 5, 20
_DAY, _LONGEST_BRIEFING = timedelta(days=1), timedelta(days=7)
_GAUGES = {
    "watches": ("Saved watches.", "SELECT count(*) FROM watches"),
    "watch_matches": ("Matches of the saved watches so far.", "SELECT total(matches) FROM watches"),
    "watch_unpublished": ("Matches not yet on their topics.", "SELECT count(*) FROM outbox"),
    "watch_deliveries_waiting": ("Messages not yet delivered.", "SELECT count(*) FROM deliveries"),
    "watch_deliveries_dropped": ("Messages given up on so far.", "SELECT total(dropped) FROM targets"),
    "watch_targets_failing": ("Targets whose last try failed.", "SELECT count(error) FROM targets"),
}
_Step = Callable[[], bool]


def run_once(settings: "Settings", clock: Callable[[], float] = time.time) -> None:
    """Match what has arrived, try every target that has messages waiting, and publish."""
    if not (settings.home / FILE).exists():
        return
    with closing(open_tables(settings.home)) as db, open_archive(settings.home) as archive:
        matching = Matching(db, archive)
        while matching.step(clock()):
            pass
        queue_briefings(db, archive, clock())
        waiting = [id for (id,) in db.execute("SELECT id FROM targets WHERE due NOT NULL")]
        rounds = [in_background(partial(_deliver, settings, id, clock, None)) for id in waiting]
        try:
            with Publisher(db, settings) as publisher:
                while publisher.step():
                    pass
        finally:
            for round in rounds:
                round.result()


@contextmanager
def watching(daemon: Daemon) -> Iterator[None]:
    """In threads of their own, so that neither a broker nor a target holds up anything else."""
    stop, home = threading.Event(), daemon.settings.home
    for name, (text, sql) in _GAUGES.items():

        def read(sql: str = sql) -> float:
            with closing(open_tables(home)) as db:
                return float(db.execute(sql).fetchone()[0])

        Gauge(f"sectorwire_{name}", text, registry=daemon.registry).set_function(read)
    works = (_matching, partial(_sending, stop=stop), _publishing)
    threads = [in_background(partial(_repeat, partial(work, daemon.settings), stop)) for work in works]
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            with suppress(TimeoutError):
                thread.result(_RETRY_SECONDS)


def queue_briefings(db: sqlite3.Connection, archive: Archive, now: float) -> None:
    """One that was missed is sent late, and covers the time since the one before."""
    moment = datetime.fromtimestamp(now, UTC)
    sql = "SELECT id, definition, briefed FROM watches WHERE is_briefed"
    for id, definition, briefed in db.execute(sql).fetchall():
        watch = msgspec.json.decode(definition, type=Watch)
        last = datetime.fromtimestamp(briefed, UTC)
        # A last briefing far in the future was sent by a wrong clock.
        if not watch.briefing or (due := watch.briefing.latest(moment)) <= last < moment + _DAY:
            continue
        since = max(min(last, due - _DAY), moment - _LONGEST_BRIEFING)
        digest = briefing(archive, [watch], since, moment, ZoneInfo(watch.briefing.zone))
        body = msgspec.json.encode(BriefingRecord(watch=watch.name, briefing=digest))
        with transaction(db):
            mark = "UPDATE watches SET briefed = ? WHERE id = ? AND briefed = ?"
            if db.execute(mark, (now, id, briefed)).rowcount:
                enqueue(db, id, f"briefing_{watch.name}_{due:%Y%m%d%H%M}", body, now, briefing=True)


def _repeat(work: Callable[[], AbstractContextManager[_Step]], stop: threading.Event) -> None:
    problem = ""
    while not stop.is_set():
        try:
            with work() as step:
                while not stop.wait(0 if step() else _IDLE_SECONDS):
                    problem = ""
        except Exception as error:  # The thread must outlive whatever went wrong.
            if str(error) != problem:
                expected = isinstance(error, SectorwireError | OSError | sqlite3.OperationalError)
                log.error("the watches cannot keep up, and will try again: %s", error, exc_info=not expected)
            problem = str(error)
            stop.wait(_RETRY_SECONDS)


@contextmanager
def _matching(settings: "Settings") -> Iterator[_Step]:
    with closing(open_tables(settings.home)) as db, open_archive(settings.home) as archive:
        matching, next_check = Matching(db, archive), time.monotonic() + _BRIEFING_CHECK_SECONDS

        def step() -> bool:
            nonlocal next_check
            busy = matching.step(time.time())
            if time.monotonic() > next_check:
                next_check = time.monotonic() + _BRIEFING_CHECK_SECONDS
                queue_briefings(db, archive, time.time())
            return busy

        yield step


@contextmanager
def _sending(settings: "Settings", stop: threading.Event) -> Iterator[_Step]:
    rounds: dict[int, Future[None]] = {}
    with closing(open_tables(settings.home)) as db:

        def step() -> bool:
            for id in [id for id, round in rounds.items() if round.done()]:
                rounds.pop(id).result()
            for id in set(due_targets(db, time.time())) - rounds.keys():
                rounds[id] = in_background(partial(_deliver, settings, id, time.time, stop))
            return False

        yield step


@contextmanager
def _publishing(settings: "Settings") -> Iterator[_Step]:
    with closing(open_tables(settings.home)) as db, Publisher(db, settings) as publisher:
        yield publisher.step


def _deliver(
    settings: "Settings", target: int, clock: Callable[[], float], stop: threading.Event | None
) -> None:
    """One process at a time sends to a target. A run that ends waits its turn, and a daemon comes back."""
    lock = FileLock(settings.home / "targets" / f"{target}.lock", blocking=stop is None)
    with suppress(Timeout), lock, closing(open_tables(settings.home)) as db:
        Round(db, target, clock, hurried=stop is None).run(lambda: not (stop and stop.is_set()))
