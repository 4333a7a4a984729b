"""Downloads an article: its page, wherever that really is, and any further pages."""

import asyncio
import hashlib
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from classifier.english.unfinished import is_stub
from classifier.formats.decoding import GZIP
from stream.extract import Page, extract_page
from stream.extract.pdf import is_pdf
from stream.extract.walls import SHORT_TEXT, is_wall
from stream.feeds.addresses import digest, feed_address, is_home_page, normalise, public_link
from stream.feeds.http.client import Client, Request, Response
from stream.feeds.http.failures import FetchError
from stream.feeds.http.guard import Access
from stream.feeds.http.robots import Robots
from stream.feeds.options import login_in
from stream.feeds.pages.links import canonical_link, next_page, refresh_target
from stream.feeds.pages.runs import article_runs, main_part, page_runs, prose
from stream.records.article import MAX_PAGES
from stream.settings import Settings

MAX_PAGE_BYTES = 16 * 2**20
_ACCEPT = {"Accept": "text/html, application/xhtml+xml, application/pdf;q=0.9, */*;q=0.5"}
_MOST_REFRESHES = 3
# A whole article may have a refresh too, for browsers without scripts or cookies.
_LONGEST_REDIRECT_NOTICE = 400
# A stub and the note that more is to follow lie within so many characters of the headline.
_STUB_REACH = 2000
_PAGER_REACH = 10_000
_SHORT_PARAGRAPH = re.compile(rb"<p\b[^<>]{0,200}>\s*(?:<\w{1,6}>){0,3}([^<]{9,100})<")
_NOT_HTML = "the link leads to a file that is neither a web page nor a PDF"
_NOT_A_PAGE = re.compile(
    r"\s*(?:(?:image|audio|video|font)/|application/(?!xhtml|xml|octet-stream|(?:x-)?pdf|(?:force-)?download))",
    re.IGNORECASE,
)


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


class FetchedPage:
    """One page. Its article is found only when that is asked for, which for most pages is never."""

    def __init__(self, response: Response, reader: PageReader) -> None:
        self.response, self._reader = response, reader
        body = response.body
        start, end = (0, 0) if is_pdf(body) else main_part(body)
        self.runs = page_runs(body[start:end], response.content_type)
        #: Where links to further pages would be.
        self.pager = slice(start, end + _PAGER_REACH)
        self.is_read = False

    @cached_property
    def page(self) -> Page | None:
        """None for a PDF, and for a page that only a worker may try to read."""
        self.is_read = True
        return self._reader.read(self.response)

    def own_runs(self) -> list[str]:
        if self.page is None:
            # Long enough to count as a text, which only the same bytes share.
            return [hashlib.sha512(self.response.body).hexdigest()]
        return [] if self.page.wall else article_runs(self.runs, self.page.text)

    def seems_whole(self) -> bool:
        """Whether a glance shows an article, and no wall or stub."""
        lines = prose(self.runs)
        return (
            sum(map(len, lines)) >= SHORT_TEXT
            and not is_wall("", lines)
            and not is_stub("", [" ".join(self.runs)[:_STUB_REACH]])
        )


class ArticlePages:
    """An article's pages."""

    def __init__(self, first: FetchedPage) -> None:
        self.first, self.pages = first, [first]
        body = first.response.body
        self.canonical = canonical_link(body, first.response.url)
        page = None if first.seems_whole() else first.page
        self.is_wall = page is not None and page.wall
        #: It says that more is to follow, often in a line outside its text, or a further page has failed.
        self.is_unfinished = page is not None and is_stub(page.text, _short_paragraphs(body))

    @property
    def bodies(self) -> list[bytes]:
        return [page.response.body for page in self.pages]

    def own_runs(self) -> list[str]:
        return [run for page in self.pages for run in page.own_runs()]


async def download(
    client: Client, robots: Robots, reader: PageReader, link: str, access: Access
) -> ArticlePages:
    async def get(url: str) -> Response:
        response = await client.get(Request(url, access, MAX_PAGE_BYTES, _ACCEPT, robots.permit, _check_type))
        if not response.body.strip() and "Refresh" not in response.headers:
            raise FetchError("empty", "the page is empty", temporary=True)
        if response.body.startswith(GZIP):
            raise FetchError("not_html", _NOT_HTML)
        return response

    first = await _past_refreshes(get, reader, link)
    if first.response.url != link and is_home_page(normalise(first.response.url)):
        raise FetchError("removed", "the link is redirected to a home page")
    result = ArticlePages(first)
    try:
        await _add_further_pages(get, reader, result.pages)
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
        return found.response

    return asyncio.run(fetch())


async def _past_refreshes(
    get: Callable[[str], Awaitable[Response]], reader: PageReader, url: str
) -> FetchedPage:
    for _ in range(_MOST_REFRESHES + 1):
        found = FetchedPage(response := await get(url), reader)
        target = refresh_target(response.body, response.headers.get("Refresh", ""), response.url)
        if target is None or found.page is None or len(found.page.text) > _LONGEST_REDIRECT_NOTICE:
            return found
        url = target
    raise FetchError("redirects", f"more than {_MOST_REFRESHES} pages in a row redirect to another")


async def _add_further_pages(
    get: Callable[[str], Awaitable[Response]], reader: PageReader, pages: list[FetchedPage]
) -> None:
    while len(pages) < MAX_PAGES:
        last = pages[-1].response
        link = next_page(last.body, last.url, pages[0].response.url, len(pages) + 1, pages[-1].pager)
        if link is None or (first := pages[0].page) is None or first.wall:
            return
        further = FetchedPage(await get(link), reader)
        size = sum(len(fetched.response.body) for fetched in (*pages, further))
        if size > MAX_PAGE_BYTES or (page := further.page) is None or not _continues(first, page):
            return
        # Comments are paged too, under the same text.
        if any(earlier.page and page.text in earlier.page.text for earlier in pages):
            return
        pages.append(further)


def _short_paragraphs(page: bytes) -> Iterator[str]:
    yield from (match[1].decode(errors="replace") for match in _SHORT_PARAGRAPH.finditer(page))


def _continues(first: Page, page: Page) -> bool:
    same_time = first.published is None or page.published in (None, first.published)
    return not page.wall and same_time and (not page.title or first.title.casefold() in page.title.casefold())


def _check_type(content_type: str) -> None:
    if _NOT_A_PAGE.match(content_type):
        raise FetchError("not_html", _NOT_HTML)
