"""The tree of the elements that have prose under them, each weighed by its names and its place."""

from collections.abc import Iterator
from typing import cast

from msgspec import Struct
from turbohtml import Element, Node, NodeFilter, NodeIterator, Text

from stream.extract.blocks import HEADINGS, INLINE
from stream.extract.hints import BODY, FURNITURE, LAYOUT, NONE, Hint, hint_of

PROSE_CHARACTERS = 30
# Factors on the prose under an element. None is zero, as a name can mislead.
FURNITURE_TRUST = 0.15
TEASER_TRUST = 0.4
LAYOUT_TRUST = 0.5
ABOVE_HEADLINE_TRUST = 0.5
AROUND_HEADLINE_TRUST = 1.15
BODY_TRUST = 2.0

_MAX_INLINE_DEPTH = 12
_MAX_WRAPPERS = 3
_GROUPS = frozenset({"ul", "ol", "blockquote"})


class Box(Struct, eq=False, gc=False):
    element: Element
    trust: float = 1.0
    in_body: bool = False
    in_layout: bool = False
    hint: Hint = NONE
    above: bool = False
    """It comes before the headline."""
    apart: bool = False
    """Furniture or another article: its prose does not count for the elements above."""
    own: int = 0
    """Characters of prose in its own lines."""
    children: "list[Box]" = []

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
            if child.children and child.element.tag in _GROUPS:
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
    around: set[Node] = {headline, *headline.ancestors} if headline else set()
    above = {sibling for element in around for sibling in element.previous_siblings}
    for element in list(body.iter_elements(("nav", "footer", "aside") if headline else ("nav", "footer"))):
        if element not in around:
            element.extract()
    boxes: dict[Node, Box] = {body: Box(body)}

    def add(element: Element, parent: Box) -> Box:
        tag = element.tag
        hint = FURNITURE if tag == "a" else hint_of(element)
        box = boxes[element] = Box(
            element, parent.trust, parent.in_body, parent.in_layout, hint, parent.above
        )
        parent.children.append(box)
        if element in around:
            box.trust *= AROUND_HEADLINE_TRUST
        elif hint >= FURNITURE:
            box.trust *= FURNITURE_TRUST
            box.apart = True
        elif hint == LAYOUT:
            box.trust *= 1 if box.in_layout else LAYOUT_TRUST
            box.apart = box.in_layout = True
        elif (tag == "article" and hint != BODY) or element in titled:
            box.trust *= TEASER_TRUST if headline and has_linked_heading(element) else 1
            box.apart = True
        if element in above:
            box.trust *= ABOVE_HEADLINE_TRUST
            box.above = True
        if hint == BODY and not box.in_body:
            box.trust *= BODY_TRUST
            box.in_body = True
        return box

    for element, size in _prose(body):
        path = []
        while element not in boxes:
            path.append(element)
            element = element.parent  # type: ignore[assignment]  # The body ends every path.
        box = boxes[element]
        while path:
            box = add(path.pop(), box)
        box.own += size
    return boxes


def has_linked_heading(article: Element) -> bool:
    """A link to a place in the page, as the posts of a live report have, does not count."""
    heading = next(article.iter_elements(HEADINGS), None)
    link = heading and (heading.find("a") or heading.closest("a"))
    return link is not None and "#" not in (link.attr("href") or "")


def _prose(body: Element) -> Iterator[tuple[Element, int]]:
    """The long runs of text outside links and headings, each with the block that it is part of."""
    for node in cast("Iterator[Text]", NodeIterator(body, NodeFilter.SHOW_TEXT)):
        if len(text := node.data) >= PROSE_CHARACTERS and (size := len(text.strip())) >= PROSE_CHARACTERS:
            element = node.parent
            for _ in range(_MAX_INLINE_DEPTH):
                if type(element) is not Element or (tag := element.tag) == "a" or tag in HEADINGS:
                    break
                if tag not in INLINE:
                    yield element, size
                    break
                element = element.parent
