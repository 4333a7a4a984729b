"""One page in, one record out."""

import re
from dataclasses import dataclass
from datetime import datetime

from classifier.english.notices import LIVE_REPORT
from classifier.formats.decoding import to_text
from classifier.text.language import detect_language
from stream.extract.body import article_lines, without_appeals
from stream.extract.canonical import find_canonical
from stream.extract.dates import find_published, opening_date
from stream.extract.document import parse_fragment, parse_page, visible_body
from stream.extract.embedded import linked_body, scripted_body
from stream.extract.fragments import fragment_text, printable
from stream.extract.locate import locate
from stream.extract.metadata import Headline, Statements, find_headline, gather
from stream.extract.pdf import is_pdf, read_pdf
from stream.extract.pruning import prune
from stream.extract.standfirst import standfirst_lines
from stream.extract.walls import STUB_TEXT, is_wall

#: With less text than this and no sentence, a page is an empty shell with a few labels.
_SHELL_TEXT = 200
_DOCUMENT = re.compile(rb"[^<\w]{0,200}<(?:!doctype|html|head|\?xml)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    text: str
    """Paragraphs, one a line, without the headline."""
    published: datetime | None = None
    language: str | None = None
    canonical: str | None = None
    wall: bool = False
    """The text is a consent form, a paywall's stub, a bot check, a redirect or an error, and no article."""


def extract_page(html: bytes, *, url: str | None = None, content_type: str | None = None) -> Page:
    """Read a fetched page, PDF or plain text. Raises `InputError` past the limits of size and nesting."""
    if is_pdf(html):
        title, lines = read_pdf(html)
        text = printable("\n".join(lines))
        return Page(printable(title), text, opening_date(lines, url), detect_language(text))
    # Some servers call every file plain text.
    if content_type and content_type.startswith("text/plain") and not _DOCUMENT.match(html):
        text = to_text(html, content_type)
        return Page("", text, language=detect_language(text))
    return _read_html(html, url, content_type)


def _read_html(html: bytes, url: str | None, content_type: str | None) -> Page:
    document = parse_page(prune(html), content_type)
    found = gather(document)
    body = visible_body(document)
    headline = find_headline(found)
    published = find_published(found, document, headline.element, url)
    place = locate(body, headline, _is_live(found, headline))
    lines = article_lines(place, headline.element, headline.text)
    size = sum(map(len, lines))
    hidden = linked_body(found.linked_data, longer_than=max(2 * size, STUB_TEXT))
    if size < STUB_TEXT and not hidden:
        scripted = scripted_body(parse_page(html, content_type), headline.text, lines)
        hidden = max(_noscript_body(found, headline), scripted, key=len)
    if len(hidden) > 2 * size:
        lines = hidden.splitlines()
    wall = is_wall(headline.text, lines or _noscript_lines(found))
    if not wall:
        lines = [] if not place.core and _are_labels(lines) else without_appeals(lines)
        if headline.element and lines:
            description = found.meta.get("og:description") or found.meta.get("description", "")
            lines = without_appeals(standfirst_lines(place, headline.element, description, lines)) + lines
    text = printable("\n".join(lines))
    return Page(
        title=printable(headline.text),
        text=text,
        published=published or opening_date(lines[:1], url),
        language=detect_language(text),
        canonical=find_canonical(found, url),
        wall=wall,
    )


def _is_live(found: Statements, headline: Headline) -> bool:
    is_declared = any("LiveBlogPosting" in data for data in found.linked_data)
    return is_declared or LIVE_REPORT.search(headline.text) is not None


def _are_labels(lines: list[str]) -> bool:
    return sum(map(len, lines)) < _SHELL_TEXT and not any("." in line[-2:] for line in lines)


def _noscript_body(found: Statements, headline: Headline) -> str:
    """The copy of the article for readers without scripts."""
    markup = max((notice.text for notice in found.noscript), key=len, default="")
    if len(markup) < _SHELL_TEXT:
        return ""
    place = locate(visible_body(parse_fragment(markup)), Headline(headline.text), False)
    lines = article_lines(place, None, headline.text)
    return "\n".join(lines) if place.core and not is_wall("", lines) else ""


def _noscript_lines(found: Statements) -> list[str]:
    return [line for notice in found.noscript[:10] for line in fragment_text(notice.text).splitlines()]
