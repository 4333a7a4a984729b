"""The `serve` daemon: one thread keeps the archive current while the others answer requests."""

import asyncio
import gc
import logging
import sys
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from classifier.errors import InputError
from stream.daemon import Daemon
from stream.watches.running import watching
from stream.web.access import token_of
from stream.web.archiving import keep_archive_current
from stream.web.console import Console
from stream.web.routes import build_app

log = logging.getLogger(__name__)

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
        await asyncio.to_thread(keep_archive_current, daemon, console)
    finally:
        await runner.cleanup()
