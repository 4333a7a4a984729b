"""Polls a feed, and hands its new entries to `downloads`. `daemon` decides when feeds are polled."""

import asyncio
import logging
import random

from classifier.errors import InputError
from stream.feeds import schedule, update
from stream.feeds.candidates import Candidate, find_candidates
from stream.feeds.downloads import Downloads
from stream.feeds.feed import Feed
from stream.feeds.http.client import Client
from stream.feeds.http.failures import FetchError, internal
from stream.feeds.ledger import Ledger
from stream.feeds.metrics import Metrics
from stream.feeds.reading import Answer, read
from stream.feeds.subscriptions import read_feed

log = logging.getLogger(__name__)

#: With so many pages still to download, feeds wait.
MAX_PENDING = 500_000


class Poller:
    def __init__(self, ledger: Ledger, client: Client, downloads: Downloads, metrics: Metrics) -> None:
        self.ledger, self.client, self.downloads, self.metrics = ledger, client, downloads, metrics
        self._clock, self._once = ledger.clock, not ledger.patient
        self._usual = ledger.topics.settings.poll_interval.total_seconds()

    async def poll(self, id: str) -> Feed | None:
        """The feed as this poll left it; None if it was removed or there is no room."""
        while self.downloads.unfinished > MAX_PENDING:  # noqa: ASYNC110
            await asyncio.sleep(1)
        if not await self.ledger.has_room() or (feed := read_feed(self.ledger.db, id)) is None:
            return None
        if (wait := feed.asked_to_wait(self._clock())) > schedule.LONGEST_PROMPT_WAIT:
            return feed
        await asyncio.sleep(wait)
        try:
            answer = await self._read(feed)
            # The operator may have changed the feed meanwhile.
            feed, now = read_feed(self.ledger.db, id) or feed, self._clock()
            found: list[Candidate] = []
            windows = None
            if answer.document is not None:
                memory = self.ledger.memory
                last = memory.window(id)
                found, window = find_candidates(feed, answer.document, last, now, memory.clock.now())
                windows = (last, window) if window != last else None
            has_found_its_feed = answer.asked != feed.url
            polled = update.succeeded(feed, answer, found, self._usual, now, random.random())
        except Exception as error:
            return await self._record_failure(feed, error)
        if has_found_its_feed and await self.ledger.drop_if_duplicate(polled):
            log.info("the site's feed is subscribed already", extra={"feed": feed.id, "feed_name": feed.name})
            return polled
        try:
            queued, outcomes = await self.ledger.record_poll(polled, found, windows)
        except FetchError as error:
            return await self._record_failure(feed, error)
        self.metrics.polls.labels("unchanged" if answer.document is None else "changed").inc()
        for candidate in queued:
            self.downloads.queue(candidate.article.id, candidate.link or "", candidate.article.backfill)
        for outcome in outcomes:
            self.downloads.count(outcome, "entry")
        return polled

    async def _read(self, feed: Feed) -> Answer:
        try:
            return await read(self.client, feed, self._clock())
        except FetchError as error:
            # A single sweep has no later poll to make up for a passing fault.
            if not (self._once and error.temporary) or error.cause == "timeout":
                raise
            if (wait := schedule.next_try(schedule.PROMPT_RETRIES, 1, error.retry_after, 0.0)) is None:
                raise
        await asyncio.sleep(wait)
        return await read(self.client, feed, self._clock())

    async def _record_failure(self, feed: Feed, error: Exception) -> Feed:
        cause = error.cause if isinstance(error, FetchError) else "not_a_feed"
        if not isinstance(error, InputError):
            cause, error = "internal", internal(error)
        self.metrics.polls.labels(cause).inc()
        after = update.failed(feed, error, self._usual, self._clock(), random.random())
        if not self._once and after.state.last_error != feed.state.last_error:
            log.warning(
                "feed failed: %s", after.state.last_error, extra={"feed": feed.id, "feed_name": feed.name}
            )
        await self.ledger.record_poll(after)
        return after
