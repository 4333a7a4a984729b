"""The article's lines: those of its element, less what publishers put between and around them."""

import re

from turbohtml import Element

from stream.extract.blocks import HEADINGS, Block, read_blocks
from stream.extract.hints import FURNITURE, HIDDEN, NONE, Hint, hint_of
from stream.extract.locate import locate

MAX_LINKED_SHARE = 0.8

_POINTER = re.compile(
    r"\W{0,9}(?:(?:read (?:more|also|next)|also read|see also|related(?: \w+)?|more|watch|recommended"
    r"|(?:photo|image|picture)(?: credit| source)?s?) ?(?:[:|»]| [–—-] )"
    r"|(?:advertisement|sponsored|(?:story|article) continues (?:below|after).{0,20})\W*$)",
    re.IGNORECASE,
)
_CALL = (
    r"(?:please )?(?:(?:sign up|subscribe) (?:for|to|here|now|today)|click here"
    r"|(?:follow|like|join|find|email|contact) us\b"
    r"|follow .{0,40}(?:@\w| on (?:twitter|x|facebook|instagram)\b)"
    r"|share (?:it|this)\b|download (?:our|the) .{0,30}app\b)"
)
_RIGHTS = "all rights reserved"
_OPENING_APPEAL = re.compile(rf"\W{{0,9}}{_CALL}|{_RIGHTS}|(?:copyright )?©", re.IGNORECASE)
_LATER_APPEAL = re.compile(rf"[.?!] {_CALL}", re.IGNORECASE)
_APPEAL_LENGTH = 300
_EDGE_LINES = 4
_FLOWING = frozenset({"p", "li", "blockquote", "pre", "tr", "h2", "h3", "h4"})


def article_lines(body: Element, headline: Element | None, title: str) -> list[str]:
    place = locate(body, headline)

    def judge(element: Element) -> Hint:
        if element in place.spine:
            return NONE
        tag = element.tag
        if tag in HEADINGS:  # Its id is a slug of its words, so its names say nothing.
            return HIDDEN if element == headline else NONE
        if tag in ("form", "header"):
            return FURNITURE
        return hint_of(element)

    blocks = _without_pointers(read_blocks(place.root, judge), title)
    return [block.text for block in _trim(blocks, place.core)]


def without_appeals(lines: list[str]) -> list[str]:
    """Drop "Sign up for our newsletter" and its like."""
    last = len(lines) - _EDGE_LINES
    return [
        line
        for at, line in enumerate(lines)
        if len(line) > _APPEAL_LENGTH
        or not (_OPENING_APPEAL.match(line) or (not 0 < at < last and _holds_appeal(line)))
    ]


def _holds_appeal(line: str) -> bool:
    return _RIGHTS in line.lower() or _LATER_APPEAL.search(line) is not None


def _without_pointers(blocks: list[Block], title: str) -> list[Block]:
    """Drop the lines that lead elsewhere, and the heading of a list of them."""
    kept: list[Block] = []
    for at, block in enumerate(blocks):
        if block.text == title or (block.linked and _is_link(block)) or _POINTER.match(block.text):
            continue
        if block.element.tag not in HEADINGS or sum(map(_is_link, blocks[at + 1 : at + 3])) < 2:
            kept.append(block)
    return kept


def _is_link(block: Block) -> bool:
    return block.linked >= MAX_LINKED_SHARE * len(block.text)


def _trim(blocks: list[Block], core: frozenset[Element]) -> list[Block]:
    """Keep the sure paragraphs, what lies between them, and the text that flows on from them."""
    inside = [at for at, block in enumerate(blocks) if block.element in core]
    if not inside:
        return blocks
    start, end = inside[0], inside[-1] + 1
    while start and blocks[start - 1].element.tag in _FLOWING:
        start -= 1
    while end < len(blocks) and blocks[end].element.tag in _FLOWING:
        end += 1
    while blocks[end - 1].element.tag in HEADINGS:
        end -= 1
    return blocks[start:end]
