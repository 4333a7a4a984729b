"""A response body as a document of entries, or an error that says what it is instead."""

import html
import io
import re
import zlib
from typing import Any

import feedparser
import msgspec
from feedparser.encodings import convert_to_utf8
from lxml import etree

from classifier.errors import InputError
from stream.feeds.addresses import resolve
from stream.feeds.entries import Document, Entry, check_count, entry_date, plain_title, ttl_seconds
from stream.feeds.wellformed import read_feed, read_sitemap

MAX_FEED_BYTES = 32 * 2**20
MAX_NESTING = 256
_ROOT = re.compile(
    rb"<(?:[\w-]+:)?(rss|feed|RDF|channel|urlset|sitemapindex|opml|html|head|body)[\s>/]", re.I
)
_ENTRY_END = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>")
_ROOT_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF|channel)\s*>", re.I)
_CHARSET = re.compile(r"charset=[\"']?([\w.:-]+)", re.I)


class NotAFeedError(InputError):
    """A web page or an index of sitemaps, which may still point to a feed."""


def parse_feed(body: bytes, url: str, content_type: str = "") -> Document:
    """`url` is where the body came from, for relative links. Nothing is fetched."""
    body = _gunzip(body) if body.startswith(b"\x1f\x8b") else body
    if not body.strip():
        raise InputError("the response is empty")
    if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
        return _read_json(body.removeprefix(b"\xef\xbb\xbf"), url)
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

    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    tree = etree.fromstring(data, parser)
    errors = parser.error_log.filter_from_errors()
    if any("depth" in error.message for error in errors) or _too_deep(tree if errors else None):
        raise InputError(f"the feed is nested more than {MAX_NESTING} levels deep")
    if kind == b"urlset" and tree is not None:
        return read_sitemap(tree if not errors else _repaired(data, parser), url)
    # feedparser is some ten times slower, so it gets only what needs its tolerance.
    document = None if errors or tree is None else read_feed(tree, url)
    return document or read_leniently(data, url)


def read_leniently(data: bytes, url: str) -> Document:
    """Any RSS or Atom in UTF-8, however broken."""
    ends = [match.end() for match in _ENTRY_END.finditer(data)]
    check_count(len(ends))
    if not _ROOT_END.search(data, ends[-1] if ends else 0):
        if not ends:
            raise InputError("the feed is cut off before its first entry")
        # Half an entry would be published now, and again when it arrives whole.
        data = data[: ends[-1]]
    try:
        parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # Its loose parser fails in many ways on bad character references.
        raise InputError(f"the feed is too malformed to read ({type(error).__name__})") from error
    check_count(len(parsed.entries))
    return Document(
        format="Atom" if parsed.get("version", "").startswith("atom") else "RSS",
        title=plain_title(parsed.feed.get("title", "")),
        entries=[_lenient_entry(dict(entry), url) for entry in parsed.entries],
        ttl=ttl_seconds(parsed.feed.get("ttl", "")),
    )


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


def _too_deep(tree: Any) -> bool:
    """libxml2 stops reporting after a hundred errors, so its own complaint may be missing."""
    return tree is not None and bool(tree.xpath("boolean(" + "/*" * MAX_NESTING + ")"))


def _repaired(data: bytes, parser: Any) -> Any:
    """Recovery alone would drop a bare ampersand, and with it part of an address."""
    pattern = rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w+);)"
    whole = data[: data.rfind(b"</url>") + 6] if b"</url>" in data else data
    return etree.fromstring(re.sub(pattern, lambda m: m[1] or b"&amp;", whole, flags=re.DOTALL), parser)


def _gunzip(body: bytes) -> bytes:
    try:
        data = zlib.decompressobj(wbits=31).decompress(body, MAX_FEED_BYTES + 1)
    except zlib.error:
        raise InputError("the response is a damaged gzip file") from None
    if len(data) > MAX_FEED_BYTES:
        raise InputError(f"the feed unpacks to more than {MAX_FEED_BYTES >> 20} MiB")
    return data


def _read_json(body: bytes, url: str) -> Document:
    try:
        feed = msgspec.json.decode(body.decode(errors="replace"))
    except RecursionError:
        raise InputError("the feed's JSON is nested too deep") from None
    except msgspec.DecodeError as error:
        raise InputError(f"the feed is not valid JSON: {error}") from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise InputError("this is JSON, but not a JSON Feed: it has no list of `items`")
    check_count(len(feed["items"]))
    entries = [_json_entry(item, url) for item in feed["items"] if isinstance(item, dict)]
    return Document(format="JSON Feed", title=plain_title(str(feed.get("title") or "")), entries=entries)


def _json_entry(item: dict[str, Any], url: str) -> Entry:
    def text(name: str) -> str:
        value = item.get(name)
        return str(value).strip() if isinstance(value, str | int | float) else ""

    link = text("url") or text("external_url") or (text("id") if text("id").startswith("http") else "")
    paragraphs = filter(None, text("content_text").split("\n\n"))
    return Entry(
        link=resolve(url, link),
        guid=text("id"),
        title=plain_title(text("title")),
        summary=html.escape(text("summary"), quote=False),
        content=text("content_html") or "".join(f"<p>{html.escape(p, quote=False)}</p>" for p in paragraphs),
        published=entry_date(text("date_published"), text("date_modified")),
    )
