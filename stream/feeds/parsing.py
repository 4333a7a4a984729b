"""A response body as a document of entries, or an error that says what it is instead."""

import re
import zlib
from contextlib import suppress

from turbohtml.detect import detect

from classifier.errors import InputError
from stream.feeds.entries import MAX_FEED_BYTES, Document
from stream.feeds.jsonfeed import read_json
from stream.feeds.malformed import mend, read_leniently, recover_sitemap
from stream.feeds.wellformed import parse_xml, read_feed, read_sitemap

MAX_TAGS = 500_000
GZIP = b"\x1f\x8b"
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:[\w-]+:)?(rss|feed|RDF|channel|urlset|sitemapindex|opml|html|head|body)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
_XML_DECLARATION = re.compile(r"\A<\?xml\s[^<>]*>")
_ENCODING = re.compile(r"(?:charset|encoding)\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE | re.ASCII)
#: A body that is not UTF-8 disproves the first two, and the others are only tricks of Python's.
_NO_CHARSET = re.compile(r"utf-?8|(?:us-)?ascii|.*escape|punycode", re.IGNORECASE)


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
        tree = parse_xml(text := mend(text))
    if kind == "urlset":
        return read_sitemap(recover_sitemap(text) if tree is None else tree, url)
    # feedparser alone would cost half a core at 10,000 feeds, so it gets what needs its tolerance.
    document = None if tree is None else read_feed(tree, url)
    return document or read_leniently(text, url)


def decode(body: bytes, content_type: str = "") -> str:
    """The text, unpacked and without its XML declaration."""
    body = _gunzip(body) if body.startswith(GZIP) else body
    text = body.decode(errors="replace")
    if not _is_utf8(text):
        text = _as_labelled(body, content_type)
    return _XML_DECLARATION.sub("", text.lstrip("\ufeff \t\r\n")).strip()


def _is_utf8(text: str) -> bool:
    """Servers mislabel UTF-8 and cut it inside a character, and other encodings seldom pass for it."""
    if "\0" in text[:4] or (text.isascii() and "\x1b$" in text):  # UTF-16 and ISO-2022-JP do.
        return False
    faults = text.count("\ufffd")
    return not faults or 2 * faults <= len(text) - len(text.encode("ascii", "ignore"))


def _as_labelled(body: bytes, content_type: str) -> str:
    """By the byte-order mark, header or declaration (RFC 7303, 3.2). As on the web, Latin-1 is 1252."""
    if (mark := detect(body[:4])).bom and mark.codec:
        return body.decode(mark.codec)
    declaration = body[:400].replace(b"\0", b"").partition(b">")[0].decode("latin-1")
    for label in _ENCODING.findall(f"{content_type} {declaration}"):
        if not _NO_CHARSET.fullmatch(label):
            for codec in f"whatwg-{label}", label:
                with suppress(LookupError, UnicodeError):
                    return body.decode(codec, "replace")
    return body.decode("whatwg-windows-1252")


def _gunzip(body: bytes) -> bytes:
    try:
        data = zlib.decompressobj(wbits=31).decompress(body, MAX_FEED_BYTES + 1)
    except zlib.error:
        raise InputError("the response is a damaged gzip file") from None
    if len(data) > MAX_FEED_BYTES:
        raise InputError(f"the feed unpacks to more than {MAX_FEED_BYTES >> 20} MiB")
    return data
