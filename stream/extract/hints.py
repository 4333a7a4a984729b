"""What an element's tag and names say about its part in the page."""

import re
from functools import lru_cache
from string import ascii_letters, whitespace
from typing import Final

from turbohtml import Element

MAX_TABLE_ROWS: Final = 50
FOLDED_PARAGRAPHS: Final = 3

#: Plain numbers, in rising order of distrust: reading a member of an enum costs more than a function call.
Hint = int
NONE: Final = 0
BODY: Final = 1
#: Furniture inside an article, but its name is also given to elements around one, such as "ad-layout".
LAYOUT: Final = 2
#: Whatever surrounds or interrupts an article: menus, teasers, captions, comments.
FURNITURE: Final = 3
HIDDEN: Final = 4

_FURNITURE_TAGS: Final = frozenset({"aside", "footer", "nav", "dialog", "figcaption", "menu"})
_FURNITURE_ROLES: Final = frozenset(
    {"complementary", "contentinfo", "navigation", "dialog", "alertdialog", "banner"}
)
_FURNITURE_WORDS: Final = frozenset(
    re.findall(
        r"\w+",
        """
        comment comments commentlist disqus respond reply replies outbrain taboola
        related recommended recommendations recirc recirculation trending popular readmore
        promo promos promotion cta signup login register donate caption captions credit credits
        byline bio breadcrumb breadcrumbs footer navbar menu cookie cookies consent gdpr modal popup
        disclaimer disclosure copyright pullquote biography feedback
        """,
    )
)
_LAYOUT_WORDS: Final = frozenset(
    re.findall(
        r"\w+",
        """
        sidebar rail gallery slideshow carousel slider lightbox player ticker
        ad ads advert advertisement advertising sponsor banner newsletter newsletters subscribe
        share shares sharing sharedaddy follow toolbar tools author authors meta timestamp date tags
        nav navigation pagination pager video audio podcast poll quiz affiliate subscription
        contributor topics cutline teasers readnext mostread
        """,
    )
)
# "has-sidebar" describes a layout, and "tag-ads" or "category-promos" an article.
_DESCRIBING: Final = frozenset(
    {"has", "with", "no", "not", "is", "tag", "category", "enable", "enabled", "without"}
)
_TEXT_WORDS: Final = ("article", "story", "entry", "post", "news", "blog", "body")
_BODY_ENDINGS: Final = tuple(
    text + part for text in _TEXT_WORDS for part in ("body", "content", "text", "copy")
)
_POPUP_WORDS: Final = ("tooltip", "popover", "rollover", "hovercard")
_HIDDEN_NAMES: Final = frozenset({"hidden", "sronly", "visuallyhidden", "screenreadertext"})
_TELLING_WORDS: Final = _FURNITURE_WORDS.union(
    _LAYOUT_WORDS, _TEXT_WORDS, _BODY_ENDINGS, _POPUP_WORDS, _HIDDEN_NAMES, ("sr", "reader")
)
_HUMP: Final = re.compile(r"([A-Z](?<=[a-z].)[A-Z]*[a-z]*)")
_SPELLING: Final = bytes(
    ord(sign.lower() if sign in ascii_letters + ":[" else "\n" if sign in whitespace else " ")
    for sign in map(chr, range(256))
)
_HIDDEN_STYLE: Final = re.compile(r"display: ?none", re.IGNORECASE)
_MAX_NAMES: Final = 300
_OTHER_NAMES: Final = ("id", "data-testid", "data-component")
_HAS_OTHER_HINTS: Final = ", ".join(f"[{name}]" for name in (*_OTHER_NAMES, "style", "role", "itemprop"))
_TELLING_TAGS: Final = _FURNITURE_TAGS | {"tbody", "figure"}


def hint_of(element: Element, tag: str) -> Hint:
    if tag in _TELLING_TAGS and _is_furniture(element, tag):
        return FURNITURE
    names: str | None = element.attr("class")
    if element.matches(_HAS_OTHER_HINTS):  # Most elements have at most a class.
        if element.attr("itemprop") == "articleBody":
            return BODY
        style = element.attr("style")
        if style and _HIDDEN_STYLE.search(style) and not _is_folded_text(element):
            return HIDDEN
        if element.attr("role") in _FURNITURE_ROLES:
            return FURNITURE
        for name in _OTHER_NAMES:
            if stated := element.attr(name):
                names = f"{names} {stated}" if names else stated
    if not names:
        return NONE
    hint = judge_names(names[:_MAX_NAMES])
    return NONE if hint == HIDDEN and _is_folded_text(element) else hint


def _is_furniture(element: Element, tag: str) -> bool:
    if tag == "tbody":
        return sum([type(row) is Element for row in element]) > MAX_TABLE_ROWS
    return tag != "figure" or element.select_one("blockquote, table") is None


def _is_folded_text(hidden: Element) -> bool:
    """The rest of an article often waits behind "Show more" or a meter."""
    return sum(type(child) is Element and child.tag == "p" for child in hidden) >= FOLDED_PARAGRAPHS


def _spelled_out(names: str) -> str:
    """Turn "relatedStories c-ad_slot2" into "related stories" and "c ad slot", a name a line."""
    if not names.islower():
        names = "-".join(_HUMP.split(names))
    return names.encode().translate(_SPELLING).decode()


@lru_cache(maxsize=20_000)
def judge_names(names: str) -> Hint:
    """The same names come up again and again, in one page and in the next from its site."""
    names = _spelled_out(names)
    if _TELLING_WORDS.isdisjoint(names.split()):
        return NONE
    hint = NONE
    for name in names.split("\n"):
        words = name.split()
        # Utility classes such as "print:hidden" style an element and do not name it.
        if (
            _TELLING_WORDS.isdisjoint(words)
            or ":" in name
            or "[" in name
            or not _DESCRIBING.isdisjoint(words)
        ):
            continue
        joined = "".join(words)
        if joined in _HIDDEN_NAMES and ":" not in names:  # "hidden md:block" shows on most screens.
            return HIDDEN
        if joined.startswith(_POPUP_WORDS) and joined.endswith(("text", "content", "body", "block")):
            return HIDDEN
        if not _FURNITURE_WORDS.isdisjoint(words):
            hint = FURNITURE
        elif not _LAYOUT_WORDS.isdisjoint(words):
            hint = max(hint, LAYOUT)
        elif joined.endswith(_BODY_ENDINGS):
            return BODY
    return hint
