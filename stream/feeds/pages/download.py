"""Downloads an article: its page, wherever that really is, and any further pages."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import closing

from classifier.formats.decoding import GZIP
from stream.extract import Page
from stream.feeds.addresses import feed_address, is_home_page, normalise, public_link
from stream.feeds.http.client import Client, Request, Response
from stream.feeds.http.failures import FetchError
from stream.feeds.http.guard import Access
from stream.feeds.http.robots import Robots
from stream.feeds.options import login_in
from stream.feeds.pages.fetched import ArticlePages, FetchedPage, PageReader
from stream.feeds.pages.links import next_page, refresh_target
from stream.records.article import MAX_PAGES
from stream.settings import Settings

MAX_DOWNLOAD_BYTES = 16 * 2**20
_ACCEPT = {"Accept": "text/html, application/xhtml+xml, application/pdf;q=0.9, */*;q=0.5"}
_MOST_REFRESHES = 3
# A whole article may have a refresh too, for browsers without scripts or cookies.
_LONGEST_REDIRECT_NOTICE = 400
_NOT_HTML = "the link leads to a file that is neither a web page nor a PDF"
_NOT_A_PAGE = re.compile(
    r"\s*(?:(?:image|audio|video|font)/|application/(?!xhtml|xml|octet-stream|(?:x-)?pdf|(?:force-)?download))",
    re.IGNORECASE,
)


async def download(
    client: Client, robots: Robots, reader: PageReader, link: str, access: Access
) -> ArticlePages:
    async def get(url: str) -> Response:
        response = await client.get(
            Request(url, access, MAX_DOWNLOAD_BYTES, _ACCEPT, robots.permit, _check_type)
        )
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
                    lambda url: client.get(Request(url, access, MAX_DOWNLOAD_BYTES, _ACCEPT)), reader, address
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
        if size > MAX_DOWNLOAD_BYTES or (page := further.page) is None or not _continues(first, page):
            return
        # Comments are paged too, under the same text.
        if any(earlier.page and page.text in earlier.page.text for earlier in pages):
            return
        pages.append(further)


def _continues(first: Page, page: Page) -> bool:
    same_time = first.published is None or page.published in (None, first.published)
    return not page.wall and same_time and (not page.title or first.title.casefold() in page.title.casefold())


def _check_type(content_type: str) -> None:
    if _NOT_A_PAGE.match(content_type):
        raise FetchError("not_html", _NOT_HTML)
