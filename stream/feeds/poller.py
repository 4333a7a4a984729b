"""Polls a feed, and hands its new entries to `downloads`. `daemon` decides when feeds are polled."""

import asyncio
import logging
import random
import time
from collections.abc import Callable

from msgspec import Struct

from classifier.errors import InputError
from stream.feeds import schedule, update
from stream.feeds.addresses import digest
from stream.feeds.client import Client
from stream.feeds.downloads import Downloads
from stream.feeds.failures import FetchError, internal
from stream.feeds.feed import Feed
from stream.feeds.ledger import Ledger
from stream.feeds.metrics import Metrics
from stream.feeds.pages import PageReader
from stream.feeds.reading import Answer, read
from stream.feeds.subscriptions import read_feed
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
        reader: PageReader,
        *,
        once: bool,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """With `once`, retries are prompt, and jobs that find no room are left for the next run."""
        self.ledger = Ledger(topics, patient=not once, clock=clock)
        self.client, self.metrics, self.clock = client, metrics, clock
        self._topics, self._once = topics, once
        self._usual = topics.settings.poll_interval.total_seconds()
        self.downloads = Downloads(
            topics, self.ledger, client, tasks, metrics, reader, once=once, clock=clock, room=self._room
        )
        self._no_room: str | None = None
        self._look_again = 0.0
        #: Why a job of a single sweep was left undone.
        self.cut_short: str | None = None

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
        wait = feed.state.not_before - self.clock()
        if wait > schedule.LONGEST_RETRY_AFTER:  # The clock was wrong when the server asked for it.
            wait = 0.0
        if wait > schedule.LONGEST_PROMPT_WAIT:
            return feed
        await asyncio.sleep(wait)
        try:
            answer = await self._read(feed)
            # The operator may have changed the feed meanwhile.
            feed, now = read_feed(self.ledger.db, id) or feed, self.clock()
            found: list[update.Candidate] = []
            windows = None
            if answer.document is not None:
                last = self.ledger.window(id)
                found, window = update.candidates(feed, answer.document, last, now, self.ledger.clock.now())
                windows = (last, window) if window != last else None
            has_found_its_feed = answer.asked != feed.url
            feed = update.succeeded(feed, answer, found, self._usual, now, random.random())
        except Exception as error:
            return await self._record_failure(feed, error)
        self.metrics.polls.labels("unchanged" if answer.document is None else "changed").inc()
        if has_found_its_feed and await self.ledger.drop_if_duplicate(feed):
            log.info("the site's feed is subscribed already", extra={"feed": feed.id, "feed_name": feed.name})
            return feed
        queued, outcomes = await self.ledger.record_poll(feed, now, found, windows)
        for candidate in queued:
            self.downloads.queue(candidate.article.id, candidate.link or "", candidate.article.backfill)
        for outcome in outcomes:
            self.downloads.count(outcome, "entry")
        return feed

    async def _read(self, feed: Feed) -> Answer:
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
            cause, error = "internal", internal(error)
        self.metrics.polls.labels(cause).inc()
        after = update.failed(feed, error, self._usual, self.clock(), random.random())
        if not self._once and after.state.last_error != feed.state.last_error:
            log.warning(
                "feed failed: %s", after.state.last_error, extra={"feed": feed.id, "feed_name": feed.name}
            )
        await self.ledger.record_poll(after, self.clock())
        return after

    async def _room(self, most_pending: float = float("inf")) -> bool:
        while (reason := self.pause_reason()) or self.downloads.unfinished > most_pending:
            if reason and self._once:
                self.cut_short = reason
                return False
            await asyncio.sleep(1)
        return True
