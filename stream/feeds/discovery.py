"""Finds the feed behind a site's page."""

import re
import warnings
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

from classifier.errors import InputError
from classifier.formats.decoding import GZIP
from stream.feeds.addresses import host_of, resolve
from stream.feeds.http.client import Client, Request, Response
from stream.feeds.http.failures import FetchError
from stream.feeds.http.guard import Access
from stream.feeds.http.robots import Robots
from stream.feeds.parsing.document import NotAFeedError, decode, parse_feed
from stream.feeds.parsing.entries import MAX_FEED_BYTES, Document

_ACCEPT = {"Accept": "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.8"}
_FEED_TYPE = re.compile(r"(?:application|text)/(?:(?:rss|atom|rdf)\+xml|feed\+json|xml|json)\b", re.I)
_FEED_LINK = re.compile(r"(?:[/.=](?:rss|atom|feeds?)\d?(?:\.xml|\.json|/)?|/(?:rss|feeds?)/.*\.xml)$", re.I)
_NOT_NEWS = re.compile(r"comments?\b|wp-json|oembed", re.I)
_USUAL_PLACES = (
    "feed",
    "rss",
    "/feed",
    "/rss",
    "/feed.xml",
    "/rss.xml",
    "/atom.xml",
    "/index.xml",
    "/feed.json",
)
_MOST_LINKS_TRIED = 5
_CHARACTERS_SEARCHED = 2**20
_PARSED_IN_PLACE = 256 * 2**10


class NoFeedFoundError(InputError):
    """A web page leads to no feed."""


async def get_feed(client: Client, url: str, access: Access, validators: Mapping[str, str] = {}) -> Response:
    try:
        return await client.get(Request(url, access, MAX_FEED_BYTES, {**_ACCEPT, **validators}))
    except FetchError as error:
        if error.status != 403:
            raise
        advice = "some publishers serve only readers that say who runs them: see the `contact` setting"
        raise FetchError("http", f"{error}; {advice}", status=403) from None


async def parse_response(client: Client, response: Response) -> Document:
    arguments = response.body, response.url, response.content_type
    if len(response.body) <= _PARSED_IN_PLACE and not response.body.startswith(GZIP):
        return parse_feed(*arguments)
    return await client.in_thread(lambda: parse_feed(*arguments))


async def discover(client: Client, access: Access) -> tuple[str, Document]:
    """The address and document of the feed at the given address, or of the first that its page leads to."""
    page = await get_feed(client, access.url, access)
    with suppress(NotAFeedError):
        return access.url, await parse_response(client, page)
    url, _, document = await feed_behind(client, page, access, guess=True)
    return url, document


def names_a_feed(url: str) -> bool:
    return re.search(r"rss|atom|feed|xml|json|rdf", url.split("/", 3)[-1], re.IGNORECASE) is not None


async def feed_behind(
    client: Client, page: Response, access: Access, guess: bool
) -> tuple[str, Response, Document]:
    """The first feed that a page names. With `guess`, else one that it links to, or in a usual place."""
    if re.search(r"/(?:wp-)?(?:log|sign)[-_]?(?:in|on)\b", page.url, re.I) and page.url != access.url:
        raise NoFeedFoundError(
            "redirected to a login page; give the feed's credentials with --user or --header"
        )
    advertised = (await client.in_thread(lambda: advertised_feeds(page)))[:_MOST_LINKS_TRIED]
    failure: InputError | None = None
    async for url in _places(client, page, access, advertised, guess):
        try:
            response = await get_feed(client, url, access)
            return url, response, await parse_response(client, response)
        except InputError as error:
            if url in advertised:
                if isinstance(error, FetchError) and error.temporary:
                    raise  # Another of the site's feeds would be the wrong one for good.
                failure = failure or error
    detail = f"; the one that it names fails: {failure}" if failure else ""
    kind = InputError if failure else NoFeedFoundError
    raise kind(f"this is a web page, not a feed, and no feed was found at {host_of(page.url)}{detail}")


async def _places(
    client: Client, page: Response, access: Access, advertised: list[str], guess: bool
) -> AsyncIterator[str]:
    for url in advertised:
        yield url
    if not guess:
        return
    linked = (await client.in_thread(lambda: linked_feeds(page)))[:_MOST_LINKS_TRIED]
    for place in dict.fromkeys([*linked, *(resolve(page.url, path) for path in _USUAL_PLACES)]):
        if place and place not in advertised:
            yield place
    with suppress(FetchError):
        sitemaps = (await Robots(client).rules(page.url, access)).sitemaps
        for url in list(filter(_is_news_sitemap, sitemaps))[:_MOST_LINKS_TRIED]:
            yield url


def advertised_feeds(page: Response) -> list[str]:
    """The feeds that a page names in its head, or the news sitemaps in an index."""
    return [
        url
        for url, tag, attributes in _links(page, "link", "loc")
        if (
            _is_news_sitemap(url)
            if tag == "loc"
            else re.search("alternate|feed", attributes.get("rel", ""), re.I)
            and _FEED_TYPE.match(attributes.get("type", ""))
            and not _NOT_NEWS.search(f"{url} {attributes.get('title', '')}")
        )
    ]


def linked_feeds(page: Response) -> list[str]:
    return [url for url, _, _ in _links(page, "a") if _FEED_LINK.search(url) and not _NOT_NEWS.search(url)]


def _is_news_sitemap(url: str) -> bool:
    return resolve(url, url) is not None and "news" in url.split("/", 3)[-1].lower()


def _links(page: Response, *tags: str) -> list[tuple[str, str, dict[str, str]]]:
    from bs4 import BeautifulSoup
    from bs4.filter import SoupStrainer

    with warnings.catch_warnings(action="ignore"):
        soup = BeautifulSoup(
            decode(page.body, page.content_type)[:_CHARACTERS_SEARCHED],
            "lxml",
            parse_only=SoupStrainer([*tags, "base"]),
            multi_valued_attributes=None,
        )
    base = resolve(page.url, str(soup.base.get("href", ""))) if soup.base else None
    return [
        (url, tag.name, {name: str(value) for name, value in tag.attrs.items()})
        for tag in soup.find_all(tags)
        if (
            url := resolve(
                base or page.url, str(tag.text if tag.name == "loc" else tag.get("href", "")).strip()
            )
        )
    ]
