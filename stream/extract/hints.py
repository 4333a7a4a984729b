"""What an element's tag and names say about its part in the page."""

import re
from enum import IntEnum

from turbohtml import Element

MAX_TABLE_ROWS = 50


class Hint(IntEnum):
    NONE = 0
    BODY = 1
    FURNITURE = 2
    """Whatever surrounds or interrupts an article: menus, teasers, captions, comments."""
    HIDDEN = 3


_FURNITURE_TAGS = frozenset({"aside", "footer", "nav", "dialog", "figcaption", "menu"})
_FURNITURE_ROLES = frozenset({"complementary", "contentinfo", "navigation", "dialog", "alertdialog", "banner"})
_FURNITURE_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        ad ads advert advertisement advertising sponsor promo promos promotion banner cta
        outbrain taboola newsletter newsletters subscribe signup login register donate
        related recommended recommendations recirc recirculation trending popular readmore
        comment comments commentlist disqus respond reply replies
        share shares sharing sharedaddy follow toolbar tools
        caption captions credit credits gallery slideshow carousel slider lightbox player
        byline author authors bio meta timestamp date tags breadcrumb breadcrumbs
        sidebar rail footer nav navigation navbar menu pagination pager ticker
        cookie cookies consent gdpr modal popup disclaimer copyright
        """,
    )
)
# "has-sidebar" describes a layout, and "tag-ads" or "category-promos" an article.
_DESCRIBING = frozenset({"has", "with", "no", "not", "is", "tag", "category", "enable", "enabled", "without"})
_BODY = re.compile(r"(?:(?:article|story|entry|post|news|blog) ?(?:body|content|text)|body ?(?:text|copy))$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDDEN_STYLE = re.compile(r"display: ?none", re.IGNORECASE)
_HIDDEN_NAME = re.compile(
    r"(?:sr-only|visually-?hidden|screen-reader-text|hidden"
    r"|(?:tooltip|popover|rollover|hovercard)\S*(?:text|content|body|block))$"
)
_MAX_NAMES = 300


class Hints:
    """Judges the elements of one page, where the same names come up again and again."""

    def __init__(self) -> None:
        self._by_names: dict[tuple[str | None, ...], Hint] = {(None, None, None, None): Hint.NONE}

    def of(self, element: Element) -> Hint:
        tag = element.tag
        if tag in _FURNITURE_TAGS or (tag == "tbody" and _is_huge(element)):
            return Hint.FURNITURE
        if not element.attrs:
            return Hint.NONE
        attr = element.attr
        if attr("itemprop") == "articleBody":
            return Hint.BODY
        if (style := attr("style")) and _HIDDEN_STYLE.search(style):
            return Hint.HIDDEN
        if attr("role") in _FURNITURE_ROLES:
            return Hint.FURNITURE
        names = attr("class"), attr("id"), attr("data-testid"), attr("data-component")
        hint = self._by_names.get(names)
        if hint is None:
            hint = self._by_names[names] = _judge_names(" ".join(filter(None, names))[:_MAX_NAMES])
        return hint


def _is_huge(table_body: Element) -> bool:
    return sum(type(row) is Element for row in table_body) > MAX_TABLE_ROWS


def _judge_names(names: str) -> Hint:
    hint = Hint.NONE
    for name in names.split():
        # Utility classes such as "print:hidden" style an element and do not name it.
        if ":" in name or "[" in name:
            continue
        if _HIDDEN_NAME.match(name) and ":" not in names:
            return Hint.HIDDEN
        phrase = " ".join(_WORD.findall(name)).lower()
        words = phrase.split()
        if not _FURNITURE_WORDS.isdisjoint(words) and _DESCRIBING.isdisjoint(words):
            hint = Hint.FURNITURE
        elif _BODY.search(phrase):
            return Hint.BODY
    return hint
