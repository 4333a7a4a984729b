"""A response body as a document of entries, or an error that says what it is instead."""

import io
import re
import zlib
from typing import Any

import feedparser
from feedparser.encodings import convert_to_utf8
from lxml import etree

from classifier.errors import InputError
from stream.feeds.addresses import resolve
from stream.feeds.entries import Document, Entry, check_count, entry_date, plain_title, ttl_seconds
from stream.feeds.jsonfeed import read_json
from stream.feeds.wellformed import read_feed, read_sitemap

MAX_FEED_BYTES = 32 * 2**20
MAX_MALFORMED_BYTES = 8 * 2**20
MAX_TAGS = 500_000
#: The limit is libxml2's own.
MAX_NESTING = 256
_ROOT = re.compile(
    rb"<(?:[\w-]+:)?(rss|feed|RDF|channel|urlset|sitemapindex|opml|html|head|body)[\s>/]", re.I
)
_ENTRY_END = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>")
_ROOT_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF|channel)\s*>", re.I)
# feedparser would take a picture's caption for the article's text, and fails on a surrogate.
_CAPTION = re.compile(rb"<media:description\b[^<>]*>(?:[^<]|<(?!/?media:))*+</media:description>")
_SURROGATES = re.compile(rb"(?:&#(?:5[5-7]\d{3}|x[dD][89a-fA-F][0-9a-fA-F]{2});)+")
_CHARSET = re.compile(r"charset=[\"']?([\w.:-]+)", re.I)


class NotAFeedError(InputError):
    """A web page or an index of sitemaps, which may still point to a feed."""


def parse_feed(body: bytes, url: str, content_type: str = "") -> Document:
    """`url` is where the body came from, for relative links. Nothing is fetched."""
    body = _gunzip(body) if body.startswith(b"\x1f\x8b") else body
    if not body.strip():
        raise InputError("the response is empty")
    if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
        return read_json(body.removeprefix(b"\xef\xbb\xbf"), url)
    data = _as_utf8(body, content_type)
    root = _ROOT.search(data, 0, 2**16)
    kind = root[1].lower() if root else b""
    if kind == b"opml":
        raise InputError("this is an OPML list of feeds, not a feed; save it and use `feeds import`")
    if kind == b"sitemapindex":
        raise NotAFeedError("this is an index of sitemaps, not a feed; give the news sitemap that it lists")
    if kind in (b"html", b"head", b"body") or (not kind and "html" in content_type):
        raise NotAFeedError("this is a web page, not a feed")
    if not kind:
        raise NotAFeedError("this is not a feed: it is neither RSS, Atom, JSON Feed nor a news sitemap")

    if data.count(b"<") > MAX_TAGS:
        raise InputError(f"the feed has more than {MAX_TAGS} tags")

    tree = _tree(data)
    if kind == b"urlset":
        return read_sitemap(tree if tree is not None else _repaired(data), url)
    # feedparser alone would cost half a core at 10,000 feeds, so it gets what needs its tolerance.
    document = None if tree is None else read_feed(tree, url)
    return document or read_leniently(data, url)


def read_leniently(data: bytes, url: str) -> Document:
    """Any RSS or Atom in UTF-8, however broken."""
    ends = [match.end() for match in _ENTRY_END.finditer(data)]
    check_count(len(ends))
    if len(data) > MAX_MALFORMED_BYTES:
        raise InputError(
            f"the feed is malformed, and too large to mend: over {MAX_MALFORMED_BYTES >> 20} MiB"
        )
    longest_entity = max(map(len, re.findall(rb"<!ENTITY[^>]*", data)), default=0)
    if longest_entity * data.count(b"&") > MAX_FEED_BYTES:
        raise InputError(f"the feed's entities could expand to more than {MAX_FEED_BYTES >> 20} MiB")
    if not _ROOT_END.search(data, ends[-1] if ends else 0):
        if not ends:
            raise InputError("the feed is cut off before its first entry")
        # Half an entry would be published now, and again when it arrives whole.
        data = data[: ends[-1]]
    data = _SURROGATES.sub(_join_surrogates, _CAPTION.sub(b"", re.sub(rb"(</?)rss:", rb"\1", data)))
    # Its search for entities takes quadratic time over blank lines before the root.
    start = root.start() if (root := re.search(rb"<\w", data)) else 0
    data = re.sub(rb"\s{2,}", b"\n", data[:start]) + data[start:]
    try:
        parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # Its loose parser fails in many ways on bad character references.
        raise InputError(f"the feed is too malformed to read ({type(error).__name__})") from error
    check_count(len(parsed.entries))
    if ends and not parsed.entries:
        raise InputError("the feed is too malformed to read: none of its entries can be made out")
    return Document(
        format="Atom" if parsed.get("version", "").startswith("atom") else "RSS",
        title=plain_title(parsed.feed.get("title", "")),
        entries=[_lenient_entry(dict(entry), url) for entry in parsed.entries],
        ttl=ttl_seconds(parsed.feed.get("ttl", "")),
    )


def _join_surrogates(references: re.Match[bytes]) -> bytes:
    numbers = re.findall(rb"#(x?)(\w+)", references[0])
    units = b"".join(int(digits, 16 if x else 10).to_bytes(2) for x, digits in numbers)
    return units.decode("utf-16-be", "replace").encode()


def _lenient_entry(entry: dict[str, Any], url: str) -> Entry:
    guid = entry.get("id", "")
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    if link == guid and not entry.get("links") and not link.startswith(("http://", "https://")):
        link = ""  # feedparser takes any GUID for a link.
    content = next((part["value"] for part in entry.get("content", ())), "")
    summary = entry.get("summary", "")
    return Entry(
        link=resolve(url, link.strip()),
        guid=guid,
        title=plain_title(entry.get("title", "")),
        summary="" if summary == content else summary,
        content=content,
        published=entry_date(*(entry.get(name) or "" for name in ("published", "updated", "created"))),
    )


def _as_utf8(body: bytes, content_type: str) -> bytes:
    # Servers label UTF-8 as Latin-1 far more often than Latin-1 happens to be valid UTF-8.
    charset = _CHARSET.search(content_type)
    name = charset[1] if charset else ""
    if b"\0" not in body[:100] and body.decode(errors="ignore").encode() == body:
        name = "utf-8"
    headers = {"content-type": "application/xml" + (f"; charset={name}" if name else "")}
    try:
        data: bytes = convert_to_utf8(headers, body.lstrip(), {})
    except ValueError:
        raise InputError("the feed declares an encoding that does not exist") from None
    return data


def _tree(data: bytes, *, recover: bool = False) -> Any:
    """None if the XML is malformed."""
    parser = etree.XMLParser(recover=recover, resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        # Only as the first fault: unclosed HTML tags in a broken feed also look like nesting.
        if "Excessive depth" in str(error):
            raise InputError(f"the feed is nested more than {MAX_NESTING} levels deep") from None
        return None


def _repaired(sitemap: bytes) -> Any:
    """Recovery alone would drop a bare ampersand, and with it part of an address."""
    pattern = rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w+);)"
    whole = b"".join(sitemap.rpartition(b"</url>")[:2])
    tree = _tree(re.sub(pattern, lambda match: match[1] or b"&amp;", whole, flags=re.DOTALL), recover=True)
    if tree is None:
        raise InputError("the sitemap is malformed, or cut off before its first entry")
    return tree


def _gunzip(body: bytes) -> bytes:
    try:
        data = zlib.decompressobj(wbits=31).decompress(body, MAX_FEED_BYTES + 1)
    except zlib.error:
        raise InputError("the response is a damaged gzip file") from None
    if len(data) > MAX_FEED_BYTES:
        raise InputError(f"the feed unpacks to more than {MAX_FEED_BYTES >> 20} MiB")
    return data
