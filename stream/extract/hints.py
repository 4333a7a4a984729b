"""What an element's tag and names say about its part in the page."""

import re
from enum import IntEnum

from turbohtml import Element

MAX_TABLE_ROWS = 50
FOLDED_PARAGRAPHS = 3


class Hint(IntEnum):
    NONE = 0
    BODY = 1
    LAYOUT = 2
    """Furniture inside an article, but its name is also given to elements around one, such as "ad-layout"."""
    FURNITURE = 3
    """Whatever surrounds or interrupts an article: menus, teasers, captions, comments."""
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
        disclaimer copyright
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
        nav navigation pagination pager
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


class Hints:
    """Judges the elements of one page, where the same names come up again and again."""

    def __init__(self) -> None:
        self._by_names: dict[tuple[str | None, ...], Hint] = {(None, None, None, None): Hint.NONE}

    def of(self, element: Element) -> Hint:
        tag = element.tag
        if tag in _FURNITURE_TAGS or (tag == "tbody" and _is_huge(element)):
            return Hint.FURNITURE
        if tag == "figure" and not element.select_one("blockquote, table"):
            return Hint.FURNITURE
        if not element.attrs:
            return Hint.NONE
        attr = element.attr
        if attr("itemprop") == "articleBody":
            return Hint.BODY
        if (style := attr("style")) and _HIDDEN_STYLE.search(style) and not _is_folded_text(element):
            return Hint.HIDDEN
        if attr("role") in _FURNITURE_ROLES:
            return Hint.FURNITURE
        names = attr("class"), attr("id"), attr("data-testid"), attr("data-component")
        hint = self._by_names.get(names)
        if hint is None:
            hint = self._by_names[names] = _judge_names(" ".join(filter(None, names))[:_MAX_NAMES])
        return Hint.NONE if hint is Hint.HIDDEN and _is_folded_text(element) else hint


def _is_folded_text(hidden: Element) -> bool:
    """The rest of an article often waits behind "Show more" or a meter."""
    return sum(type(child) is Element and child.tag == "p" for child in hidden) >= FOLDED_PARAGRAPHS


def _is_huge(table_body: Element) -> bool:
    return sum(type(row) is Element for row in table_body) > MAX_TABLE_ROWS


def _words(names: str) -> list[str]:
    """Split "relatedStories c-ad_slot2" into its lower-case words."""
    if not names.islower():
        names = _HUMP.sub(lambda hump: " " + hump[0], names)
    return names.encode().translate(_LETTERS).decode().split()


def _judge_names(names: str) -> Hint:
    if _TELLING_WORDS.isdisjoint(_words(names)):
        return Hint.NONE
    hint = Hint.NONE
    for name in names.split():
        words = _words(name)
        # Utility classes such as "print:hidden" style an element and do not name it.
        if ":" in name or "[" in name or not _DESCRIBING.isdisjoint(words):
            continue
        joined = "".join(words)
        if joined in _HIDDEN_NAMES and ":" not in names:  # "hidden md:block" shows on most screens.
            return Hint.HIDDEN
        if joined.startswith(_POPUP_WORDS) and joined.endswith(("text", "content", "body", "block")):
            return Hint.HIDDEN
        if not _FURNITURE_WORDS.isdisjoint(words):
            hint = Hint.FURNITURE
        elif not _LAYOUT_WORDS.isdisjoint(words):
            hint = max(hint, Hint.LAYOUT)
        elif joined.endswith(_BODY_ENDINGS):
            return Hint.BODY
    return hint
