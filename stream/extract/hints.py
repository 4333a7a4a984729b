"""What an element's tag and names say about its part in the page."""

import re
from functools import lru_cache

from turbohtml import Element

MAX_TABLE_ROWS = 50
FOLDED_PARAGRAPHS = 3

#: Plain numbers, in rising order of distrust: reading a member of an enum costs more than a function call.
Hint = int
NONE, BODY = 0, 1
#: Furniture inside an article, but its name is also given to elements around one, such as "ad-layout".
LAYOUT = 2
#: Whatever surrounds or interrupts an article: menus, teasers, captions, comments.
FURNITURE = 3
HIDDEN = 4

_FURNITURE_TAGS = frozenset({"aside", "footer", "nav", "dialog", "figcaption", "menu"})
_FURNITURE_ROLES = frozenset(
    {"complementary", "contentinfo", "navigation", "dialog", "alertdialog", "banner"}
)
_FURNITURE_WORDS = frozenset(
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
_LAYOUT_WORDS = frozenset(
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
_DESCRIBING = frozenset({"has", "with", "no", "not", "is", "tag", "category", "enable", "enabled", "without"})
_TEXT_WORDS = ("article", "story", "entry", "post", "news", "blog", "body")
_BODY_ENDINGS = tuple(text + part for text in _TEXT_WORDS for part in ("body", "content", "text", "copy"))
_POPUP_WORDS = ("tooltip", "popover", "rollover", "hovercard")
_HIDDEN_NAMES = frozenset({"hidden", "sronly", "visuallyhidden", "screenreadertext"})
_TELLING_WORDS = _FURNITURE_WORDS.union(
    _LAYOUT_WORDS, _TEXT_WORDS, _BODY_ENDINGS, _POPUP_WORDS, _HIDDEN_NAMES, ("sr", "reader")
)
_HUMP = re.compile(r"[A-Z](?<=[a-z].)")
_LETTERS = bytes(ord(chr(byte).lower()) if bytes([byte]).isalpha() else ord(" ") for byte in range(256))
_HIDDEN_STYLE = re.compile(r"display: ?none", re.IGNORECASE)
_MAX_NAMES = 300
_OTHER_NAMES = ("id", "data-testid", "data-component")
_TELLING_TAGS = _FURNITURE_TAGS | {"tbody", "figure"}


def hint_of(element: Element) -> Hint:
    if element.tag in _TELLING_TAGS and _is_furniture(element):
        return FURNITURE
    count = len(element.attrs)
    if not count:
        return NONE
    names = element.attr("class")
    if count > 1 or names is None:  # Most elements have at most a class.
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


def _is_furniture(element: Element) -> bool:
    if element.tag == "tbody":
        return sum([type(row) is Element for row in element]) > MAX_TABLE_ROWS
    return element.tag != "figure" or not any(element.iter_elements(("blockquote", "table")))


def _is_folded_text(hidden: Element) -> bool:
    """The rest of an article often waits behind "Show more" or a meter."""
    return sum(type(child) is Element and child.tag == "p" for child in hidden) >= FOLDED_PARAGRAPHS


def _words(names: str) -> list[str]:
    """Split "relatedStories c-ad_slot2" into its lower-case words."""
    if not names.islower():
        names = _HUMP.sub(lambda hump: " " + hump[0], names)
    return names.encode().translate(_LETTERS).decode().split()


@lru_cache(maxsize=20_000)
def judge_names(names: str) -> Hint:
    """The same names come up again and again, in one page and in the next from its site."""
    if _TELLING_WORDS.isdisjoint(_words(names)):
        return NONE
    hint = NONE
    for name in names.split():
        words = _words(name)
        # Utility classes such as "print:hidden" style an element and do not name it.
        if ":" in name or "[" in name or not _DESCRIBING.isdisjoint(words):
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
