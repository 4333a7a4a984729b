"""Each site's robots.txt, which governs its article pages (RFC 9309).

The rules are read here because protego and `urllib.robotparser` choose the wrong group in some files.
"""

import asyncio
import functools
import re
import time
import zlib
from urllib.parse import urlsplit

from msgspec import Struct

from stream.feeds.addresses import normalise_escapes
from stream.feeds.http.client import AGENT, Client, Request
from stream.feeds.http.failures import FetchError
from stream.feeds.http.guard import Access
from stream.feeds.schedule import DAY

MAX_ROBOTS_BYTES = 512 * 2**10
LONGEST_CRAWL_DELAY = 30.0
_MOST_SITES = 50_000
_LINE = re.compile(r"\s*([A-Za-z][A-Za-z -]{3,12}):([^#]*)")
_PRODUCT = re.compile(r"[A-Za-z_-]+|\*(?!\S)")
_SECONDS = re.compile(r"\d{1,9}(?:\.\d+)?", re.ASCII)


class Rules(Struct, frozen=True):
    #: Each pattern and whether it allows, in the order in which they decide.
    patterns: list[tuple[str, bool]]
    crawl_delay: float
    sitemaps: list[str]

    def allow(self, url: str) -> bool:
        parts = urlsplit(url)
        path = _literal(normalise_escapes((parts.path or "/") + (f"?{parts.query}" if parts.query else "")))
        return next((allows for pattern, allows in self.patterns if _matches(pattern, path)), True)


def parse_rules(text: str, agent: str) -> Rules:
    """All the groups that name the agent count, or else all those for `*`."""
    patterns: dict[str, list[tuple[str, bool]]] = {}
    delays: dict[str, float] = {}
    sitemaps = []
    group: set[str] = set()
    has_rules = False
    for match in filter(None, map(_LINE.match, re.split("[\r\n]", text))):
        name, value = re.sub("[ -]", "", match[1]).lower(), match[2].strip()
        if name == "useragent":
            # Only a rule ends a group's list of agents: no other line may (section 2.2.4).
            group, has_rules = set() if has_rules else group, False
            if (product := _PRODUCT.match(value)) and product[0].lower() in (agent.lower(), "*"):
                group.add(product[0].lower())
                patterns.setdefault(product[0].lower(), [])
        elif name in ("allow", "disallow"):
            has_rules = True
            for member in group if value else ():
                patterns[member].append((normalise_escapes(value), name == "allow"))
        elif name == "crawldelay" and (seconds := _SECONDS.match(value)):
            delays |= dict.fromkeys(group, float(seconds[0]))
        elif name == "sitemap":
            sitemaps.append(value)
    ours = agent.lower() if agent.lower() in patterns else "*"
    # The longest decides, and of two as long, the one that allows.
    ranked = sorted(patterns.get(ours, []), key=lambda rule: (len(rule[0]), rule[1]), reverse=True)
    return Rules(ranked, delays.get(ours, 0.0), sitemaps)


def _literal(text: str) -> str:
    """A pattern names these two characters by their escapes."""
    return text.replace("*", "%2A").replace("$", "%24")


def _matches(pattern: str, path: str) -> bool:
    """Without a regular expression, which many `*` would make take exponential time."""
    anchored = pattern.endswith("$")
    first, *rest = pattern.removesuffix("$").replace("$", "%24").split("*")
    if not path.startswith(first):
        return False
    place = len(first)
    for piece in rest:
        if (place := path.find(piece, place)) < 0:
            return False
        place += len(piece)
    return not anchored or (path.endswith(rest[-1]) if rest else path == first)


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
