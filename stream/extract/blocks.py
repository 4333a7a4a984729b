"""A subtree as the lines of text that a reader sees."""

import re
from collections.abc import Callable

from msgspec import Struct
from turbohtml import Element, Text

from classifier.errors import InputError
from stream.extract.hints import BODY, HIDDEN, Hint

MAX_DEPTH = 500

INLINE = frozenset(
    re.findall(
        r"\w+",
        """
        a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr picture q s
        samp small source span strike strong sub sup time tt u var wbr
        """,
    )
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Block(Struct, frozen=True, gc=False):
    text: str
    linked: int
    """How many of its characters lie in links, or in furniture that is set within the line."""
    element: Element


def one_line(text: str) -> str:
    """Rarer kinds of white space are left for the pass over the whole text."""
    text = text.strip()
    spaced = "\n" in text or "\xa0" in text or "\t" in text or "  " in text
    return " ".join(text.split()) if spaced else text


def read_blocks(root: Element, judge: Callable[[Element], Hint]) -> list[Block]:
    """List the lines under `root` in order, leaving out furniture and what is hidden."""
    reader = _Reader(judge)
    reader.read(root, root, False, len(list(root.ancestors)))
    reader.end_line(root)
    return reader.blocks


class _Reader:
    # Not a recursive closure: that is a cycle, which would keep each document until the next collection.
    def __init__(self, judge: Callable[[Element], Hint]) -> None:
        self.judge = judge
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.linked = 0

    def read(self, element: Element, owner: Element, in_link: bool, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"the text is nested more than {MAX_DEPTH} elements deep")
        pieces = self.pieces
        for node in element:
            if type(node) is Text:
                data = node.data
                if pieces or not data.isspace():
                    pieces.append(data)
                    if in_link:
                        self.linked += len(one_line(data))
            elif type(node) is Element:
                tag = node.tag
                if tag in INLINE or (tag in ("td", "th") and _is_data_cell(node)):
                    # A date or a ticker in a sentence must stay, so inline furniture only counts as a link.
                    if len(node) and (hint := self.judge(node)) != HIDDEN:
                        link = in_link or hint > BODY or (tag == "a" and "href" in node.attrs)
                        self.read(node, owner, link, depth + 1)
                    if tag not in INLINE:
                        pieces.append(" ")
                    continue
                if pieces:
                    self.end_line(owner)
                if len(node) and self.judge(node) <= BODY:
                    self.read(node, node, in_link, depth + 1)
                    if pieces:
                        self.end_line(node)

    def end_line(self, owner: Element) -> None:
        if text := one_line("".join(self.pieces)):
            self.blocks.append(Block(text, self.linked, owner))
        self.pieces.clear()
        self.linked = 0


def _is_data_cell(cell: Element) -> bool:
    return all(type(child) is not Element or child.tag in INLINE for child in cell)
