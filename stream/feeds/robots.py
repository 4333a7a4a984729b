"""Fetches and keeps each site's robots.txt, which governs its article pages."""

import asyncio
import functools
import time
import zlib
from urllib.parse import urlsplit

from stream.feeds.client import AGENT, Client, Request
from stream.feeds.failures import FetchError
from stream.feeds.guard import Access
from stream.feeds.robot_rules import Rules, parse_rules
from stream.feeds.schedule import DAY

MAX_ROBOTS_BYTES = 512 * 2**10
LONGEST_CRAWL_DELAY = 30.0
_MOST_SITES = 50_000


class Robots:
    def __init__(self, client: Client) -> None:
        self._client = client
        # Parsed rules are large, so all sites keep theirs compressed and only the busiest keep them parsed.
        self._files: dict[tuple[str, bool], tuple[float, bytes]] = {}
        self._parse = functools.lru_cache(128)(_parse)
        self._fetching: dict[tuple[str, bool], asyncio.Future[FetchError | None]] = {}

    async def permit(self, url: str, access: Access) -> None:
        """Raises `FetchError` if the site forbids the page, or cannot say."""
        rules = await self.rules(url, access)
        if delay := rules.crawl_delay:
            host = self._client.host(url)
            host.delay = max(host.delay, min(delay, LONGEST_CRAWL_DELAY))
        if not rules.allow(url):
            raise FetchError("robots", "robots.txt forbids the page")

    async def rules(self, url: str, access: Access) -> Rules:
        parts = urlsplit(url)
        key = f"{parts.scheme}://{parts.netloc}/robots.txt", access.trusts(url)
        if key not in self._files or self._files[key][0] < time.monotonic():
            failure = await self._fetch_once(key, access)
            if failure and key not in self._files:
                raise FetchError(
                    failure.cause, str(failure), temporary=failure.temporary, retry_after=failure.retry_after
                )
        return self._parse(self._files[key][1])

    async def _fetch_once(self, key: tuple[str, bool], access: Access) -> FetchError | None:
        """Pages that ask together share one request."""
        if key in self._fetching:
            return await asyncio.shield(self._fetching[key])
        shared = self._fetching[key] = asyncio.get_running_loop().create_future()
        failure: FetchError | None = FetchError("internal", "robots.txt could not be read", temporary=True)
        try:
            failure = await self._fetch(key, access)
            return failure
        finally:
            del self._fetching[key]
            shared.set_result(failure)

    async def _fetch(self, key: tuple[str, bool], access: Access) -> FetchError | None:
        try:
            body = (await self._client.get(Request(key[0], access, MAX_ROBOTS_BYTES, {}, truncate=True))).body
        except FetchError as error:
            # Only a file that is not there allows everything; one that cannot be reached allows nothing.
            if error.temporary or error.cause == "tls":
                if key in self._files:  # The last copy serves a while longer.
                    self._files[key] = time.monotonic() + 600, self._files[key][1]
                return error
            body = b""
        if len(body) > MAX_ROBOTS_BYTES:
            # Half a rule forbids more than the whole.
            body = b"".join(body[:MAX_ROBOTS_BYTES].splitlines(keepends=True)[:-1])
        self._files.pop(key, None)
        self._files[key] = time.monotonic() + DAY, zlib.compress(body)
        if len(self._files) > _MOST_SITES:
            del self._files[next(iter(self._files))]
        return None


def _parse(compressed: bytes) -> Rules:
    return parse_rules(zlib.decompress(compressed).decode("utf-8-sig", "replace"), AGENT)
