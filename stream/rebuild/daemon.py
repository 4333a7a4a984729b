"""Rebuilding at intervals, each time in a process of its own.

So the daemon holds no memory between rebuilds, outlives one that crashes, and stops at once when told to.
"""

import contextlib
import logging
import multiprocessing
import os
import signal
import sqlite3
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import msgspec
from prometheus_client import CollectorRegistry, Counter, Gauge

from classifier.errors import SectorwireError
from stream.daemon import Daemon, configure_logging
from stream.rebuild.batches import batches
from stream.rebuild.outcome import RESULTS, Outcome, record_failure
from stream.rebuild.tables import open_evidence

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

#: Beside the time that spaCy is given.
_LONGEST_REBUILD = timedelta(hours=2)
_RETRY_SECONDS = 600
_NICENESS = 10


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"sectorwire_rebuild_{name}", text, labels, registry=registry)

        self.rebuilds = Counter(
            "sectorwire_rebuilds_total", "Rebuilds, by result.", ["result"], registry=registry
        )
        for result in RESULTS:
            self.rebuilds.labels(result)
        self._success = gauge("last_success_timestamp_seconds", "When a rebuild last ran to its end.")
        self._success.set_to_current_time()
        self._duration = gauge("duration_seconds", "How long the last rebuild took.")
        self._verdict = gauge("gate_passed", "The last verdict, with its reason.", "reason")
        self._f1 = gauge("gate_f1", "Micro-F1 at the last verdict.", "articles", "model")
        self._swing = gauge(
            "gate_swing", "The share of recent articles that the last candidate tags otherwise."
        )
        self._changed = gauge("companies", "Companies that the last candidate changes.", "change")
        self.set_aside = gauge("set_aside_batches", "Batches of labels that are set aside.")

    def record(self, outcome: Outcome) -> None:
        self.rebuilds.labels(outcome.result).inc()
        self._success.set_to_current_time()
        self._duration.set(outcome.seconds)
        if not (verdict := outcome.verdict):
            return
        self._verdict.clear()
        self._verdict.labels(verdict.reason).set(verdict.passed)
        self._swing.set(verdict.figures.swing or 0)
        self._f1.clear()
        for articles in ("anchor", "held_out"):
            for model, prefix in (("candidate", ""), ("best", "best_")):
                if (value := getattr(verdict.figures, f"{prefix}{articles}_f1")) is not None:
                    self._f1.labels(articles, model).set(value)
        for change in ("new", "moved", "dropped"):
            self._changed.labels(change).set(len(getattr(outcome.changes, f"{change}_companies")))


def log_outcome(outcome: Outcome) -> None:
    for aside in outcome.set_aside:
        log.warning("set aside a batch of labels", extra=msgspec.structs.asdict(aside))
    figures = msgspec.structs.asdict(outcome.verdict.figures) if outcome.verdict else {}
    fields = {
        "result": outcome.result,
        "model": outcome.version,
        "live": outcome.live,
        "seconds": outcome.seconds,
    }
    fields |= {"new_companies": len(outcome.changes.new_companies), **outcome.counts, **figures}
    log.log(
        logging.WARNING if outcome.result == "refused" else logging.INFO,
        "rebuild %s: %s",
        outcome.result,
        outcome.reason,
        extra={name: value for name, value in fields.items() if value is not None},
    )


def run_rebuilds(
    daemon: Daemon, every: timedelta, wait_first: bool, report: Callable[[Outcome], None]
) -> None:
    """With `wait_first`, a rebuild is due an interval after the last one, or after the first start."""
    metrics, interval = Metrics(daemon.registry), every.total_seconds()
    with contextlib.closing(open_evidence(daemon.settings.home)) as db:
        db.execute("INSERT OR IGNORE INTO state VALUES ('finished', ?)", (time.time(),))
        (last,) = db.execute("SELECT value FROM state WHERE name = 'finished'").fetchone()
        daemon.ready()
        pause = min(last + interval - time.time(), interval) if wait_first else 0.0
        while True:
            metrics.set_aside.set(sum(batch.status == "set aside" for batch in batches(db)))
            if daemon.wait(pause):
                return
            result, pause = _in_a_process(daemon), interval
            if isinstance(result, Outcome):
                metrics.record(result)
                log_outcome(result)
                report(result)
            elif not daemon.stopping:
                metrics.rebuilds.labels("failed").inc()
                log.error("the rebuild failed, and the live model stays: %s", result)
                pause = min(interval, _RETRY_SECONDS)


def _in_a_process(daemon: Daemon) -> Outcome | str:
    """The outcome, or why there is none."""
    started, context = datetime.now(UTC), multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_rebuild, args=(theirs, daemon.settings), daemon=True)
    child.start()
    theirs.close()
    longest = _LONGEST_REBUILD + daemon.settings.rebuild_spacy_budget
    deadline = time.monotonic() + longest.total_seconds()
    try:
        while not ours.poll():
            if daemon.wait(0.2):
                return "the daemon is stopping"
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took more than {longest.total_seconds():.0f} s")
        result: Outcome | str = ours.recv()
        return result
    except TimeoutError as error:
        cause = str(error)
    except (EOFError, OSError):
        child.join()
        cause = f"its process ended with status {child.exitcode}"
    finally:
        child.kill()
        child.join()
        ours.close()
    record_failure(daemon.settings.home, started, cause)
    return cause


def _rebuild(parent: Connection, settings: "Settings") -> None:
    def leave_with_the_parent() -> None:
        parent.poll(None)
        os._exit(1)

    threading.Thread(target=leave_with_the_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # Tagging comes first.
    configure_logging(settings, "rebuild")
    from stream.rebuild.job import rebuild

    try:
        parent.send(rebuild(settings))
    except (SectorwireError, OSError, sqlite3.Error) as error:
        parent.send(str(error))
