"""JSON Feed 1.0 and 1.1."""

import functools
import html
import json
from typing import Any

from classifier.errors import InputError
from stream.feeds.addresses import resolve
from stream.feeds.parsing.entries import (
    Document,
    Entry,
    Undated,
    categories,
    check_count,
    plain_title,
    with_dates,
)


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
    items = [_json_entry(item, url) for item in feed["items"] if isinstance(item, dict)]
    entries = with_dates(items, url, _json_text(feed, "language"))
    return Document(format="JSON Feed", title=plain_title(_json_text(feed, "title")), entries=entries)


def _json_text(item: dict[str, Any], name: str) -> str:
    return _as_text(item.get(name))


def _as_text(value: object) -> str:
    # JSON may hold half a surrogate pair, which UTF-8 cannot.
    return (
        str(value).strip().encode(errors="replace").decode() if isinstance(value, str | int | float) else ""
    )


def _json_entry(item: dict[str, Any], url: str) -> Undated:
    text = functools.partial(_json_text, item)
    link = text("url") or text("external_url") or (text("id") if text("id").startswith("http") else "")
    paragraphs = filter(None, text("content_text").split("\n\n"))
    tags = item["tags"] if isinstance(item.get("tags"), list) else []
    entry = Entry(
        link=resolve(url, link),
        guid=text("id"),
        title=plain_title(text("title")),
        summary=html.escape(text("summary"), quote=False),
        content=text("content_html") or "".join(f"<p>{html.escape(p, quote=False)}</p>" for p in paragraphs),
        updated=text("date_modified"),
        categories=categories(map(_as_text, tags)),
    )
    return entry, (text("date_published"), entry.updated)
