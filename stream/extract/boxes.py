"""The tree of the elements that have prose under them, each weighed by its names and its place."""

from collections.abc import Iterator
from typing import Final, cast

from turbohtml import Element, Node, NodeFilter, NodeIterator, Text

from stream.extract.blocks import HEADINGS, INLINE
from stream.extract.hints import BODY, FURNITURE, LAYOUT, NONE, Hint, hint_of

PROSE_CHARACTERS: Final = 30
# Factors on the prose under an element. None is zero, as a name can mislead.
FURNITURE_TRUST: Final = 0.15
TEASER_TRUST: Final = 0.4
LAYOUT_TRUST: Final = 0.5
ABOVE_HEADLINE_TRUST: Final = 0.5
AROUND_HEADLINE_TRUST: Final = 1.15
BODY_TRUST: Final = 2.0

_MAX_INLINE_DEPTH: Final = 12
_MAX_WRAPPERS: Final = 3
_GROUPS: Final = frozenset({"ul", "ol", "blockquote"})


class Box:
    def __init__(self, element: Element, tag: str, hint: Hint) -> None:
        self.element = element
        self.tag = tag
        self.hint = hint
        self.trust = 1.0
        self.in_body = False
        self.in_layout = False
        #: It comes before the headline.
        self.above = False
        #: Furniture or another article: its prose does not count for the elements above.
        self.apart = False
        #: Characters of prose in its own lines.
        self.own = 0
        self.children: list[Box] = []

    def paragraphs(self) -> "list[Box]":
        """Its own text and its children's, seen through lists and through wrappers of one paragraph."""
        found = [self] if self.own else []
        for child in self.children:
            wrappers = 0
            while not (child.own or child.apart) and len(child.children) == 1 and wrappers < _MAX_WRAPPERS:
                child = child.children[0]
                wrappers += 1
            if child.apart:
                continue
            if child.own:
                found.append(child)
            if child.children and child.tag in _GROUPS:
                found += [item for item in child.children if item.own and not item.apart]
        return found

    def held(self) -> int:
        """Characters of prose in its paragraphs."""
        if not self.children:
            return self.own
        held = 0
        for paragraph in self.paragraphs():
            held += paragraph.own
        return held


def weigh(body: Element, headline: Element | None, titled: set[Node]) -> dict[Node, Box]:
    """The boxes by element, in the page's order. Menus, footers and asides are taken out of `body`.

    `titled` are the elements that hold another headline.
    """
    tree = _Tree(body, headline, titled)
    for element in list(body.iter_elements(("nav", "footer", "aside") if headline else ("nav", "footer"))):
        if element not in tree.around:
            element.extract()
    for node in cast("Iterator[Text]", NodeIterator(body, NodeFilter.SHOW_TEXT)):
        text: str = node.data
        if len(text) >= PROSE_CHARACTERS and (size := len(text.strip())) >= PROSE_CHARACTERS:
            block = _block_of(node)
            if block is not None:
                tree.box_of(block).own += size
    return tree.boxes


class _Tree:
    def __init__(self, body: Element, headline: Element | None, titled: set[Node]) -> None:
        self.boxes: dict[Node, Box] = {body: Box(body, "body", NONE)}
        self.around: set[Node] = {headline, *headline.ancestors} if headline else set()
        self._above: set[Node] = set()
        for element in self.around:
            self._above.update(element.previous_siblings)
        self._titled = titled

    def box_of(self, element: Element) -> Box:
        path: list[Element] = []
        while (box := self.boxes.get(element)) is None:
            path.append(element)
            element = element.parent  # type: ignore[assignment]  # The body ends every path.
        while path:
            box = self._add(path.pop(), box)
        return box

    def _add(self, element: Element, parent: Box) -> Box:
        tag: str = element.tag
        hint = FURNITURE if tag == "a" and "href" in element.attrs else hint_of(element, tag)
        box = self.boxes[element] = Box(element, tag, hint)
        parent.children.append(box)
        box.trust = parent.trust
        box.in_body, box.in_layout, box.above = parent.in_body, parent.in_layout, parent.above
        if element in self.around:
            box.trust *= AROUND_HEADLINE_TRUST
        elif hint >= FURNITURE:
            box.trust *= FURNITURE_TRUST
            box.apart = True
        elif hint == LAYOUT:
            box.trust *= 1.0 if box.in_layout else LAYOUT_TRUST
            box.apart = box.in_layout = True
        elif (tag == "article" and hint != BODY) or element in self._titled:
            box.trust *= TEASER_TRUST if self.around and _has_linked_heading(element) else 1.0
            box.apart = True
        if element in self._above:
            box.trust *= ABOVE_HEADLINE_TRUST
            box.above = True
        if hint == BODY and not box.in_body:
            box.trust *= BODY_TRUST
            box.in_body = True
        return box


def _has_linked_heading(article: Element) -> bool:
    """A link to a place in the page, as the posts of a live report have, does not count."""
    heading = next(article.iter_elements(HEADINGS), None)
    link = heading and (heading.select_one("a") or heading.closest("a"))
    return link is not None and "#" not in (link.attr("href") or "")


def _block_of(text: Text) -> Element | None:
    """The block that a run of text is part of, unless it is a link or a heading."""
    element = text.parent
    for _ in range(_MAX_INLINE_DEPTH):
        if type(element) is not Element:
            break
        tag: str = element.tag
        if tag == "a" or tag in HEADINGS:
            break
        if tag not in INLINE:
            return element
        element = element.parent
    return None
