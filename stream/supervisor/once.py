"""`run --once`: one sweep of the feeds, tagged as it goes."""

from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress

from filelock import FileLock

from classifier.errors import SectorwireError
from stream.archive.upkeep import keep_up
from stream.background import in_background
from stream.daemon import Daemon
from stream.feeds.daemon import Sweep, poll_once
from stream.home.files import make_home
from stream.settings import Settings
from stream.topics import TopicsError
from stream.topics.following import EventFollower, Show
from stream.watches import running as watches
from stream.worker.loop import Worker

_WAIT_SECONDS = 0.1


def run_once(settings: Settings, show: Show) -> tuple[Sweep | None, int]:
    """The sweep, or None if a signal ended it, and the number of new events."""
    daemon = Daemon("tag", settings)
    sweep: Future[Sweep] | None = None
    # Runs that overlap, as from cron, take turns: each event is printed by one of them.
    with FileLock(make_home(settings.home) / "once.lock"), ExitStack() as exits:
        daemon.stop_on_signals(exits)
        try:
            worker = exits.enter_context(Worker(daemon))
            printer = exits.enter_context(EventFollower(worker.topics, show, settings.home / "once.position"))
            printer.start()
            while True:
                sweep = in_background(lambda: poll_once(settings))
                if not (swept := _tag_during(sweep, daemon, worker, printer)):
                    break
                keep_up(settings)
                # Tagging and archiving have made room in a log that was full.
                if not (swept.cut_short and swept.published):
                    watches.run_once(settings)
                    break
        except SectorwireError as error:
            # Entries leave their feeds, so they are collected even when nothing can be tagged.
            sweep = sweep or in_background(lambda: poll_once(settings))
            while not (sweep.done() or daemon.wait(_WAIT_SECONDS)):
                pass
            # Nor do webhooks, chat and mail need the topics.
            if isinstance(error, TopicsError) and not daemon.stopping:
                with suppress(TopicsError):
                    watches.run_once(settings)
            raise (sweep.done() and sweep.exception()) or error from None
        printer.finish()
    return swept, printer.shown


def _tag_during(sweep: Future[Sweep], daemon: Daemon, worker: Worker, printer: EventFollower) -> Sweep | None:
    while not daemon.stopping:
        swept = sweep.done()
        worker.drain(printer.show_waiting)
        if swept and not daemon.stopping:
            return sweep.result()
        wait([sweep], _WAIT_SECONDS)
    return None
