"""Downloads an article: its page, wherever that really is, and any further pages."""

import asyncio
import hashlib
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from classifier.english.unfinished import is_stub
from stream.extract import Page, extract_page
from stream.extract.pdf import is_pdf
from stream.feeds.addresses import digest, feed_address, is_home_page, normalise, public_link
from stream.feeds.client import Client, Request, Response
from stream.feeds.codings import GZIP
from stream.feeds.failures import FetchError
from stream.feeds.guard import Access
from stream.feeds.options import login_in
from stream.feeds.page_links import next_page, refresh_target
from stream.feeds.robots import Robots
from stream.records.article import MAX_PAGES
from stream.settings import Settings

MAX_PAGE_BYTES = 16 * 2**20
_ACCEPT = {"Accept": "text/html, application/xhtml+xml, application/pdf;q=0.9, */*;q=0.5"}
_MOST_REFRESHES = 3
# A whole article may have a refresh too, for browsers without scripts or cookies.
_LONGEST_REDIRECT_NOTICE = 400
_SHORT_PARAGRAPH = re.compile(rb"<p\b[^<>]{0,200}>\s*(?:<\w{1,6}>){0,3}([^<]{9,100})<")
_NOT_HTML = "the link leads to a file that is neither a web page nor a PDF"
_NOT_A_PAGE = re.compile(
    r"\s*(?:(?:image|audio|video|font)/|application/(?!xhtml|xml|octet-stream|(?:x-)?pdf|(?:force-)?download))",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Downloaded:
    response: Response
    #: What the first page says. None for a PDF, and for a page that only a worker may try to read.
    page: Page | None
    #: The body of each page, and a text that changes when any of theirs does.
    bodies: list[bytes] = field(default_factory=list)
    text: str = ""
    is_unfinished: bool = False


class PageReader:
    """Notes which page it is reading, so that one which stops the process does so only once."""

    def __init__(self, note: Path | None = None) -> None:
        self._note = os.open(note or os.devnull, os.O_RDWR | os.O_CREAT, 0o600)
        self._fatal = os.read(self._note, 32).decode(errors="replace")

    def close(self) -> None:
        os.close(self._note)

    def read(self, response: Response) -> Page | None:
        if (name := digest(response.url)) == self._fatal or is_pdf(response.body):
            return None
        self._write(name)
        try:
            return extract_page(response.body, url=response.url, content_type=response.content_type)
        except Exception:  # The worker meets the same fault, and reports it.
            return None
        finally:
            self._write(self._fatal.ljust(32))

    def _write(self, name: str) -> None:
        with suppress(OSError):
            os.lseek(self._note, 0, os.SEEK_SET)
            os.write(self._note, name.encode())


async def download(
    client: Client, robots: Robots, reader: PageReader, link: str, access: Access
) -> Downloaded:
    async def get(url: str) -> Response:
        response = await client.get(Request(url, access, MAX_PAGE_BYTES, _ACCEPT, robots.permit, _check_type))
        if not response.body.strip() and "Refresh" not in response.headers:
            raise FetchError("empty", "the page is empty", temporary=True)
        if response.body.startswith(GZIP):
            raise FetchError("not_html", _NOT_HTML)
        return response

    response, page = await _past_refreshes(get, reader, link)
    if response.url != link and is_home_page(normalise(response.url)):
        raise FetchError("removed", "the link is redirected to a home page")
    text = page.text if page else hashlib.sha256(response.body).hexdigest()
    result = Downloaded(response, page, [response.body], text)
    # A line as short as "More to follow" is often no part of the extracted text.
    result.is_unfinished = is_stub(text, _short_paragraphs(response.body))
    try:
        await _add_further_pages(get, reader, result)
    except FetchError as error:
        result.is_unfinished |= error.temporary
    return result


def fetch_page(settings: Settings, url: str) -> Response:
    """One page that the operator asked for. It may be private, but not a redirect to another host."""
    address = feed_address(url)
    access = Access(public_link(address), login_in(address))

    async def fetch() -> Response:
        async with Client(settings) as client:
            with closing(PageReader()) as reader:
                found = await _past_refreshes(
                    lambda url: client.get(Request(url, access, MAX_PAGE_BYTES, _ACCEPT)), reader, address
                )
        return found[0]

    return asyncio.run(fetch())


async def _past_refreshes(
    get: Callable[[str], Awaitable[Response]], reader: PageReader, url: str
) -> tuple[Response, Page | None]:
    for _ in range(_MOST_REFRESHES + 1):
        response = await get(url)
        page = reader.read(response)
        target = refresh_target(response.body, response.headers.get("Refresh", ""), response.url)
        if target is None or page is None or len(page.text) > _LONGEST_REDIRECT_NOTICE:
            return response, page
        url = target
    raise FetchError("redirects", f"more than {_MOST_REFRESHES} pages in a row redirect to another")


async def _add_further_pages(
    get: Callable[[str], Awaitable[Response]], reader: PageReader, result: Downloaded
) -> None:
    if (first := result.page) is None or first.wall:
        return
    last = result.response
    while len(result.bodies) < MAX_PAGES and (
        link := next_page(last.body, last.url, result.response.url, len(result.bodies) + 1)
    ):
        page = reader.read(last := await get(link))
        too_large = sum(map(len, result.bodies)) + len(last.body) > MAX_PAGE_BYTES
        # Comments are paged too, under the same text.
        if page is None or too_large or page.text in result.text or not _continues(first, page):
            return
        result.bodies.append(last.body)
        result.text += f"\n{page.text}"


def _short_paragraphs(page: bytes) -> Iterator[str]:
    yield from (match[1].decode(errors="replace") for match in _SHORT_PARAGRAPH.finditer(page))


def _continues(first: Page, page: Page) -> bool:
    same_time = first.published is None or page.published in (None, first.published)
    return not page.wall and same_time and (not page.title or first.title.casefold() in page.title.casefold())


def _check_type(content_type: str) -> None:
    if _NOT_A_PAGE.match(content_type):
        raise FetchError("not_html", _NOT_HTML)
