"""The `serve` daemon: one thread keeps the archive current while the others answer requests."""

import asyncio
import gc
import logging
import math
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from aiohttp import web
from prometheus_client import Gauge

from classifier.errors import InputError, SectorwireError
from stream.archive.upkeep import Upkeep
from stream.daemon import Daemon
from stream.watches.running import watching
from stream.web.access import token_of
from stream.web.console import Console
from stream.web.routes import build_app

log = logging.getLogger(__name__)

_IDLE_SECONDS, _RETRY_SECONDS = 0.5, 2
_THREADS = 12


def run_console(daemon: Daemon) -> None:
    token = token_of(daemon.settings)
    # A page makes many short queries, and after each waits this long for a busy upkeep thread.
    sys.setswitchinterval(0.0005)
    with Console(daemon.settings) as console, watching(daemon):
        # Or every so often a page would wait while the collector walks the whole model.
        gc.freeze()
        asyncio.run(_serve(daemon, console, token))


async def _serve(daemon: Daemon, console: Console, token: str) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    host, port = daemon.settings.console_host, daemon.settings.console_port
    runner = web.AppRunner(build_app(console, token, daemon.registry), access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise InputError(
                f"cannot serve the console on {host}:{port} (--port, console_port): {error.strerror}"
            ) from None
        shown = "localhost" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        log.info("console is open", extra={"url": f"http://{shown}:{runner.addresses[0][1]}/"})
        await asyncio.to_thread(_keep_up, daemon, console)
    finally:
        await runner.cleanup()


def _keep_up(daemon: Daemon, console: Console) -> None:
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
