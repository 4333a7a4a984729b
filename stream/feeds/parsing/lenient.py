"""Entries as feedparser reads them, for feeds that are past mending or in a rare dialect."""

import io
import re
from collections import defaultdict
from typing import Any

import feedparser

from classifier.errors import InputError
from stream.feeds.addresses import resolve
from stream.feeds.parsing.entries import (
    MAX_FEED_BYTES,
    Document,
    Entry,
    Undated,
    categories,
    check_count,
    plain_title,
    ttl_seconds,
    unescape,
    with_dates,
)

_ENTRY_END = re.compile(r"</(?:\w+:)?(?:item|entry)\s*>")
_ROOT_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF|channel)\s*>", re.I)
# feedparser would take a picture's caption for the article's text.
_CAPTION = re.compile(r"<media:description\b[^<>]*>(?:[^<]|<(?!/?media:))*+</media:description>")


def read_leniently(text: str, url: str) -> Document:
    """Any RSS or Atom, however broken."""
    ends = [match.end() for match in _ENTRY_END.finditer(text)]
    check_count(len(ends))
    longest_entity = max(map(len, re.findall(r"<!ENTITY[^>]*", text)), default=0)
    if longest_entity * text.count("&") > MAX_FEED_BYTES:
        raise InputError(f"the feed's entities could expand to more than {MAX_FEED_BYTES >> 20} MiB")
    if not _ROOT_END.search(text, ends[-1] if ends else 0):
        if not ends:
            raise InputError("the feed is cut off before its first entry")
        # Half an entry would be published now, and again when it arrives whole.
        text = text[: ends[-1]]
    text = _CAPTION.sub("", re.sub(r"(</?)rss:", r"\1", text))
    # Its search for entities takes quadratic time over blank lines before the root.
    start = root.start() if (root := re.search(r"<\w", text, re.ASCII)) else 0
    text = '<?xml version="1.0" encoding="utf-8"?>\n' + re.sub(r"\s{2,}", "\n", text[:start]) + text[start:]
    try:
        parsed = feedparser.parse(io.BytesIO(text.encode()), sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # Its loose parser fails in many ways.
        raise InputError(f"the feed is too malformed to read ({type(error).__name__})") from error
    check_count(len(parsed.entries))
    if ends and not parsed.entries:
        raise InputError("the feed is too malformed to read: none of its entries can be made out")
    head = _texts(parsed.feed)
    return Document(
        format="Atom" if (parsed.get("version") or "").startswith("atom") else "RSS",
        title=plain_title(head["title"]),
        entries=with_dates(
            [_entry(e, url, bool(parsed.bozo)) for e in parsed.entries], url, head["language"]
        ),
        ttl=ttl_seconds(head["ttl"]),
    )


def _entry(entry: dict[str, Any], url: str, loose: bool) -> Undated:
    texts = _texts(entry)
    guid, link = texts["id"], texts["feedburner_origlink"] or texts["link"]
    if link == guid and not entry.get("links") and not link.startswith(("http://", "https://")):
        link = ""  # feedparser takes any GUID for a link.
    if loose:  # Its loose parser leaves these escaped.
        guid, link = unescape(guid), unescape(link)
    parts = entry.get("content")
    content = _texts(parts[0])["value"] if parts and isinstance(parts, list) else ""
    source = _texts(entry["source"] if isinstance(entry.get("source"), dict) else {})
    tags = entry["tags"] if isinstance(entry.get("tags"), list) else []
    return Entry(
        link=resolve(url, link),
        guid=guid,
        title=plain_title(texts["title"]),
        summary="" if texts["summary"] == content else texts["summary"],
        content=content,
        updated=texts["updated"],
        categories=categories(_texts(tag)["term"] for tag in tags),
        source=plain_title(source["title"] or texts["news_source"]),
        source_url=source["href"] or source["link"],
    ), (texts["published"], texts["updated"], texts["created"])


def _texts(fields: dict[str, Any]) -> dict[str, str]:
    """feedparser gives None for an element that is left open, and for some their attributes."""
    return defaultdict(str, {name: value for name, value in fields.items() if isinstance(value, str)})
