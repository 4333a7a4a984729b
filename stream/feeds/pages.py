"""Downloads an article's page, and judges where its link ended."""

import html
import re
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from stream.feeds.addresses import article_id, is_home_page, normalise
from stream.feeds.client import Client, Request, Response
from stream.feeds.failures import FetchError
from stream.feeds.guard import Access
from stream.feeds.ledger import Landing, Pending
from stream.feeds.parsing import GZIP
from stream.feeds.robots import Robots
from stream.feeds.secrets import Secrets
from stream.records.article import Article

MAX_PAGE_BYTES = 16 * 2**20
ACCEPT_PAGES = {"Accept": "text/html, application/xhtml+xml, */*;q=0.5"}
_NOT_HTML = "the link leads to a file that is not a web page"
_NOT_A_PAGE = re.compile(r"\s*(?:(?:image|audio|video|font)/|application/(?!xhtml|xml|octet-stream))", re.I)
_WALL = re.compile(
    r"(?:^|[/.])(?:wp-)?(?:log-?[io]n|sign[-_]?(?:in|up)|sso|o?auth|subscribe|subscriptions?|register|paywall"
    r"|consent|cookies?|captcha|blocked|error|404|not-?found|unavailable)(?:[/.]|$)",
    re.IGNORECASE,
)
_HEADLINE = re.compile(rb"<(?:title|h1)\b[^<>]{0,500}>(?=(.{0,600}))", re.I | re.S)


async def download(client: Client, robots: Robots, pending: Pending) -> Response:
    access = pending.feed.access if pending.feed else Access("")
    request = Request(pending.link, access, MAX_PAGE_BYTES, ACCEPT_PAGES, robots.permit, _check_type)
    response = await client.get(request)
    if not response.body.strip():
        raise FetchError("empty", "the page is empty", temporary=True)
    if response.body.startswith((b"%PDF", GZIP)):
        raise FetchError("not_html", _NOT_HTML)
    if response.url != pending.link and is_home_page(normalise(response.url)):
        raise FetchError("removed", "the link is redirected to a home page")
    return response


def _check_type(content_type: str) -> None:
    if _NOT_A_PAGE.match(content_type):
        raise FetchError("not_html", _NOT_HTML)


def land(pending: Pending, response: Response) -> tuple[Article, bytes, Landing | None]:
    """The article and page to publish.

    A tracking link takes the id of the address that it leads to, but only if that page bears the entry's
    headline: many articles may be redirected to one login page, and must not collapse into it.
    """
    # The link of a feed that was removed meanwhile may still carry its token.
    secrets = pending.feed.secrets if pending.feed else Secrets([pending.link])
    article = replace(pending.article, content_type=response.content_type or None)
    page = secrets.scrub_page(response.body)
    if response.url == pending.link:
        return article, page, None
    url = secrets.unsigned(response.url)
    id = article_id(url)
    owns_link = article.id == article_id(secrets.unsigned(pending.link))
    if id == article.id or not owns_link or _is_wall(url, pending.link):
        return article, page, None
    if _bears_headline(page, article.title):
        return replace(article, id=id, url=secrets.scrub(url)), page, Landing(id, True)
    return article, page, Landing(id, False)


def _is_wall(url: str, link: str) -> bool:
    """By its name, or because it carries the way back to the article."""
    parts, path = urlsplit(url), urlsplit(link).path
    return bool(_WALL.search(parts.netloc + parts.path)) or (len(path) > 1 and path in unquote(parts.query))


def _bears_headline(page: bytes, title: str) -> bool:
    def words(text: str) -> str:
        return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])

    for match, _ in zip(_HEADLINE.finditer(page), range(5), strict=False):
        markup = re.split(r"(?i)</(?:title|h1)", match[1].decode(errors="replace"))[0]
        if words(title).strip() and words(title) in words(html.unescape(re.sub(r"<[^<>]*>", "", markup))):
            return True
    return False
