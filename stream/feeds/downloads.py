"""Downloads each pending page, tries again, and publishes it or the feed's entry in its place."""

import asyncio
import logging
import random
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

from msgspec.structs import replace

from stream.feeds import schedule
from stream.feeds.addresses import host_of
from stream.feeds.http.client import Client
from stream.feeds.http.failures import FetchError, internal
from stream.feeds.http.guard import Access
from stream.feeds.http.pacing import HostQueues
from stream.feeds.http.robots import Robots
from stream.feeds.identity.drafts import Draft
from stream.feeds.ledger import Ledger, Outcome, Pending, Waiting
from stream.feeds.metrics import Metrics
from stream.feeds.pages.download import download
from stream.feeds.pages.fetched import PageReader
from stream.feeds.pages.redirects import Redirect, judge_redirect
from stream.feeds.secrets import Secrets
from stream.records.article import encode_article, pack_page

log = logging.getLogger(__name__)

#: A single sweep makes so many of a page's later looks whether they are due or not.
_EAGER_LOOKS = 4


class Downloads:
    def __init__(
        self, ledger: Ledger, client: Client, tasks: asyncio.TaskGroup, metrics: Metrics, reader: PageReader
    ) -> None:
        self._ledger, self._client, self._metrics, self._reader = ledger, client, metrics, reader
        # In a single sweep, a failed page is tried again promptly, and then left for the next run.
        self._once, self._clock, topics = not ledger.patient, ledger.clock, ledger.topics
        self._robots = Robots(client)
        self._max_bytes = topics.max_bytes(topics.names.articles) - 1024
        # Backfill and later looks have queues of their own, so they never delay fresh news.
        size = topics.settings.poll_concurrency
        self._queues = {behind: HostQueues(tasks, size, self._download) for behind in (False, True)}
        self._retries: dict[str, asyncio.TimerHandle] = {}
        self._later_looks: dict[str, asyncio.TimerHandle] = {}
        self._prompt_tries: Counter[str] = Counter()
        # Compression runs beside the loop. In one thread: each would keep the memory of its largest page.
        self._packer = ThreadPoolExecutor(1)
        self.published = 0

    @property
    def unfinished(self) -> int:
        return len(self._retries) + sum(queues.unfinished for queues in self._queues.values())

    def resume(self, page: Waiting) -> None:
        """Take up a page that an earlier run left."""
        wait = page.due - self._clock()
        if wait > 1.25 * schedule.LONGEST_RETRY_AFTER:  # The clock was wrong when it was put off.
            wait = 0.0
        if not self._once:
            self.queue(page.id, page.link, page.backfill, wait, late=page.late)
        elif wait <= 0 or not page.late or page.attempts < _EAGER_LOOKS:
            self.queue(page.id, page.link, page.backfill, late=page.late)

    def queue(self, id: str, link: str, backfill: bool, wait: float = 0.0, *, late: bool = False) -> None:
        """`late` says that the article has been published, and its page is only being looked at again."""
        for timers in self._retries, self._later_looks:
            if timer := timers.pop(id, None):
                timer.cancel()
        if wait > 0:
            timer = asyncio.get_running_loop().call_later(wait, self.queue, id, link, backfill or late)
            (self._later_looks if late else self._retries)[id] = timer
        else:
            self._queues[backfill or late].add(host_of(link), id)

    def close(self) -> None:
        for timer in (*self._retries.values(), *self._later_looks.values()):
            timer.cancel()
        self._packer.shutdown(cancel_futures=True)

    def count(self, outcome: Outcome, source: str) -> None:
        if outcome == "published":
            self.published += 1
            self._metrics.articles.labels(source).inc()
        elif outcome == "revised":
            self._metrics.revised.inc()

    async def _download(self, id: str) -> None:
        if not await self._ledger.has_room() or (pending := self._ledger.pending(id)) is None:
            return
        not_before = 0.0  # The server's Retry-After, if the page fails.
        try:
            draft, page, redirect, looks = await self._prepare(pending)
        except Exception as error:
            failure = error if isinstance(error, FetchError) else internal(error)
            self._metrics.downloads.labels(failure.cause).inc()
            if not pending.late and await self._retry(pending, failure):
                return
            log.info("the feed's entry stands in for the page: %s", failure, extra={"article": id})
            draft, page, redirect = Draft(pending.article, pending.entry_digest), b"", None
            looks, not_before = _looks_after(failure, draft), failure.retry_after
        else:
            self._metrics.downloads.labels("ok").inc()
        self._prompt_tries.pop(id, None)
        looks_made = pending.attempts + 1 if pending.late else 0
        if not_before > schedule.HOUR:  # Even a single sweep has to wait for that.
            looks_made = max(looks_made, _EAGER_LOOKS)
        wait = None
        if looks_made < len(looks):
            wait = max(looks[looks_made], not_before) * (1 + 0.25 * random.random())
        now = self._clock()
        try:
            outcome = await self._ledger.publish(
                pending, draft, page, redirect, now, None if wait is None else (looks_made, now + wait)
            )
        except FetchError as error:
            await self._hold(pending, error)
            return
        self.count(outcome, "page" if page else "entry")
        if wait is not None and outcome != "superseded" and not self._once:
            self.queue(id, pending.link, pending.article.backfill, wait, late=True)

    async def _hold(self, pending: Pending, failure: FetchError) -> None:
        """An article that cannot be published stays pending, so that a mended release still has it."""
        article = pending.article
        self._metrics.downloads.labels(failure.cause).inc()
        log.error("the article is held, and tried again daily: %s", failure, extra={"article": article.id})
        await self._ledger.postpone(article.id, pending.attempts, self._clock() + schedule.DAY)
        if not self._once:
            self.queue(article.id, pending.link, article.backfill, schedule.DAY, late=pending.late)

    async def _prepare(self, pending: Pending) -> tuple[Draft, bytes, Redirect | None, Sequence[float]]:
        """The article, its packed pages, where its link ended, and the waits before any later looks."""
        feed = pending.feed
        got = await download(
            self._client, self._robots, self._reader, pending.link, feed.access if feed else Access("")
        )
        # The link of a feed that was removed meanwhile may still carry its token.
        secrets = feed.secrets if feed else Secrets([pending.link])
        bodies = [secrets.scrub_page(body) for body in got.bodies]
        article, redirect = judge_redirect(pending.article, pending.link, got.first.response, secrets)
        starts = tuple(accumulate(map(len, bodies[:-1])))
        article = replace(article, content_type=got.first.response.content_type or None, page_starts=starts)
        packed = await asyncio.get_running_loop().run_in_executor(self._packer, pack_page, b"".join(bodies))
        if len(encode_article(article)) + len(packed) > self._max_bytes:
            raise FetchError("too_large", "the page is too large for the topic, even compressed")
        if got.is_wall:
            draft = Draft(article, pending.entry_digest)
            return draft, packed, redirect, schedule.FEW_LATER_LOOKS if draft.is_summary else ()
        looks = schedule.LATER_LOOKS if got.is_unfinished else ()
        return Draft(article, pending.entry_digest, got), packed, redirect, looks

    async def _retry(self, pending: Pending, failure: FetchError) -> bool:
        """False when it is time for the entry to stand in."""
        article, attempts, chance = pending.article, pending.attempts + 1, random.random()
        # A feed may be ahead of the cache that serves its pages.
        if not (failure.temporary or (failure.status == 404 and attempts <= 2)):
            return False
        if self._once and failure.cause != "timeout":
            self._prompt_tries[article.id] += 1
            tries = self._prompt_tries[article.id]
            if wait := schedule.next_try(schedule.PROMPT_RETRIES, tries, failure.retry_after, chance):
                self.queue(article.id, pending.link, article.backfill, wait)
                return True
        wait = schedule.next_try(schedule.PAGE_RETRIES, attempts, failure.retry_after, chance)
        if wait is None or (self._once and not self._may_wait_for_next_run(pending, failure)):
            return False
        await self._ledger.postpone(article.id, attempts, self._clock() + wait)
        if not self._once:
            self.queue(article.id, pending.link, article.backfill, wait)
        return True

    def _may_wait_for_next_run(self, pending: Pending, failure: FetchError) -> bool:
        """Always for one run, and then no longer than a daemon would wait."""
        seen = pending.article.first_seen
        age = self._clock() - seen.timestamp() if seen else 0.0
        return failure.temporary and (not pending.attempts or age < sum(schedule.PAGE_RETRIES))


def _looks_after(failure: FetchError, entry: Draft) -> Sequence[float]:
    if failure.temporary:
        return schedule.LATER_LOOKS
    # A feed that carries the whole text leaves nothing to wait for.
    return schedule.FEW_LATER_LOOKS if failure.cause in ("http", "tls") and entry.is_summary else ()
