"""`run --once`: one sweep of the feeds, tagged as it goes."""

import signal
from typing import TYPE_CHECKING

from filelock import FileLock

from stream.archive.upkeep import keep_up
from stream.background import in_background
from stream.daemon import Daemon
from stream.feeds.daemon import Sweep, poll_once
from stream.models.store import load_model
from stream.supervisor.printing import Printer, Show
from stream.topics import TopicsError
from stream.worker.loop import Worker

if TYPE_CHECKING:
    from stream.settings import Settings

_WAIT_SECONDS = 0.1
_TRIES = 3


def run_once(settings: "Settings", show: Show) -> tuple[Sweep | None, int]:
    """The sweep, or None if a signal ended it, and the number of new events."""
    # Runs that overlap, as from cron, take turns: each event is printed by one of them.
    with FileLock(settings.home / "once.lock"), Printer(settings, show, "once") as printer:
        daemon = Daemon("tag", settings)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: daemon.stop())
        with Worker(daemon) as worker:
            while sweep := _sweep_and_tag(daemon, worker, printer):
                keep_up(settings, load_model(settings.model_store_url).taxonomy)
                # Tagging and archiving have made room in a log that was full.
                if not (sweep.cut_short and sweep.published):
                    break
        printer.finish()
    return sweep, printer.printed


def _sweep_and_tag(daemon: Daemon, worker: Worker, printer: Printer) -> Sweep | None:
    sweep = in_background(lambda: poll_once(daemon.settings))
    failures = 0
    while not daemon.stopping:
        swept = sweep.done()
        try:
            if worker.topics.lag():
                worker.step(_WAIT_SECONDS)
                printer.print_waiting()
            elif swept:
                return sweep.result()
            else:
                daemon.wait(_WAIT_SECONDS)
            failures = 0
        except TopicsError:
            # Another worker that joins or leaves can cost a batch.
            if (failures := failures + 1) == _TRIES:
                raise
    return None
