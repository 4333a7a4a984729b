"""Runs a poller: for one sweep of all feeds, or until it is stopped."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from typing import Any, TypeVar, get_args

from msgspec import Struct
from msgspec.structs import replace

from classifier.errors import InputError, SectorwireError
from stream.daemon import Daemon
from stream.feeds.addresses import digest, host_of
from stream.feeds.downloads import Downloads
from stream.feeds.feed import Feed, FeedListing, Health
from stream.feeds.http.client import Client
from stream.feeds.http.pacing import HostQueues
from stream.feeds.ledger import Ledger
from stream.feeds.metrics import Metrics
from stream.feeds.pages.fetched import PageReader
from stream.feeds.poller import Poller
from stream.feeds.subscriptions import count_pages, read_feeds
from stream.settings import Settings
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.relay import drain_outbox, relaying

T = TypeVar("T")
_TICK = 0.2
_SURVEY_EVERY = 15.0


class Shard(Struct, frozen=True):
    """The `number`th of `count` pollers, from 1."""

    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        number, _, count = (part.strip() for part in text.partition("/"))
        if not (number.isdecimal() and count.isdecimal() and int(number) <= int(count) > 0):
            raise InputError(f"a shard is written i/n, from 1/n to n/n, not {text!r}")
        return cls(int(number), int(count))

    def has(self, host: str) -> bool:
        # 0/n is n/n, so counting from 0, as a StatefulSet does, also covers every host once.
        return int(digest(host), 16) % self.count == self.number % self.count


_ALL = Shard()


class Sweep(Struct, frozen=True):
    polled: int
    published: int
    failed: list[FeedListing]
    #: Why the sweep stopped early. What it left is taken up by the next.
    cut_short: str | None = None
    #: Articles that are held back for the next sweep, because their pages failed for a passing reason.
    waiting: int = 0

    def raise_if_unsuccessful(self) -> None:
        """Some feeds may fail. A sweep has failed when it stopped early or read none."""
        if self.cut_short:
            raise SectorwireError(f"polling stopped early: {self.cut_short}")
        # Gone feeds are listed as failed without being polled.
        gone = sum(feed.health == "gone" for feed in self.failed)
        if self.failed and len(self.failed) >= self.polled + gone:
            raise SectorwireError("no feed could be read")


def poll_once(settings: Settings, shard: Shard = _ALL, clock: Callable[[], float] = time.time) -> Sweep:
    """Poll every feed, due or not, download every page, and forward the articles to Kafka if it is set."""
    published = 0
    while True:
        sweep = _run(_sweep(Daemon("poll", settings), shard, clock))
        published += sweep.published
        drain_outbox(settings)
        if not (sweep.cut_short and sweep.published and settings.kafka):
            return replace(sweep, published=published)


def run_poller(daemon: Daemon, shard: Shard = _ALL) -> None:
    """Until the daemon is stopped. Requests under way are dropped; the next start makes them again."""
    with relaying(daemon) as relay:
        _run(_serve(daemon, shard, lambda: relay.problem))


async def _sweep(daemon: Daemon, shard: Shard, clock: Callable[[], float]) -> Sweep:
    async with _polling(daemon, shard, once=True, clock=clock) as (poller, tasks):
        feeds = {feed.id: feed for feed in read_feeds(poller.ledger.db) if shard.has(host_of(feed.given))}

        async def poll(id: str) -> None:
            feeds[id] = await poller.poll(id) or feeds[id]

        queues = HostQueues(tasks, daemon.settings.poll_concurrency, poll)
        for feed in feeds.values():
            if not feed.state.gone:
                queues.add(host_of(feed.url), feed.id)
        polled = queues.unfinished
        while queues.unfinished or poller.downloads.unfinished:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        await poller.ledger.forget()
        waiting = count_pages(poller.ledger.db)
    failed = [feed.listing(clock()) for feed in feeds.values() if feed.state.failures]
    return Sweep(polled, poller.downloads.published, failed, poller.ledger.cut_short, waiting)


async def _serve(daemon: Daemon, shard: Shard, relay_problem: Callable[[], str | None]) -> None:
    async with _polling(daemon, shard, once=False, clock=time.time) as (poller, tasks):
        timetable = _Timetable(poller, tasks, shard, daemon.settings.poll_concurrency)
        tasks.create_task(_upkeep(poller, shard))
        try:
            while not daemon.stopping:
                daemon.beat()
                timetable.take_edits()
                paused = poller.ledger.pause_reason()
                poller.metrics.paused.set(bool(paused))
                poller.metrics.pending.set(poller.downloads.unfinished)
                if problem := paused or relay_problem():
                    daemon.not_ready(problem)
                else:
                    daemon.ready()
                await asyncio.sleep(_TICK)
        finally:
            timetable.stop()


class _Timetable:
    """Keeps each feed either waiting for its time or being polled."""

    def __init__(self, poller: Poller, tasks: asyncio.TaskGroup, shard: Shard, size: int) -> None:
        self._poller, self._shard = poller, shard
        # Feeds with an interval of their own do not queue behind a start-up's thousands.
        self._queues = {urgent: HostQueues(tasks, size, self._poll) for urgent in (False, True)}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._due_since: dict[str, float] = {}
        self._last_edit = 0

    def take_edits(self) -> None:
        db = self._poller.ledger.db
        (edit,) = db.execute("SELECT count FROM feed_edits").fetchone()
        for feed in read_feeds(db, "WHERE edit > ? AND edit <= ?", self._last_edit, edit):
            if self._shard.has(host_of(feed.given)) and feed.id not in self._due_since:
                self._plan(feed)
        self._last_edit = edit

    def stop(self) -> None:
        for timer in self._timers.values():
            timer.cancel()

    def _plan(self, feed: Feed) -> None:
        if timer := self._timers.pop(feed.id, None):
            timer.cancel()
        if not feed.state.gone:
            wait = feed.due(now := time.time()) - now
            arguments = feed.id, host_of(feed.url), feed.options.interval is not None
            self._timers[feed.id] = asyncio.get_running_loop().call_later(
                max(wait, 0), self._start, *arguments
            )

    def _start(self, id: str, host: str, urgent: bool) -> None:
        del self._timers[id]
        self._due_since[id] = time.monotonic()
        self._queues[urgent].add(host, id)

    async def _poll(self, id: str) -> None:
        await self._poller.poll(id)
        self._poller.metrics.lateness.observe(time.monotonic() - self._due_since.pop(id))
        for feed in read_feeds(self._poller.ledger.db, "WHERE id = ?", id):
            self._plan(feed)


async def _upkeep(poller: Poller, shard: Shard) -> None:
    while True:
        now = time.time()
        feeds = (feed for feed in read_feeds(poller.ledger.db) if shard.has(host_of(feed.given)))
        counts = Counter(feed.health(now) for feed in feeds)
        for health in get_args(Health):
            poller.metrics.feeds.labels(health).set(counts[health])
        poller.metrics.overdue.set(count_pages(poller.ledger.db, late=True))
        poller.client.forget_idle_hosts()
        await poller.ledger.forget(f"{random.randrange(256):02x}")
        # Few feeds are cheap to count, and their owner is probably watching.
        await asyncio.sleep(min(1 + counts.total() / 200, _SURVEY_EVERY))


class _Finished(Exception):
    """Ends a task group, cancelling what still runs."""


@asynccontextmanager
async def _polling(
    daemon: Daemon, shard: Shard, *, once: bool, clock: Callable[[], float]
) -> AsyncIterator[tuple[Poller, asyncio.TaskGroup]]:
    # Names are resolved in threads, and a dead name server holds one for seconds.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
    note = daemon.settings.home / f"poll-{shard.number}.reading"
    with EmbeddedLog(daemon.settings) as topics, closing(PageReader(note)) as reader:
        try:
            async with Client(daemon.settings) as client, asyncio.TaskGroup() as tasks:
                ledger, metrics = Ledger(topics, patient=not once, clock=clock), Metrics(daemon.registry)
                with closing(Downloads(ledger, client, tasks, metrics, reader)) as downloads:
                    for page in ledger.all_pending():
                        if shard.has(page.feed_host):
                            downloads.resume(page)
                    yield Poller(ledger, client, downloads, metrics), tasks
                raise _Finished
        except ExceptionGroup as group:
            if failures := [error for error in group.exceptions if not isinstance(error, _Finished)]:
                raise failures[0] from None


def _run(main: Coroutine[Any, Any, T]) -> T:
    with suppress(ImportError, ValueError, OSError):
        import resource

        # The usual soft limit of 1,024 open files is fewer than our connections.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return asyncio.run(main)
