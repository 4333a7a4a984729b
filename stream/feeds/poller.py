"""The two jobs of a poller: poll a feed, and download a page. `daemon` decides when feeds are polled."""

import asyncio
import logging
import random
import time
import traceback
from collections.abc import Callable

from msgspec import Struct

from classifier.errors import InputError
from stream.feeds import pages, schedule, update
from stream.feeds.addresses import digest, host_of
from stream.feeds.client import Client
from stream.feeds.failures import FetchError
from stream.feeds.feed import Feed
from stream.feeds.ledger import Ledger, Pending
from stream.feeds.metrics import Metrics
from stream.feeds.pacing import Lanes
from stream.feeds.reading import Reading, read
from stream.feeds.robots import Robots
from stream.feeds.subscriptions import read_feed
from stream.records.article import encode_article
from stream.topics.embedded.log import EmbeddedLog

log = logging.getLogger(__name__)

#: With so many pages still to download, feeds wait.
MAX_PENDING = 500_000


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


class Poller:
    def __init__(
        self,
        topics: EmbeddedLog,
        client: Client,
        tasks: asyncio.TaskGroup,
        metrics: Metrics,
        *,
        once: bool,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """With `once`, retries are prompt, and jobs that find no room are left for the next run."""
        self.ledger = Ledger(topics, patient=not once)
        self.client, self.metrics, self.clock = client, metrics, clock
        self._topics, self._once = topics, once
        self._robots = Robots(client)
        self._usual = topics.settings.poll_interval.total_seconds()
        # Backfill has lanes of its own, so a new feed's old entries never delay fresh news.
        size = topics.settings.poll_concurrency
        self._pages = {backfill: Lanes(tasks, size, self._download) for backfill in (False, True)}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._no_room: str | None = None
        self._look_again = 0.0
        self.published = 0
        #: Why a job of a single sweep was left undone.
        self.cut_short: str | None = None

    @property
    def pending(self) -> int:
        return len(self._timers) + sum(lanes.unfinished for lanes in self._pages.values())

    def resume(self, shard: Shard) -> None:
        """Take up the pages that an earlier run left."""
        for id, feed_host, link, backfill, due in self.ledger.all_pending():
            if shard.has(feed_host):
                self._queue(id, link, bool(backfill), 0.0 if self._once else due - self.clock())

    def stop(self) -> None:
        for timer in self._timers.values():
            timer.cancel()

    def pause_reason(self) -> str | None:
        # Looking for room means trimming, and thousands of jobs may be waiting for it.
        if time.monotonic() >= self._look_again:
            self._no_room = self._topics.space.pause_reason()
            self._look_again = time.monotonic() + (0.5 if self._no_room else 0.01)
        return self.ledger.problem or self._no_room

    async def poll(self, id: str) -> Feed | None:
        """The feed as this poll left it; None if it was removed or there is no room."""
        if not await self._room(MAX_PENDING) or (feed := read_feed(self.ledger.db, id)) is None:
            return None
        if (wait := feed.state.not_before - self.clock()) > schedule.LONGEST_PROMPT_WAIT:
            return feed
        await asyncio.sleep(wait)
        try:
            reading = await self._read(feed)
            # The operator may have changed the feed meanwhile.
            feed, now = read_feed(self.ledger.db, id) or feed, self.clock()
            found: list[update.Candidate] = []
            windows = None
            if reading.document is not None:
                last = self.ledger.window(id)
                found, window = update.candidates(feed, reading.document, last, now)
                windows = (last, window) if window != last else None
            feed = update.succeeded(feed, reading, len(found), self._usual, now, random.random())
        except Exception as error:
            return await self._record_failure(feed, error)
        self.metrics.polls.labels("unchanged" if reading.document is None else "changed").inc()
        for candidate in await self.ledger.record_poll(feed, now, found, windows):
            if candidate.link:
                self._queue(candidate.article.id, candidate.link, candidate.article.backfill)
            else:
                self._count(candidate.article.id, "entry")
        return feed

    async def _read(self, feed: Feed) -> Reading:
        try:
            return await read(self.client, feed, self.clock())
        except FetchError as error:
            # A single sweep has no later poll to make up for a passing fault.
            if not (self._once and error.temporary) or error.cause == "timeout":
                raise
            if (wait := schedule.next_try(schedule.PROMPT_RETRIES, 1, error.retry_after, 0.0)) is None:
                raise
        await asyncio.sleep(wait)
        return await read(self.client, feed, self.clock())

    async def _record_failure(self, feed: Feed, error: Exception) -> Feed:
        cause = error.cause if isinstance(error, FetchError) else "not_a_feed"
        if not isinstance(error, InputError):
            cause, error = "internal", _internal(error)
        self.metrics.polls.labels(cause).inc()
        after = update.failed(feed, error, self._usual, self.clock(), random.random())
        if not self._once and after.state.last_error != feed.state.last_error:
            log.warning(
                "feed failed: %s", after.state.last_error, extra={"feed": feed.id, "feed_name": feed.name}
            )
        await self.ledger.record_poll(after, self.clock())
        return after

    def _queue(self, id: str, link: str, backfill: bool, wait: float = 0.0) -> None:
        if wait > 0:
            self._timers[id] = asyncio.get_running_loop().call_later(wait, self._queue, id, link, backfill)
        else:
            self._timers.pop(id, None)
            self._pages[backfill].add(host_of(link), id)

    async def _download(self, id: str) -> None:
        if not await self._room() or (pending := self.ledger.pending(id)) is None:
            return
        try:
            response = await pages.download(self.client, self._robots, pending)
            article, page, landing = pages.land(pending, response)
            # Compression is most of a page's cost, and runs beside the loop on another core.
            record = await asyncio.to_thread(encode_article, article, page)
            if len(record) > self._topics.max_bytes(self._topics.names.articles) - 1024:
                raise FetchError("too_large", "the page is too large for the topic, even compressed")
        except Exception as error:
            failure = error if isinstance(error, FetchError) else _internal(error)
            self.metrics.downloads.labels(failure.cause).inc()
            if await self._retry(pending, failure):
                return
            log.info("publishing from the feed's entry: %s", failure, extra={"article": id})
            article, page, landing, record = pending.article, b"", None, encode_article(pending.article)
        else:
            self.metrics.downloads.labels("ok").inc()
        if await self.ledger.publish(id, article, record, landing, self.clock()):
            self._count(article.id, "page" if page else "entry")

    async def _retry(self, pending: Pending, failure: FetchError) -> bool:
        attempts = pending.attempts + 1
        # A feed may be ahead of the cache that serves its pages.
        worth_it = failure.temporary or (failure.status == 404 and attempts <= 2)
        if not worth_it or (self._once and failure.cause == "timeout"):
            return False
        waits = schedule.PROMPT_RETRIES if self._once else schedule.PAGE_RETRIES
        wait = schedule.next_try(waits, attempts, failure.retry_after, random.random())
        if wait is None:
            return False
        await self.ledger.postpone(pending.article.id, attempts, self.clock() + wait)
        self._queue(pending.article.id, pending.link, pending.article.backfill, wait)
        return True

    async def _room(self, most_pending: float = float("inf")) -> bool:
        while (reason := self.pause_reason()) or self.pending > most_pending:
            if reason and self._once:
                self.cut_short = reason
                return False
            await asyncio.sleep(1)
        return True

    def _count(self, id: str, source: str) -> None:
        self.published += 1
        self.metrics.articles.labels(source).inc()
        log.debug("published", extra={"article": id, "source": source})


def _internal(error: Exception) -> FetchError:
    """One publisher's oddity must not stop the poller. The error's own text may hold an address."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return FetchError("internal", f"unexpected {type(error).__name__} in {place.name}, line {place.lineno}")
