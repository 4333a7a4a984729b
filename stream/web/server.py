"""The `serve` daemon: one thread keeps the archive current while the others answer requests."""

import asyncio
import gc
import logging
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web
from prometheus_client import Gauge

from classifier.errors import InputError, SectorwireError
from stream.archive.upkeep import Upkeep
from stream.daemon import Daemon
from stream.web.access import token_of
from stream.web.console import Console
from stream.web.routes import build_app

log = logging.getLogger(__name__)

_IDLE_SECONDS, _RETRY_SECONDS = 0.5, 5
_THREADS = 12


def run_console(daemon: Daemon) -> None:
    token = token_of(daemon.settings)
    # A page makes many short queries, and after each waits this long for a busy upkeep thread.
    sys.setswitchinterval(0.0005)

    def go_on() -> bool:
        daemon.beat()
        console.give_way()
        return not daemon.stopping

    with Console(daemon.settings) as console, Upkeep(daemon.settings, go_on) as upkeep:
        # Or every so often a page would wait while the collector walks the whole model.
        gc.freeze()
        asyncio.run(_serve(daemon, console, upkeep, token))


async def _serve(daemon: Daemon, console: Console, upkeep: Upkeep, token: str) -> None:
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
        await asyncio.to_thread(_keep_up, daemon, console, upkeep)
    finally:
        await runner.cleanup()


def _keep_up(daemon: Daemon, console: Console, upkeep: Upkeep) -> None:
    def gauge(name: str, text: str) -> Gauge:
        return Gauge(f"sectorwire_archive_{name}", text, registry=daemon.registry)

    articles = gauge("articles", "Articles in the archive.")
    skipped = gauge("skipped_records", "Records that the archive could not read.")
    current = gauge("caught_up_timestamp_seconds", "When the archive last had nothing left to read.")
    daemon.ready()
    while not daemon.stopping:
        console.model = console.models.current().model
        try:
            busy = upkeep.step(console.model.taxonomy)
            articles.set(upkeep.archive.count())
            skipped.set(upkeep.archive.state("skipped"))
        except (SectorwireError, OSError, sqlite3.OperationalError) as error:
            # The console stays ready: what is archived can still be read.
            if str(error) != console.problem:
                log.error("the archive cannot keep up, and will try again: %s", error)
            console.problem = str(error)
            daemon.wait(_RETRY_SECONDS)
        else:
            console.problem = ""
            current.set_to_current_time()
            daemon.wait(0 if busy else _IDLE_SECONDS)
