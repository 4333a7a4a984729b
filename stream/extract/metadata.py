"""What a page states about itself, and its headline."""

import re
from dataclasses import dataclass, field

from turbohtml import Document, Element, Node, Text

from stream.extract.blocks import INLINE, one_line

_TITLE_NAMES = ("og:title", "twitter:title")
_SEPARATOR = re.compile(r" (?:[|–—·•»-]|::) ")
_WORD = re.compile(r"\w+")
_KICKER = re.compile(r"kicker|eyebrow|overline|label|badge|categor|section|topic|prefix|flag|sr-only", re.I)
_MAX_TITLE = 500
_MAX_HEADINGS = 20
_MAX_PARTS = 100
_KICKER_PARTS = 6


@dataclass(slots=True)
class Statements:
    """The elements that speak about the page, gathered in one pass."""

    meta: dict[str, str] = field(default_factory=dict)
    title: str = ""
    canonical: str | None = None
    headings: list[Element] = field(default_factory=list)
    linked_data: list[str] = field(default_factory=list)
    language: str = ""
    noscript: list[Element] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Headline:
    text: str
    element: Element | None = None
    rivals: tuple[Element, ...] = ()
    """The later `h1` elements that say something else."""


def gather(document: Document) -> Statements:
    found = Statements(language=(document.root and document.root.attr("lang")) or "")
    for element in document.iter_elements(("meta", "link", "script", "title", "h1", "noscript")):
        tag = element.tag
        if tag == "meta":
            if content := element.attr("content"):
                if name := element.attr("property"):
                    found.meta.setdefault(name.lower(), content)
                if name := element.attr("name"):
                    found.meta.setdefault(name.lower(), content)
        elif tag == "script":
            if element.attr("type") == "application/ld+json":
                found.linked_data.append(element.text)
        elif tag == "link":
            if not found.canonical and (element.attr("rel") or "").lower() == "canonical":
                found.canonical = element.attr("href")
        elif tag == "noscript":
            found.noscript.append(element)
        elif tag == "h1":
            found.headings.append(element)
        elif not found.title and element.closest("svg") is None:
            found.title = _title_text(element.text)
    return found


def find_headline(found: Statements) -> Headline:
    """The title, and the heading that shows it: an `h1` may as well hold the site's name or a teaser."""
    stated = [_title_text(found.meta[name]) for name in _TITLE_NAMES if name in found.meta]
    stated = [title for title in (*stated, found.title) if title]
    site = _title_text(found.meta.get("og:site_name", ""))
    title = _without_site(stated[0], site) if stated else ""
    words = set(_words(" ".join(stated)))
    headings = [(_heading_text(heading, title, words), heading) for heading in found.headings[:_MAX_HEADINGS]]
    best, most = -1, 0
    for at, (text, _) in enumerate(headings):
        own = set(_words(text))
        shared = len(own & words) if stated else len(own)
        if shared > most and text != site and shared >= 0.3 * len(own) and len(text) >= 0.4 * len(title):
            best, most = at, shared
    if best < 0:
        return Headline(title)
    title, element = headings[best]
    return Headline(
        title, element, tuple(other for text, other in headings[best:] if text not in ("", title))
    )


def _heading_text(heading: Element, title: str, stated_words: set[str]) -> str:
    """Without a kicker: a part of its own at the start, which is named so or which the page's title lacks."""
    while len(children := [n for n in heading if type(n) is Element or n.text.strip()]) == 1:
        if type(children[0]) is not Element:
            return _title_text(heading.text)
        heading = children[0]
    parts = [part for part in heading if type(part) in (Element, Text)][:_MAX_PARTS]
    texts = [_spaced(part)[:_MAX_TITLE] for part in parts]
    for at, part in enumerate(parts[:-1][:_KICKER_PARTS], 1):
        kicker, rest = _words("".join(texts[:at])), _words("".join(texts[at:]))
        if len(kicker) >= len(rest):
            break
        if type(part) is Element and kicker:
            is_apart = part.tag not in INLINE and stated_words and stated_words.isdisjoint(kicker)
            if is_apart or rest == _words(title) or _KICKER.search(part.attr("class") or ""):
                return _title_text("".join(texts[at:])).lstrip("|:–—- ")
    return _title_text("".join(texts))


def _spaced(part: Node) -> str:
    """A break or a block parts words, and so does a `span` that a style sheet puts on a line of its own."""
    if type(part) is not Element:
        return part.text
    text = " ".join(part.strings) if part.find("br") else part.text
    follows = part.next_sibling
    is_glued = part.tag == "span" and len(text) > 1 and follows is not None and follows.text[:1].isupper()
    return text if part.tag in INLINE and not is_glued else f" {text} "


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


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
