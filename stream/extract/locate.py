"""Find the element that holds the article, from where the page's prose lies."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Element, Text

from stream.extract.blocks import HEADINGS, INLINE
from stream.extract.hints import Hint, Hints

PROSE_CHARACTERS = 30
# Factors on the prose under an element. None is zero, as a name can mislead.
FURNITURE_TRUST = 0.15
OTHER_ARTICLE_TRUST = 0.4
BODY_TRUST = 2.0
HEADLINE_TRUST = 1.15

_MAX_INLINE_DEPTH = 12
_MAX_WRAPPERS = 3
_MAX_WIDENING = 4


@dataclass(slots=True, eq=False)
class Box:
    """An element with prose somewhere under it."""

    element: Element
    trust: float = 1.0
    apart: bool = False
    """Furniture or another article: its prose does not count for the elements above."""
    in_body: bool = False
    in_furniture: bool = False
    own: int = 0
    """Characters of prose in its own lines."""
    held: int = 0
    """Characters of prose in its paragraphs."""
    children: "list[Box]" = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Location:
    root: Element
    core: frozenset[Element] = frozenset()
    """The paragraphs that are surely the article's."""
    spine: frozenset[Element] = frozenset()
    """The elements around those, which stay whatever their names say."""
    in_furniture: bool = False


def locate(body: Element, headline: Element | None, hints: Hints) -> Location:
    boxes = _weigh(body, headline, hints)
    # Innermost first, so that a tie goes to the tightest element.
    best = max(reversed(boxes.values()), key=lambda box: box.held * box.trust)
    if not best.held:
        return Location(body)
    above = [boxes[element] for element in best.element.ancestors if type(element) is Element and element in boxes]
    root, parts = _widen(best, above)
    core = frozenset(paragraph.element for part in parts for paragraph in _paragraphs(part))
    spine = frozenset(box.element for box in (best, *above))
    return Location(root.element, core, spine, best.in_furniture)


def _weigh(body: Element, headline: Element | None, hints: Hints) -> dict[Element, Box]:
    """Build the tree of boxes, parents first."""
    around_headline = {headline, *headline.ancestors} if headline else set()
    boxes = {body: Box(body)}

    def add(element: Element, parent: Box) -> Box:
        box = boxes[element] = Box(element, parent.trust, False, parent.in_body, parent.in_furniture)
        parent.children.append(box)
        hint, tag = hints.of(element), element.tag
        if element in around_headline:
            box.trust *= HEADLINE_TRUST
        elif hint >= Hint.FURNITURE or tag == "a":
            box.trust *= FURNITURE_TRUST
            box.apart = box.in_furniture = True
        elif tag == "article" and hint is not Hint.BODY:
            box.apart = True
            if headline and element.select_one("h1 a, h2 a, h3 a, a h2, a h3"):
                box.trust *= OTHER_ARTICLE_TRUST
        if hint is Hint.BODY and not box.in_body:
            box.trust *= BODY_TRUST
            box.in_body = True
        return box

    for element, size in _prose(body):
        path = []
        while element not in boxes:
            path.append(element)
            element = element.parent  # type: ignore[assignment]  # The body ends every path.
        box = boxes[element]
        for step in reversed(path):
            box = add(step, box)
        box.own += size
    for box in boxes.values():
        box.held = sum(paragraph.own for paragraph in _paragraphs(box)) if box.children else box.own
    return boxes


def _prose(body: Element) -> Iterator[tuple[Element, int]]:
    """The long runs of text outside links and headings, each with the block that it is part of."""
    for node in body.descendants:
        if type(node) is not Text or (size := len(node.data.strip())) < PROSE_CHARACTERS:
            continue
        element = node.parent
        for _ in range(_MAX_INLINE_DEPTH):
            if type(element) is not Element or (tag := element.tag) == "a" or tag in HEADINGS:
                break
            if tag not in INLINE:
                yield element, size
                break
            element = element.parent


def _paragraphs(box: Box) -> list[Box]:
    """The box's own text and its children's, seen through wrappers of one paragraph."""
    found = [box] if box.own else []
    for child in box.children:
        for _ in range(_MAX_WRAPPERS):
            if child.apart or child.own or len(child.children) != 1:
                break
            child = child.children[0]
        if child.own and not child.apart:
            found.append(child)
    return found


def _widen(best: Box, above: list[Box]) -> tuple[Box, list[Box]]:
    """Join the other parts of an article that pictures or advertisements have split."""
    root, parts, below = best, [best], best
    shape = _shape(best)
    for level, box in enumerate(above[:_MAX_WIDENING]):
        if below.apart or below.element.tag == "article":
            break
        # The parts come from one template, so they lie at the same depth and bear the same name.
        kin = [child for child in box.children if child is not below and not child.apart]
        for _ in range(level):
            kin = [child for cousin in kin for child in cousin.children if not child.apart]
        kin = [part for part in kin if part.held and _shape(part) == shape and (shape[1] or level == 0)]
        if level == 0 and box.held - best.own > best.held / 4:
            kin.append(box)
        if kin:
            root = box
            parts += kin
        below = box
    return root, parts


def _shape(box: Box) -> tuple[str, list[str]]:
    return box.element.tag, (box.element.attr("class") or "").split()[:1]
