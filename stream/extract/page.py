"""One page in, one record out."""

from dataclasses import dataclass
from datetime import datetime

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str
from resiliparse.parse.html import HTMLTree

from stream.extract.language import detect_language


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    text: str
    published: datetime | None
    language: str | None
    canonical: str | None
    wall: bool


def extract_page(html: bytes, *, url: str | None = None, content_type: str | None = None) -> Page:
    tree = HTMLTree.parse(bytes_to_str(html))
    text = _lines(extract_plain_text(tree, main_content=True, list_bullets=False, alt_texts=False))
    return Page(tree.title or "", text, None, detect_language(text), None, False)


def fragment_text(html: str) -> str:
    return _lines(extract_plain_text(HTMLTree.parse(html), list_bullets=False, alt_texts=False))


def _lines(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
