"""Bytes to a parsed document, within the limits of size."""

import re
from contextlib import suppress

import numpy as np
from turbohtml import Document, Element, parse

from classifier.errors import InputError

MAX_BYTES = 16 * 1024 * 1024
MAX_TAGS = 150_000

_NEVER_TEXT = re.findall(
    r"\w+",
    """
    script style svg template noscript iframe object video audio canvas button select textarea noembed
    noframes title rt
    """,
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)


def parse_page(html: bytes, content_type: str | None) -> Document:
    """Parse as a browser does, except that valid UTF-8 outranks any declaration."""
    _check_size(html)
    markup: str | bytes = html
    with suppress(UnicodeDecodeError):
        markup = html.decode("utf-8-sig")
    charset = _CHARSET.search(content_type or "")
    try:
        return _parse(markup, charset[1] if charset else None)
    except LookupError:  # The header names no known charset.
        return _parse(markup, None)


def parse_fragment(html: str) -> Document:
    encoded = html.encode(errors="replace")
    _check_size(encoded)
    return _parse(encoded, "utf-8")


def visible_body(document: Document) -> Element:
    """The body, with the elements that never hold running text taken out of it."""
    body = document.find("body") or Element("body")
    for element in list(body.iter_elements(_NEVER_TEXT)):
        element.extract()
    return body


def _parse(markup: str | bytes, encoding: str | None) -> Document:
    return parse(
        markup,
        encoding=encoding,
        detect_encoding=True,
        scripting=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )


def _check_size(html: bytes) -> None:
    if len(html) > MAX_BYTES:
        raise InputError(f"the HTML has {len(html):,} bytes, and the limit is {MAX_BYTES:,}")
    if len(html) <= len("<p>") * MAX_TAGS:
        return
    if (tags := np.count_nonzero(np.frombuffer(html, np.uint8) == ord("<"))) > MAX_TAGS:
        raise InputError(f"the HTML has {tags:,} tags, and the limit is {MAX_TAGS:,}")
