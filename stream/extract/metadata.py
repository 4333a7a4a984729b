"""What a page states about itself, and its headline."""

import re
from dataclasses import dataclass, field

from turbohtml import Document, Element

from stream.extract.blocks import one_line

_TITLE_NAMES = ("og:title", "twitter:title")
_SEPARATOR = re.compile(r" (?:[|–—·•»-]|::) ")
_WORD = re.compile(r"\w+")
_MAX_TITLE = 500
_MAX_HEADINGS = 20


@dataclass(slots=True)
class Statements:
    """The elements that speak about the page, gathered in one pass."""

    meta: dict[str, str] = field(default_factory=dict)
    title: str = ""
    canonical: str | None = None
    headings: list[Element] = field(default_factory=list)
    linked_data: list[str] = field(default_factory=list)
    times: list[Element] = field(default_factory=list)
    """The `time` elements that are marked as the publication's, or that follow a heading."""
    noscript: list[Element] = field(default_factory=list)


def gather(document: Document) -> Statements:
    found = Statements()
    for element in document.iter_elements(("meta", "link", "script", "title", "h1", "time", "noscript")):
        tag, attr = element.tag, element.attr
        if tag == "meta":
            if content := attr("content"):
                for name in (attr("property"), attr("name"), attr("itemprop")):
                    if name:
                        found.meta.setdefault(name.lower(), content)
        elif tag == "script":
            if attr("type") == "application/ld+json":
                found.linked_data.append(element.text)
        elif tag == "link":
            if not found.canonical and (attr("rel") or "").lower() == "canonical":
                found.canonical = attr("href")
        elif tag == "time":
            if found.headings or "pubdate" in element.attrs or attr("itemprop") == "datePublished":
                found.times.append(element)
        elif tag == "noscript":
            found.noscript.append(element)
        elif tag == "h1":
            found.headings.append(element)
        elif not found.title and element.closest("svg") is None:
            found.title = _title_text(element.text)
    return found


def find_headline(found: Statements) -> tuple[str, Element | None]:
    """The title, and the heading that shows it: an `h1` may as well hold the site's name or a teaser."""
    stated = [_title_text(found.meta[name]) for name in _TITLE_NAMES if name in found.meta]
    stated = [title for title in (*stated, found.title) if title]
    site = _title_text(found.meta.get("og:site_name", ""))
    title = _without_site(stated[0], site) if stated else ""
    words = set(_WORD.findall(" ".join(stated).lower()))
    best: tuple[str, Element | None] = title, None
    most = 0
    for heading in found.headings[:_MAX_HEADINGS]:
        text = _title_text(heading.text)
        own = set(_WORD.findall(text.lower()))
        shared = len(own & words) if stated else len(own)
        if shared > most and text != site and shared >= 0.3 * len(own) and len(text) >= 0.4 * len(title):
            best, most = (text, heading), shared
    return best


def _without_site(title: str, site: str) -> str:
    """Cut "Site | " from the start, and " - Section | Site" from the end."""
    if site and title.startswith(site) and (cut := _SEPARATOR.match(title, len(site))):
        return title[cut.end() :]
    for cut in reversed(list(_SEPARATOR.finditer(title))):
        tail = title[cut.end() :]
        if tail != site and (len(tail.split()) > 4 or len(tail) >= cut.start()):
            break
        title = title[: cut.start()]
    return title


def _title_text(text: str) -> str:
    return one_line(text)[:_MAX_TITLE]
