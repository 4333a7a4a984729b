"""A subtree as the lines of text that a reader sees."""

import re
from typing import Final

from turbohtml import Element, Text

from classifier.errors import InputError
from stream.extract.hints import BODY, HIDDEN, Hint, hint_of

MAX_DEPTH: Final = 500

INLINE: Final = frozenset(
    re.findall(
        r"\w+",
        """
        a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr picture q s
        samp small source span strike strong sub sup time tt u var wbr
        """,
    )
)
HEADINGS: Final = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_CELLS: Final = frozenset({"td", "th"})
_CONTROL: Final = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\ufeff]")


class Block:
    def __init__(self, text: str, linked: int, element: Element) -> None:
        self.text = text
        #: How many of its characters lie in links, or in furniture that is set within the line.
        self.linked = linked
        self.element = element


def one_line(text: str) -> str:
    """With one space between words, and no control characters."""
    text = text.strip()
    if text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_CONTROL.sub("", text).split())


def clean_lines(lines: list[str]) -> list[str]:
    return list(filter(None, map(one_line, lines)))


class BlockReader:
    """Lists the lines under an element in order, leaving out furniture and what is hidden."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._pieces: list[str] = []
        self._linked = 0

    def read(self, root: Element) -> list[Block]:
        self._read(root, root, False, len(list(root.ancestors)))
        self._end_line(root)
        return self._blocks

    def judge(self, element: Element, tag: str) -> Hint:
        return hint_of(element, tag)

    def _read(self, element: Element, owner: Element, in_link: bool, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"the text is nested more than {MAX_DEPTH} elements deep")
        pieces = self._pieces
        for node in element:
            if type(node) is Text:
                data: str = node.data
                if pieces or not data.isspace():
                    pieces.append(data)
                    if in_link:
                        self._linked += len(one_line(data))
            elif type(node) is Element:
                tag: str = node.tag
                if tag in INLINE or (tag in _CELLS and _is_data_cell(node)):
                    # A date or a ticker in a sentence must stay, so inline furniture only counts as a link.
                    if len(node) and (hint := self.judge(node, tag)) != HIDDEN:
                        link = in_link or hint > BODY or (tag == "a" and "href" in node.attrs)
                        self._read(node, owner, link, depth + 1)
                    if tag in _CELLS:
                        pieces.append(" ")
                    continue
                if pieces:
                    self._end_line(owner)
                if len(node) and self.judge(node, tag) <= BODY:
                    self._read(node, node, in_link, depth + 1)
                    if pieces:
                        self._end_line(node)

    def _end_line(self, owner: Element) -> None:
        if text := one_line("".join(self._pieces)):
            self._blocks.append(Block(text, self._linked, owner))
        self._pieces.clear()
        self._linked = 0


def _is_data_cell(cell: Element) -> bool:
    return all(type(child) is not Element or child.tag in INLINE for child in cell)
