"""One page in, one record out."""

import re
from dataclasses import dataclass
from datetime import datetime

from classifier.english.notices import LIVE_REPORT
from classifier.formats.decoding import to_text
from classifier.text.language import detect_language
from stream.extract.blocks import clean_lines, one_line
from stream.extract.body import article_lines, without_appeals
from stream.extract.canonical import find_canonical
from stream.extract.dates import find_published, opening_date
from stream.extract.document import parse_fragment, parse_page, visible_body
from stream.extract.embedded import linked_body, scripted_body
from stream.extract.fragments import fragment_text
from stream.extract.headline import Headline, find_headline
from stream.extract.locate import locate
from stream.extract.metadata import Metadata
from stream.extract.pdf import is_pdf, read_pdf
from stream.extract.pruning import PrunedPage
from stream.extract.standfirst import standfirst_lines
from stream.extract.walls import STUB_TEXT, is_wall

#: With less text than this and no sentence, a page is an empty shell with a few labels.
_SHELL_TEXT = 200
#: Less text than this around the headline may be a summary, of an article that stands elsewhere.
_WHOLE_TEXT = 1000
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
        text = "\n".join(clean_lines(lines))
        return Page(one_line(title), text, opening_date(lines, url), detect_language(text))
    # Some servers call every file plain text.
    if content_type and content_type.startswith("text/plain") and not _DOCUMENT.match(html):
        text = to_text(html, content_type)
        return Page("", text, language=detect_language(text))
    return _read_html(html, url, content_type)


class _Reading:
    """What a reader sees in a page, or in a part of one."""

    def __init__(self, html: bytes, url: str | None, content_type: str | None) -> None:
        document = parse_page(html, content_type)
        self.metadata = metadata = Metadata(document)
        body = visible_body(document)
        self.headline = headline = find_headline(metadata)
        self.published = find_published(metadata, document, headline.element, url)
        self.is_live = _is_live(metadata, headline)
        self.place = locate(body, headline, self.is_live)
        self.lines = article_lines(self.place, headline)
        self.size = sum(map(len, self.lines))

    def is_complete(self) -> bool:
        """Whether the rest of the page has nothing to add. A live report's posts may stand anywhere."""
        has_parts = self.headline.element is not None and self.published is not None
        return has_parts and self.size >= _WHOLE_TEXT and not self.is_live


def _read_html(html: bytes, url: str | None, content_type: str | None) -> Page:
    pruned = PrunedPage(bytes(html))  # Compiled code takes no bytearray.
    part = pruned.around_headline()
    if part is None or not (reading := _Reading(part, url, content_type)).is_complete():
        reading = _Reading(pruned.whole(), url, content_type)
    metadata, headline, place = reading.metadata, reading.headline, reading.place
    lines = _hidden_lines(reading, html, content_type) or reading.lines
    wall = is_wall(headline.text, lines or _noscript_lines(metadata))
    if not wall:
        lines = [] if not place.core and _are_labels(lines) else without_appeals(lines)
        if headline.element and lines:
            description = metadata.meta("og:description") or metadata.meta("description")
            lines = without_appeals(standfirst_lines(place, headline.element, description, lines)) + lines
    text = "\n".join(lines)
    return Page(
        title=headline.text,
        text=text,
        published=reading.published or opening_date(lines[:1], url),
        language=detect_language(text),
        canonical=find_canonical(metadata, url),
        wall=wall,
    )


def _is_live(metadata: Metadata, headline: Headline) -> bool:
    is_declared = any("LiveBlogPosting" in data for data in metadata.linked_data)
    return is_declared or LIVE_REPORT.search(headline.text) is not None


def _are_labels(lines: list[str]) -> bool:
    return sum(map(len, lines)) < _SHELL_TEXT and not any("." in line[-2:] for line in lines)


def _hidden_lines(reading: _Reading, html: bytes, content_type: str | None) -> list[str]:
    """A copy of the article that is over twice as long as the visible one, if there is one."""
    hidden = linked_body(reading.metadata.linked_data, longer_than=max(2 * reading.size, STUB_TEXT))
    if reading.size < STUB_TEXT and not hidden:
        title = reading.headline.text
        scripted = scripted_body(parse_page(html, content_type), title, reading.lines)
        hidden = max(_noscript_body(reading.metadata, title), scripted, key=len)
    return hidden.splitlines() if len(hidden) > 2 * reading.size else []


def _noscript_body(metadata: Metadata, title: str) -> str:
    """The copy of the article for readers without scripts."""
    markup = max((notice.text for notice in metadata.noscript), key=len, default="")
    if len(markup) < _SHELL_TEXT:
        return ""
    place = locate(visible_body(parse_fragment(markup)), Headline(title), False)
    lines = article_lines(place, Headline(title))
    return "\n".join(lines) if place.core and not is_wall("", lines) else ""


def _noscript_lines(metadata: Metadata) -> list[str]:
    return [line for notice in metadata.noscript[:10] for line in fragment_text(notice.text).splitlines()]
