"""Bytes to a parsed document, within the limits of size."""

import re

from stringzilla import count
from turbohtml import Document, Element, parse

from classifier.errors import InputError
from classifier.formats.decoding import to_text

MAX_BYTES = 16 * 1024 * 1024
MAX_TAGS = 150_000

_NEVER_TEXT = re.findall(
    r"\w+",
    """
    script style svg template noscript iframe object video audio canvas button select textarea noembed
    noframes title rt
    """,
)


def parse_page(html: bytes, content_type: str | None) -> Document:
    check_tags(html)
    return _parse(to_text(html, content_type or ""))


def parse_fragment(html: str) -> Document:
    encoded = html.encode(errors="replace")
    check_bytes(encoded)
    check_tags(encoded)
    return _parse(encoded.decode())


def visible_body(document: Document) -> Element:
    """The body, with the elements that never hold running text taken out of it."""
    body = document.find("body") or Element("body")
    for element in list(body.iter_elements(_NEVER_TEXT)):
        element.extract()
    return body


def _parse(markup: str) -> Document:
    return parse(markup, scripting=True, positions=False, allow_declarative_shadow_roots=False)


def check_bytes(html: bytes) -> None:
    if len(html) > MAX_BYTES:
        raise InputError(f"the HTML has {len(html):,} bytes, and the limit is {MAX_BYTES:,}")


def check_tags(html: bytes) -> None:
    if len(html) > len("<p>") * MAX_TAGS and (tags := count(html, b"<")) > MAX_TAGS:
        raise InputError(f"the HTML has {tags:,} tags, and the limit is {MAX_TAGS:,}")
