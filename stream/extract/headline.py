"""A page's headline, without the site's name or a kicker."""

import re
from typing import Final

from turbohtml import Element, Node, Text

from stream.extract.blocks import INLINE, one_line
from stream.extract.metadata import Metadata

_TITLE_NAMES: Final = ("og:title", "twitter:title")
_SEPARATOR: Final = re.compile(r" (?:[|–—·•»-]|::) ")
_WORD: Final = re.compile(r"\w+")
_KICKER: Final = re.compile(
    r"kicker|eyebrow|overline|label|badge|categor|section|topic|prefix|flag|sr-only", re.I
)
_MAX_TITLE: Final = 500
_MAX_HEADINGS: Final = 20
_MAX_PARTS: Final = 100
_KICKER_PARTS: Final = 6


class Headline:
    def __init__(self, text: str, element: Element | None = None, rivals: tuple[Element, ...] = ()) -> None:
        self.text = text
        self.element = element
        #: The later `h1` elements that say something else.
        self.rivals = rivals


def find_headline(metadata: Metadata) -> Headline:
    """The title, and the heading that shows it: an `h1` may as well hold the site's name or a teaser."""
    stated = [_title_text(metadata.meta(name)) for name in _TITLE_NAMES]
    stated = [title for title in (*stated, _title_text(metadata.title)) if title]
    site = _title_text(metadata.meta("og:site_name"))
    title = _without_site(stated[0], site) if stated else ""
    if len(metadata.headings) == 1 and title not in ("", site):
        only = metadata.headings[0]
        if len(only) == 1 and only.text.strip() == title:  # The usual case.
            return Headline(title, only)
    words = set(_words(" ".join(set(stated))))
    headings = [
        (_heading_text(heading, title, words), heading) for heading in metadata.headings[:_MAX_HEADINGS]
    ]
    best, most = -1, 0
    for at, (text, _) in enumerate(headings):
        own = set(_words(text))
        shared = len(own & words) if stated else len(own)
        if shared > most and text != site and shared >= 0.3 * len(own) and len(text) >= 0.4 * len(title):
            best, most = at, shared
    if best < 0:
        return Headline(title)
    title, element = headings[best]
    rivals = tuple(other for text, other in headings[best:] if text not in ("", title))
    return Headline(title, element, rivals)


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
