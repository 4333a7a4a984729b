"""A response body as a document of entries, or an error that says what it is instead."""

import re

from classifier.errors import InputError
from classifier.formats.decoding import GZIP, to_text
from stream.feeds.http.codings import unpack
from stream.feeds.parsing.entries import MAX_FEED_BYTES, Document
from stream.feeds.parsing.jsonfeed import read_json
from stream.feeds.parsing.lenient import read_leniently
from stream.feeds.parsing.xml import mend, parse_xml, read_broken_sitemap, read_sitemap, read_tree

MAX_TAGS = 500_000
MAX_MALFORMED_BYTES = 8 * 2**20
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:[\w-]+:)?(rss|feed|RDF|channel|urlset|sitemapindex|opml|html|head|body)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
_XML_DECLARATION = re.compile(r"\A<\?xml\s[^<>]*>")


class NotAFeedError(InputError):
    """A web page or an index of sitemaps, which may still point to a feed."""


def parse_feed(body: bytes, url: str, content_type: str = "") -> Document:
    """`url` is where the body came from, for relative links. Nothing is fetched."""
    text = decode(body, content_type)
    if not text:
        raise InputError("the response is empty")
    if text.startswith(("{", "[")):
        return read_json(text, url)
    kind = next((root[1].lower() for root in _ROOT.finditer(text, 0, 2**16) if root[1]), "")
    if kind == "opml":
        raise InputError("this is an OPML list of feeds, not a feed; save it and use `feeds import`")
    if kind == "sitemapindex":
        raise NotAFeedError("this is an index of sitemaps, not a feed; give the news sitemap that it lists")
    if kind in ("html", "head", "body") or (not kind and "html" in content_type):
        raise NotAFeedError("this is a web page, not a feed")
    if not kind:
        raise NotAFeedError("this is not a feed: it is neither RSS, Atom, JSON Feed nor a news sitemap")
    if text.count("<") > MAX_TAGS:
        raise InputError(f"the feed has more than {MAX_TAGS} tags")

    tree = parse_xml(text)
    if tree is None:
        tree = parse_xml(text := mend(_within_limit(text)))
    if kind == "urlset":
        return read_broken_sitemap(text, url) if tree is None else read_sitemap(tree, url)
    # feedparser alone would cost half a core at 10,000 feeds, so it gets what needs its tolerance.
    document = None if tree is None else read_tree(tree, url)
    return document or read_leniently(_within_limit(text), url)


def _within_limit(text: str) -> str:
    if len(text) > MAX_MALFORMED_BYTES:
        raise InputError(
            f"the feed is malformed, and too large to mend: over {MAX_MALFORMED_BYTES >> 20} MiB"
        )
    return text


def decode(body: bytes, content_type: str = "") -> str:
    """The text, unpacked and without its XML declaration."""
    if body.startswith(GZIP) and len(body := unpack(body, "gzip", MAX_FEED_BYTES)) > MAX_FEED_BYTES:
        raise InputError(f"the feed unpacks to more than {MAX_FEED_BYTES >> 20} MiB")
    return _XML_DECLARATION.sub("", to_text(body, content_type).lstrip("\ufeff \t\r\n")).strip()
