"""Choose the element that holds the article: the one with most trusted prose, widened to its other parts."""

from dataclasses import dataclass

from turbohtml import Element

from stream.extract.boxes import Box, weigh
from stream.extract.hints import BODY, LAYOUT

BESIDE_SHARE = 0.25
SCATTERED_FACTOR = 3

_MAX_LEVELS = 12
_MAX_FORKS = 3


@dataclass(frozen=True, slots=True)
class Location:
    root: Element
    core: frozenset[Element] = frozenset()
    """The paragraphs that are surely the article's."""
    spine: frozenset[Element] = frozenset()
    """The elements around those, which stay whatever their names say."""


def locate(body: Element, headline: Element | None) -> Location:
    boxes = weigh(body, headline)
    # Innermost first, so that a tie goes to the tightest element.
    best = max(reversed(boxes.values()), key=lambda box: box.held() * box.trust)
    if not best.held():
        return Location(body)
    lineage = [best, *(boxes[element] for element in best.element.ancestors if element in boxes)]
    root, parts = _widen(lineage)
    core = {paragraph for part in parts for paragraph in part.paragraphs()}
    spine = lineage
    # A listicle or a live report has no one container, and is several times what any container holds.
    whole = next(filter(_encloses_article, lineage[lineage.index(root) :]), None)
    inside = _inside(whole) if whole else []
    scattered = {box for box in inside if box.own and box.element.tag == "p"}
    if whole and sum(box.own for box in scattered) > SCATTERED_FACTOR * sum(box.own for box in core):
        root, core, spine = whole, core | scattered, lineage + inside
    return Location(
        root.element, frozenset(box.element for box in core), frozenset(box.element for box in spine)
    )


def _widen(lineage: list[Box]) -> tuple[Box, list[Box]]:
    """Join the other parts of an article that pictures or advertisements have split."""
    best = root = lineage[0]
    parts, forks = [best], 0
    for level, box in enumerate(lineage[1:_MAX_LEVELS]):
        below = lineage[level]
        if below.apart or below.element.tag == "article" or forks == _MAX_FORKS:
            break
        if len(box.children) > 1 or box.own:
            kin = _kin(box, lineage[level::-1])
            if not forks and _beside(box, best) > BESIDE_SHARE * best.held():
                kin.append(box)
            if kin:
                root = box
                parts += kin
            forks += 1
    return root, parts


def _kin(box: Box, path: list[Box]) -> list[Box]:
    """Parts come from one template: they lie at the same depth, with the same name or on a like path."""
    found = [(box, True)]
    for step in path:
        shape = _shape(step)
        found = [
            (child, alike and _shape(child) == shape)
            for parent, alike in found
            for child in parent.children
            if not child.apart and child is not step
        ]
    named = bool(shape[1])
    return [part for part, alike in found if alike or (named and _shape(part) == shape)]


def _shape(box: Box) -> tuple[str, list[str]]:
    return box.element.tag, (box.element.attr("class") or "").split()[:1]


def _beside(box: Box, best: Box) -> int:
    """The prose that `box` holds and `best` does not. A list beside an article is one of teasers."""
    others = set(box.paragraphs()).difference(best.paragraphs())
    return sum(paragraph.own for paragraph in others if paragraph.element.tag != "li")


def _encloses_article(box: Box) -> bool:
    return box.element.tag == "article" or box.hint == BODY


def _inside(top: Box) -> list[Box]:
    found = [top]
    for box in found:
        found += [child for child in box.children if not child.apart or child.hint == LAYOUT]
    return found
