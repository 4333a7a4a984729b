"""The article's lines: those of its element, less what publishers put between and around them."""

from typing import Final

from turbohtml import Element

from classifier.english import notices
from stream.extract.blocks import HEADINGS, INLINE, Block, BlockReader, one_line
from stream.extract.headline import Headline
from stream.extract.hints import FURNITURE, HIDDEN, LAYOUT, NONE, Hint, hint_of
from stream.extract.locate import Location

MAX_LINKED_SHARE: Final = 0.8
_APPEAL_LENGTH: Final = 300
_EDGE_LINES: Final = 4
_INSET_LENGTH: Final = 500
_INSET_PARTS: Final = "img, picture, input"
_NEWS_PARTS: Final = "blockquote, table, h2"
_FLOWING: Final = frozenset({"p", "li", "blockquote", "pre", "tr", "h2", "h3", "h4"})


def article_lines(place: Location, headline: Headline) -> list[str]:
    blocks = _ArticleReader(place, headline.element).read(place.root)
    return [block.text for block in _trim(_without_pointers(blocks, headline.text), place.core)]


class _ArticleReader(BlockReader):
    def __init__(self, place: Location, headline: Element | None) -> None:
        super().__init__()
        self._place = place
        self._headline = headline

    def judge(self, element: Element, tag: str) -> Hint:
        box = self._place.boxes.get(element)
        if box is None:
            # Pictures and advertisements have many wrappers, which need not be judged or read.
            if tag not in INLINE and next(element.stripped_strings, None) is None:
                return HIDDEN
        elif box in self._place.spine:
            return NONE
        if tag in HEADINGS:  # Its id is a slug of its words, so its names say nothing.
            return HIDDEN if element == self._headline else NONE
        if tag in ("form", "header"):
            return FURNITURE
        hint = hint_of(element, tag) if box is None else box.hint
        if hint == LAYOUT and element.select_one("blockquote"):  # A quoted post may be named for its video.
            return NONE
        return FURNITURE if hint == NONE and tag == "div" and _is_inset(element, self._place) else hint


def _is_inset(element: Element, place: Location) -> bool:
    """A picture or a form with a few words, set between the article's paragraphs."""
    if not place.core or element.select_one(_INSET_PARTS) is None:
        return False
    return (
        place.core.isdisjoint(element.iter_elements(include_self=True))
        and element.select_one(_NEWS_PARTS) is None
        and len(one_line(element.text)) < _INSET_LENGTH
    )


def without_appeals(lines: list[str]) -> list[str]:
    """Drop "Sign up for our newsletter" and its like."""
    last = len(lines) - _EDGE_LINES
    return [
        line
        for at, line in enumerate(lines)
        if len(line) > _APPEAL_LENGTH
        or not (notices.OPENING_APPEAL.match(line) or (not 0 < at < last and _holds_appeal(line)))
    ]


def _holds_appeal(line: str) -> bool:
    return notices.RIGHTS in line.lower() or notices.LATER_APPEAL.search(line) is not None


def _without_pointers(blocks: list[Block], title: str) -> list[Block]:
    """Drop the lines that lead elsewhere, and the heading of a list of them."""
    kept: list[Block] = []
    for at, block in enumerate(blocks):
        if block.text == title or (block.linked and _is_link(block)) or notices.POINTER.match(block.text):
            continue
        if block.element.tag not in HEADINGS or sum(map(_is_link, blocks[at + 1 : at + 3])) < 2:
            kept.append(block)
    return kept


def _is_link(block: Block) -> bool:
    return block.linked >= MAX_LINKED_SHARE * len(block.text)


def _trim(blocks: list[Block], core: set[Element]) -> list[Block]:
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
