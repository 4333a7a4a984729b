"""Choose the element that holds the article: the one with most trusted prose, widened to its other parts."""

from collections.abc import Iterable
from typing import Final

from turbohtml import Element, Node

from stream.extract.boxes import Box, weigh
from stream.extract.headline import Headline
from stream.extract.hints import BODY, LAYOUT
from stream.extract.neighbours import choose, other_stories

BESIDE_SHARE: Final = 0.25
SCATTERED_FACTOR: Final = 3
FEWEST_POSTS: Final = 3
LONGEST_INTRODUCTION: Final = 300

_MAX_LEVELS: Final = 12
_MAX_FORKS: Final = 3


class Location:
    def __init__(self, boxes: dict[Node, Box], root: Box, core: Iterable[Box], spine: Iterable[Box]) -> None:
        self.boxes = boxes
        self.root = root.element
        #: The paragraphs that are surely the article's.
        self.core = {box.element for box in core}
        #: The boxes around those, which stay whatever their names say.
        self.spine = set(spine)

    def opening(self) -> list[Box]:
        """The prose between the headline and the sure paragraphs."""
        found: list[Box] = []
        for box in self.boxes.values():
            if box.element in self.core:
                return found
            if box.own and not box.above:
                found.append(box)
        return []


def locate(body: Element, headline: Headline, is_live: bool) -> Location:
    titled = other_stories(headline)
    boxes = weigh(body, headline.element, titled)
    # The posts of a live report are not the neighbours of its summary.
    best = choose(boxes, Headline(headline.text) if is_live else headline, titled)
    if not best.held():
        return Location(boxes, boxes[body], (), ())
    if headline.element and (report := _live_report(body, boxes, best, headline.element, is_live)):
        return report
    lineage = [best, *(boxes[element] for element in best.element.ancestors if element in boxes)]
    root, parts = _widen(lineage)
    core = {paragraph for part in parts for paragraph in part.paragraphs()}
    spine = lineage
    # A listicle has no one container, and is several times what any container holds.
    whole = next(filter(_encloses_article, lineage[lineage.index(root) :]), None)
    inside = _inside(whole) if whole else []
    scattered = {box for box in inside if box.own and box.tag == "p"}
    if whole and sum(box.own for box in scattered) > SCATTERED_FACTOR * sum(box.own for box in core):
        root, core, spine = whole, core | scattered, lineage + inside
    return Location(boxes, root, core, spine)


def _live_report(
    body: Element, boxes: dict[Node, Box], best: Box, headline: Element, is_live: bool
) -> Location | None:
    """A run of posts under the headline, each an `article`, with a time unless the page says it is live."""
    around = list(headline.ancestors)
    posts = [
        box
        for element in body.iter_elements("article")
        if (box := boxes.get(element)) and box.trust >= 1 and not box.above and element not in around
        and (is_live or element.find("time")) and not element.find("h1")
    ]  # fmt: skip
    if len(posts) < FEWEST_POSTS:
        return None
    paths = {element for post in posts for element in post.element.ancestors if element in boxes}
    shared = set(posts[0].element.ancestors).intersection(posts[-1].element.ancestors)
    root = boxes[next(element for element in around if element in shared)]
    in_posts = {box for post in posts for box in _inside(post)}
    # Readers' comments and teasers look the same, but follow an article that stands by itself.
    stands_alone = best.held() > LONGEST_INTRODUCTION or root.element.closest("article") is None
    if not is_live and best not in in_posts and stands_alone:
        return None
    kept = in_posts.union(box for box in _inside(root) if not box.above and not box.in_layout)
    core = [box for box in kept if box.own]
    return Location(boxes, root, core, [*kept, *[boxes[element] for element in paths]])


def _widen(lineage: list[Box]) -> tuple[Box, list[Box]]:
    """Join the other parts of an article that pictures or advertisements have split."""
    best = root = lineage[0]
    parts, forks = [best], 0
    for level, box in enumerate(lineage[1:_MAX_LEVELS]):
        below = lineage[level]
        if below.apart or below.tag == "article" or forks == _MAX_FORKS:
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
    return box.tag, (box.element.attr("class") or "").split()[:1]


def _beside(box: Box, best: Box) -> int:
    """The prose that `box` holds and `best` does not. A list beside an article is one of teasers."""
    others = set(box.paragraphs()).difference(best.paragraphs())
    return sum(paragraph.own for paragraph in others if paragraph.tag != "li")


def _encloses_article(box: Box) -> bool:
    return box.tag == "article" or box.hint == BODY


def _inside(top: Box) -> list[Box]:
    found = [top]
    for box in found:
        found += [child for child in box.children if not child.apart or child.hint == LAYOUT]
    return found
