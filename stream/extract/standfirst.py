"""The summary that stands between a headline and its article."""

import re
from itertools import islice
from typing import Final

from turbohtml import Element

from stream.extract.blocks import one_line
from stream.extract.locate import Location

SHORTEST: Final = 30
LONGEST: Final = 600

_NAME: Final = re.compile(
    r"stand-?first|sub-?(?:title|head)|strapline|summary|synopsis|excerpt|description|key-?points"
    r"|(?<![a-z])(?:dek|deck|lead|lede|intro|sell)(?![a-z])"
)
_COMPARED: Final = 40
_MAX_CANDIDATES: Final = 6


def standfirst_lines(place: Location, headline: Element, description: str, lines: list[str]) -> list[str]:
    """Prose there counts if it is named as a summary, or is what the page gives as its description."""
    candidates = [box.element for box in place.opening()[:_MAX_CANDIDATES] if box.trust >= 1]
    beside = islice((node for node in headline.next_siblings if type(node) is Element), 2)
    subheadings = [element for element in beside if element.tag in ("h2", "h3")]
    described, opening = one_line(description)[:_COMPARED], "\n".join(lines[:_MAX_CANDIDATES])
    found = []
    for element in (*subheadings, *candidates):
        text = one_line(element.text)
        if not SHORTEST <= len(text) <= LONGEST or text[:_COMPARED] in opening or text in found:
            continue
        if element in subheadings or text[:_COMPARED] == described or _is_named(element):
            found.append(text)
    return found


def _is_named(element: Element) -> bool:
    for step in (element, *islice(element.ancestors, 2)):
        if type(step) is Element and _NAME.search(f"{step.attr('class')} {step.attr('data-testid')}".lower()):
            return True
    return False
