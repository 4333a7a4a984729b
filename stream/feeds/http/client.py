"""The one way to the web: guarded, paced and limited."""

import asyncio
import socket
import string
import time
import urllib.request
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Self, TypeVar
from urllib.parse import quote

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from classifier.errors import InputError
from stream.feeds.addresses import host_of, public_link, resolve
from stream.feeds.http.codings import ACCEPTED, unpack
from stream.feeds.http.failures import FetchError, explain, refusal
from stream.feeds.http.guard import REFUSED, Access, guarded_sockets, has_public_name, is_public
from stream.feeds.http.headers import retry_after
from stream.feeds.http.pacing import Host, Slots
from stream.feeds.schedule import HOUR
from stream.settings import Settings
from stream.tls import client_context

T = TypeVar("T")
AGENT = "Sectorwire"
MAX_REDIRECTS = 10
_MOST_HEADERS = 1024
_LONGEST_LOOKUP = 5.0
_REDIRECTS = {301, 302, 303, 307, 308}
# Bodies over the first size share the second, so many endless responses cannot fill the memory together.
_LARGE_BODY, _LARGE_BODIES = 2**20, 128 * 2**20


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    access: Access
    max_bytes: int
    headers: Mapping[str, str]
    #: Raises to forbid an address; asked again at each redirect.
    permit: Callable[[str, Access], Awaitable[None]] | None = None
    #: Raises if a body of this content type is not worth reading.
    check_type: Callable[[str], None] | None = None
    truncate: bool = False


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    #: Whether every redirect on the way was permanent.
    permanent: bool = True

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "").encode("ascii", "ignore").decode()[:200]


class Client:
    def __init__(
        self,
        settings: Settings,
        resolver: AbstractResolver | None = None,
        allowed: Callable[[str], bool] = is_public,
    ) -> None:
        self._timeout = settings.request_timeout.total_seconds()
        self._delay = settings.host_delay.total_seconds()
        self._slots = Slots(settings.poll_concurrency, 8 * settings.poll_concurrency)
        self._hosts: dict[str, Host] = {}
        self._resolver = resolver or aiohttp.ThreadedResolver()
        self._allowed = allowed
        self._proxies = urllib.request.getproxies_environment()
        self._large_bytes = 0
        # One thread, because each would keep the memory of the largest document that it ever parsed.
        self._parser = ThreadPoolExecutor(1)
        contact = f"; +{' '.join(settings.contact.split())}" if settings.contact else ""
        agent = f"{AGENT}/{version('sectorwire')} (news feed reader{contact})"
        self._headers = {"User-Agent": agent, "Accept-Encoding": ACCEPTED}
        tls = client_context()
        # Two pools, so that a link never borrows a connection that was opened for the operator's address.
        self._trusting, self._guarded = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    keepalive_timeout=2,
                    ttl_dns_cache=60,
                    resolver=self._resolver,
                    socket_factory=sockets,
                    ssl=tls,
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                max_field_size=2**16,
                max_headers=_MOST_HEADERS,
                auto_decompress=False,
            )
            for sockets in (None, guarded_sockets(allowed))
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._parser.shutdown(wait=False, cancel_futures=True)
        await self._trusting.close()
        await self._guarded.close()

    async def in_thread(self, parse: Callable[[], T]) -> T:
        """Parse a large response in a thread, so that other requests go on."""
        return await asyncio.get_running_loop().run_in_executor(self._parser, parse)

    def host(self, url: str) -> Host:
        name = host_of(url)
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._delay)
        return self._hosts[name]

    def forget_idle_hosts(self) -> None:
        self._hosts = {name: host for name, host in self._hosts.items() if not host.is_idle()}

    async def get(self, request: Request) -> Response:
        """A response with status 2xx or 304, after redirects. Anything else raises `FetchError`."""
        url, permanent, time_left = public_link(request.url), True, self._timeout
        # Some sites set a cookie and redirect to check it. It lasts for this fetch only.
        cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        for _ in range(MAX_REDIRECTS + 1):
            if request.permit:
                await request.permit(url, request.access)
            host = self.host(url)
            async with host.turn(self._slots):
                if wait := host.paused_for():
                    message = f"{host_of(url)} is overloaded or down, and is left alone for {wait:.0f} s"
                    raise FetchError("paused", message, temporary=True, retry_after=wait)
                started = time.monotonic()
                try:
                    async with asyncio.timeout(time_left):
                        response = await self._ask(url, request, cookies)
                except FetchError:
                    raise
                except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
                    failure = explain(error, host_of(url), self._timeout)
                    if failure.temporary:
                        host.note(answered=False)
                    raise failure from None
                time_left -= time.monotonic() - started
            host.note(answered=True)
            status = response.status
            if 200 <= status < 300 or status == 304:
                return replace(response, permanent=permanent)
            if status not in _REDIRECTS:
                wait = retry_after(response.headers, time.time())
                if status == 429 or (status == 503 and wait):
                    host.pause(min(wait or 30.0, HOUR if status == 429 else 60.0))
                raise refusal(status, wait, permanent=permanent)
            location = response.headers.get("Location", "").strip()
            target = resolve(url, quote(location, safe=string.punctuation, errors="surrogateescape"))
            if target is None:
                raise FetchError("refused", "refused a redirect that leads to no http or https address")
            url, permanent = public_link(target), permanent and status in (301, 308)
        raise FetchError("redirects", f"more than {MAX_REDIRECTS} redirects")

    async def _ask(self, url: str, request: Request, cookies: aiohttp.CookieJar) -> Response:
        # Signed addresses break if their escapes are respelled.
        target = URL(url, encoded=url.isascii() and url.isprintable() and " " not in url)
        trusted, proxy = request.access.trusts(url), self._proxy_for(target)
        if proxy and not trusted and not await self._seems_public(url, target):
            raise OSError(REFUSED, "not a public address")
        session = self._trusting if trusted or proxy else self._guarded
        headers = {**self._headers, **request.headers, **request.access.headers_for(url)}
        if fresh := cookies.filter_cookies(target):
            given = map(str.strip, headers.get("Cookie", "").split(";"))
            pairs = [pair for pair in given if pair and pair.partition("=")[0] not in fresh]
            pairs += (f"{name}={cookie.coded_value}" for name, cookie in fresh.items())
            headers["Cookie"] = "; ".join(pairs)
        async with session.get(target, headers=headers, proxy=proxy, allow_redirects=False) as reply:
            if reply.status in _REDIRECTS:
                cookies.update_cookies(reply.cookies, target)
            body = await self._read(reply, request) if 200 <= reply.status < 300 else b""
            return Response(url, reply.status, reply.headers, body)

    async def _seems_public(self, url: str, target: URL) -> bool:
        """Behind a proxy the socket leads to the proxy, so the target has to be judged beforehand."""
        name, host = target.raw_host or "", self.host(url)
        if host.unresolved_until < time.monotonic():
            try:
                async with asyncio.timeout(min(_LONGEST_LOOKUP, self._timeout / 2)):
                    found = await self._resolver.resolve(name, target.port or 0, socket.AF_UNSPEC)
                return all(self._allowed(address["host"]) for address in found)
            except OSError:
                # In many offices only the proxy can resolve outside names, and each try takes seconds.
                host.unresolved_until = time.monotonic() + 600
        return has_public_name(name)

    def _proxy_for(self, url: URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
        if not proxy or bypass(f"{url.raw_host}:{url.port}", self._proxies):
            return None
        if proxy.lower().startswith("socks"):
            message = f"a SOCKS proxy cannot be used; set {url.scheme}_proxy to an HTTP proxy"
            raise FetchError("connection", message, temporary=True)
        return proxy if "://" in proxy else f"http://{proxy}"

    async def _read(self, reply: aiohttp.ClientResponse, request: Request) -> bytes:
        if request.check_type:
            request.check_type(reply.headers.get("Content-Type", ""))
        too_large = f"the response is larger than {request.max_bytes >> 20} MiB"
        if (reply.content_length or 0) > request.max_bytes and not request.truncate:
            raise FetchError("too_large", too_large)
        chunks, size, counted = [], 0, 0
        try:
            async for chunk in reply.content.iter_any():
                chunks.append(chunk)
                size += len(chunk)
                if size > request.max_bytes:
                    if request.truncate:
                        break
                    raise FetchError("too_large", too_large)
                if size > _LARGE_BODY:
                    self._large_bytes += size - counted
                    counted = size
                    if self._large_bytes > _LARGE_BODIES:
                        raise FetchError("busy", "too many large responses at once", temporary=True)
        finally:
            self._large_bytes -= counted
        try:
            codings = ",".join(reply.headers.getall("Content-Encoding", ()))
            body = unpack(b"".join(chunks), codings, request.max_bytes)
        except InputError as error:
            raise FetchError("connection", str(error), temporary=True) from None
        if len(body) > request.max_bytes and not request.truncate:
            raise FetchError("too_large", too_large)
        return body
