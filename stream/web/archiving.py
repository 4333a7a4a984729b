"""Keeping the archive current beside the console, with its metrics and the readiness of `serve`."""

import math
import sqlite3
from contextlib import ExitStack

from prometheus_client import Gauge

from classifier.errors import InputError, SectorwireError
from stream.archive.upkeep import Upkeep
from stream.daemon import Daemon
from stream.web.console import Console

_IDLE_SECONDS, _RETRY_SECONDS = 0.5, 2


def keep_archive_current(daemon: Daemon, console: Console) -> None:
    """While the topics are away the daemon is not ready, though what is archived can still be read."""

    def gauge(name: str, text: str) -> Gauge:
        """With no value until the first is known, since a rise from zero would raise an alarm."""
        new = Gauge(f"sectorwire_archive_{name}", text, registry=daemon.registry)
        new.set(math.nan)
        return new

    def go_on() -> bool:
        daemon.beat()
        console.wait_for_correction()
        return not daemon.stopping

    articles = gauge("articles", "Articles in the archive.")
    skipped = gauge("skipped_records", "Records that the archive could not read.")
    missed = gauge("missed_records", "Records that the topics dropped before the archive had read them.")
    current = gauge("caught_up_timestamp_seconds", "When the archive last had nothing left to read.")
    current.set_to_current_time()
    with ExitStack() as exits:
        upkeep = None
        while not daemon.stopping:
            console.follow_model()
            try:
                if not upkeep:
                    upkeep = exits.enter_context(Upkeep(daemon.settings, go_on))
                    daemon.ready()
                busy, health = upkeep.step(lambda: console.model.taxonomy), upkeep.archive.health()
            except (SectorwireError, OSError, sqlite3.OperationalError) as error:
                if isinstance(error, InputError) and not upkeep:
                    raise  # A wrong setting does not pass with time.
                console.problem = f"the archive cannot keep up, and will try again: {error}"
                daemon.not_ready(console.problem)
                daemon.wait(_RETRY_SECONDS)
                continue
            console.problem = ""
            daemon.ready()
            articles.set(health.articles)
            skipped.set(health.skipped)
            missed.set(health.missed)
            current.set_to_current_time()
            daemon.wait(0 if busy else _IDLE_SECONDS)
