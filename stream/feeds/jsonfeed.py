"""JSON Feed 1.0 and 1.1."""

import functools
import html
import json
from typing import Any

from classifier.errors import InputError
from stream.feeds.addresses import resolve
from stream.feeds.entries import Document, Entry, check_count, entry_date, plain_title


def read_json(text: str, url: str) -> Document:
    try:
        feed = json.loads(text, strict=False)
    except RecursionError:
        raise InputError("the feed's JSON is nested too deep") from None
    except ValueError as error:
        raise InputError(f"the feed is not valid JSON: {error}") from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise InputError("this is JSON, but not a JSON Feed: it has no list of `items`")
    check_count(len(feed["items"]))
    entries = [_json_entry(item, url) for item in feed["items"] if isinstance(item, dict)]
    return Document(format="JSON Feed", title=plain_title(_json_text(feed, "title")), entries=entries)


def _json_text(item: dict[str, Any], name: str) -> str:
    value = item.get(name)
    # JSON may hold half a surrogate pair, which UTF-8 cannot.
    return (
        str(value).strip().encode(errors="replace").decode() if isinstance(value, str | int | float) else ""
    )


def _json_entry(item: dict[str, Any], url: str) -> Entry:
    text = functools.partial(_json_text, item)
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
