"""Whether the address to which an article's link was redirected is the article's own."""

import re
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import unescape

from classifier.formats.decoding import to_text
from stream.feeds.addresses import article_id
from stream.feeds.http.client import Response
from stream.feeds.secrets import Secrets
from stream.records.article import Article

_WALL = re.compile(
    r"(?:^|[/.])(?:wp-)?(?:log-?[io]n|sign[-_]?(?:in|up)|sso|o?auth|subscribe|subscriptions?|register|paywall"
    r"|consent|cookies?|captcha|blocked|error|404|not-?found|unavailable)(?:[/.]|$)",
    re.IGNORECASE,
)
_HEADLINE = re.compile(r"<(?:title|h1)\b[^<>]{0,500}>(?=(.{0,600}))", re.I | re.S)


class Redirect(Struct, frozen=True):
    """Another address, at which an article's link ended."""

    id: str
    #: Whether its page is evidently the article.
    confirmed: bool


def judge_redirect(
    article: Article, link: str, response: Response, secrets: Secrets
) -> tuple[Article, Redirect | None]:
    """The article to publish.

    A tracking link takes the id of the address that it leads to, but only if that page bears the entry's
    headline: many articles may be redirected to one login page, and must not collapse into it.
    """
    if response.url == link:
        return article, None
    id = article_id(secrets.unsigned(response.url))
    owns_link = article.id == article_id(secrets.unsigned(link))
    if id == article.id or not owns_link or _is_wall(secrets.unsigned(response.url), link):
        return article, None
    if _bears_headline(to_text(response.body, response.content_type), article.title):
        return replace(article, id=id, url=secrets.shown(response.url)), Redirect(id, True)
    return article, Redirect(id, False)


def _is_wall(url: str, link: str) -> bool:
    """By its name, or because it carries the way back to the article."""
    parts, path = urlsplit(url), urlsplit(link).path
    return bool(_WALL.search(parts.netloc + parts.path)) or (len(path) > 1 and path in unquote(parts.query))


def _bears_headline(page: str, title: str) -> bool:
    def words(text: str) -> str:
        return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])

    for match, _ in zip(_HEADLINE.finditer(page), range(5), strict=False):
        markup = re.split(r"(?i)</(?:title|h1)", match[1])[0]
        if words(title).strip() and words(title) in words(unescape(re.sub(r"<[^<>]*>", "", markup))):
            return True
    return False
