"""One page in, one record out."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from classifier.formats.decoding import to_text
from classifier.text.language import detect_language
from stream.extract.blocks import read_blocks
from stream.extract.body import article_lines, without_appeals
from stream.extract.canonical import find_canonical
from stream.extract.dates import find_published
from stream.extract.document import parse_fragment, parse_page, visible_body
from stream.extract.hints import hint_of
from stream.extract.metadata import Statements, find_headline, gather
from stream.extract.pdf import is_pdf, read_pdf
from stream.extract.walls import STUB_TEXT, is_wall

_LINKED_BODY = re.compile(r'"articleBody"\s*:\s*(?=")')
_DOCUMENT = re.compile(rb"[^<\w]{0,200}<(?:!doctype|html|head|\?xml)", re.IGNORECASE)
_MARKUP = re.compile(r"</[a-zA-Z]|<(?:p|br|hr|img|div|li|a|script|style)[\s/>]|<!--", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\ufeff]")


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    text: str
    """Paragraphs, one a line, without the headline."""
    published: datetime | None = None
    language: str | None = None
    canonical: str | None = None
    wall: bool = False
    """The text is a consent form, a paywall's stub, a bot check or an error, and no article."""


def extract_page(html: bytes, *, url: str | None = None, content_type: str | None = None) -> Page:
    """Read a fetched page, PDF or plain text. Raises `InputError` past the limits of size and nesting."""
    if is_pdf(html):
        title, lines = read_pdf(html)
        text = _printable("\n".join(lines))
        return Page(_printable(title), text, None, detect_language(text))
    # Some servers call every file plain text.
    if content_type and content_type.startswith("text/plain") and not _DOCUMENT.match(html):
        text = to_text(html, content_type)
        return Page("", text, language=detect_language(text))
    document = parse_page(html, content_type)
    found = gather(document)
    body = visible_body(document)
    title, headline = find_headline(found)
    lines = article_lines(body, headline, title)
    size = sum(map(len, lines))
    if linked := _linked_body(found, longer_than=max(2 * size, STUB_TEXT)):
        lines = linked.splitlines()
    wall = is_wall(title, lines or _noscript_lines(found))
    text = _printable("\n".join(lines if wall else without_appeals(lines)))
    return Page(
        title=_printable(title),
        text=text,
        published=find_published(found, url),
        language=detect_language(text),
        canonical=find_canonical(found, url),
        wall=wall,
    )


def fragment_text(html: str) -> str:
    """The text of a feed entry's content or summary, which may be HTML or plain."""
    if not _MARKUP.search(html):
        html = html.replace("<", "&lt;").replace("\n", "<br>")
    blocks = read_blocks(visible_body(parse_fragment(html)), hint_of)
    return _printable("\n".join(block.text for block in blocks))


def _linked_body(found: Statements, longer_than: int) -> str:
    """The copy of the text in JSON-LD, for pages where a script draws most of the article."""
    for script in found.linked_data:
        if len(script) > longer_than and (match := _LINKED_BODY.search(script)):
            with suppress(json.JSONDecodeError):
                copy = json.JSONDecoder(strict=False).raw_decode(script, match.end())[0]
                if len(copy) > longer_than and len(text := fragment_text(copy)) > longer_than:
                    return text
    return ""


def _noscript_lines(found: Statements) -> list[str]:
    return [line for notice in found.noscript[:10] for line in fragment_text(notice.text).splitlines()]


def _printable(text: str) -> str:
    if text.replace("\n", " ").isprintable():
        return text
    lines = (" ".join(line.split()) for line in _CONTROL.sub("", text).split("\n"))
    return "\n".join(filter(None, lines))
