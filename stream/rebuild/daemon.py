"""Rebuilding at intervals, each time in a process of its own.

So the daemon holds no memory between rebuilds, outlives one that crashes, and stops at once when told to.
"""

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

from classifier.errors import SectorwireError
from stream.daemon import Daemon, configure_logging
from stream.daemon.exits import describe_exit
from stream.rebuild.batches import batches
from stream.rebuild.database import EvidenceDatabase
from stream.rebuild.monitoring import Metrics, log_outcome
from stream.rebuild.outcome import Outcome, record_failure

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

#: Beside the time that spaCy is given.
_LONGEST_REBUILD = timedelta(hours=2)
_RETRY_SECONDS = 600
_NICENESS = 10


def run_rebuilds(
    daemon: Daemon, every: timedelta, wait_first: bool, report: Callable[[Outcome], None]
) -> None:
    """With `wait_first`, a rebuild is due an interval after the last one, or after the first start."""
    metrics, interval = Metrics(daemon.registry), every.total_seconds()
    with EvidenceDatabase(daemon.settings.home) as evidence:
        evidence.set_state("finished", last := evidence.state("finished", time.time()))
        daemon.ready()
        pause = min(last + interval - time.time(), interval) if wait_first else 0.0
        while True:
            metrics.set_aside.set(sum(batch.status == "set aside" for batch in batches(evidence.db)))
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
        cause = f"its process ended: {describe_exit(child.exitcode or 0)}"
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
