"""Tell the article under the headline from a longer neighbour: the next story, a slideshow, teasers."""

import re
from typing import Final

from turbohtml import Element, Node

from stream.extract.boxes import Box
from stream.extract.headline import Headline

#: Less prose than this under the headline may be a standfirst or a caption.
LEAST_ARTICLE: Final = 150
SURE_ARTICLE: Final = 300
#: An article repeats at least this share of its headline's words.
LEAST_ECHO: Final = 0.4

_STEM: Final = re.compile(r"\b\w{4,5}")
_MAX_TRIED: Final = 5


def other_stories(headline: Headline) -> set[Node]:
    """The largest elements that hold another `h1` and not the headline."""
    if headline.element is None or not headline.rivals:
        return set()
    around = set(headline.element.ancestors)
    return {
        branch
        for rival in headline.rivals
        for branch in rival.ancestors
        if branch not in around and branch.parent in around
    }


def choose(boxes: dict[Node, Box], headline: Headline, titled: set[Node]) -> Box:
    """The box with most trusted prose, unless the headline's own story stands before it."""
    weights = [(box.held(), box) for box in boxes.values()]
    best = _heaviest(weights)
    if headline.element is None:
        return best
    taken, lineage = set(best.paragraphs()), _lineage(best)
    earlier = []
    for held, box in weights:
        if box is best:
            break
        if held >= LEAST_ARTICLE and box.trust >= 1 and not box.above and taken.isdisjoint(box.paragraphs()):
            earlier.append((held, box))
    own = [pair for pair in earlier[:_MAX_TRIED] if _is_neighbour(best, pair[1], headline, titled)]
    if not own:
        return best
    # Between the two there may be more neighbours, so the story is the part that follows the headline.
    parting = next(
        step
        for step in (own[0][1].element, *own[0][1].element.ancestors)
        if step in lineage or step.parent in lineage
    )
    first = _heaviest([pair for pair in own if parting in _lineage(pair[1])])
    for element in (lineage - _lineage(first)) | ({parting} - lineage):
        boxes[element].apart = True
    return first


def _lineage(box: Box) -> set[Node]:
    return {box.element, *box.element.ancestors}


def _heaviest(weights: list[tuple[int, Box]]) -> Box:
    """A tie goes to the tightest element."""
    most, best = -1.0, weights[0][1]
    for held, box in weights:
        if held * box.trust >= most:
            most, best = held * box.trust, box
    return best


def _is_neighbour(later: Box, first: Box, headline: Headline, titled: set[Node]) -> bool:
    assert headline.element is not None
    lineage = _lineage(later)
    if any(_opens_with_headline(branch, later) for branch in titled & lineage):
        return True
    # Advertisements split an article into runs of paragraphs, and a later run may stray from the headline.
    heads = set(headline.element.ancestors)
    is_apart = not (_lineage(first) & heads) <= lineage
    is_run = sum([child.own for child in later.children]) + later.own > later.held() / 2
    if is_run and not is_apart:
        return False
    stems = set(_STEM.findall(headline.text.lower()))
    echo, later_echo = _echo(stems, first), _echo(stems, later)
    if echo >= LEAST_ECHO and later_echo <= echo / 2:
        return True
    article = headline.element.closest("article")
    if article is None or article in lineage or first.element.closest("article") != article:
        return False
    is_whole = first.held() >= SURE_ARTICLE and len(first.paragraphs()) > 1
    return is_whole and (echo >= later_echo or later.element.closest("article") is not None)


def _opens_with_headline(branch: Node, box: Box) -> bool:
    """Some sites use `h1` for the subheadings within an article."""
    paragraph: Element = box.paragraphs()[0].element
    for element in branch.iter_elements(("h1", paragraph.tag), include_self=True):
        if element.tag == "h1" or element == paragraph:
            return element != paragraph
    return False


def _echo(stems: set[str], box: Box) -> float:
    text = " ".join([paragraph.element.text for paragraph in box.paragraphs()]).lower()
    return sum([stem in text for stem in stems]) / len(stems) if stems else 0.0
