"""A subtree as the lines of text that a reader sees."""

from collections.abc import Callable
from typing import NamedTuple

from turbohtml import Element, Text

from classifier.errors import InputError
from stream.extract.hints import Hint

MAX_DEPTH = 500

INLINE = frozenset(
    """
    a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr picture q s
    samp small source span strike strong sub sup time tt u var wbr
    """.split()
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
NEVER_TEXT = (
    "head,script,style,svg,template,noscript,iframe,object,video,audio,canvas,button,select,textarea,"
    "noembed,noframes,title,rt"
)


class Block(NamedTuple):
    text: str
    linked: int
    """How many of its characters lie in links, or in furniture that is set within the line."""
    element: Element


def read_blocks(root: Element, judge: Callable[[Element], Hint]) -> list[Block]:
    """List the lines under `root` in order, leaving out furniture and what is hidden."""
    blocks: list[Block] = []
    pieces: list[str] = []
    linked: list[str] = []

    def end_line(owner: Element) -> None:
        if text := " ".join("".join(pieces).split()):
            blocks.append(Block(text, len(" ".join("".join(linked).split())) if linked else 0, owner))
        pieces.clear()
        linked.clear()

    def read(element: Element, owner: Element, in_link: bool, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"the text is nested more than {MAX_DEPTH} elements deep")
        for node in element:
            if type(node) is Text:
                pieces.append(node.data)
                if in_link:
                    linked.append(node.data)
            elif type(node) is Element:
                tag = node.tag
                if tag in INLINE or (tag in ("td", "th") and _is_data_cell(node)):
                    # A date or a ticker in a sentence must stay, so inline furniture only counts as a link.
                    if len(node) and (hint := judge(node)) is not Hint.HIDDEN:
                        link = in_link or hint is Hint.FURNITURE or (tag == "a" and "href" in node.attrs)
                        read(node, owner, link, depth + 1)
                    if tag not in INLINE:
                        pieces.append(" ")
                    continue
                if pieces:
                    end_line(owner)
                if len(node) and judge(node) < Hint.FURNITURE:
                    read(node, node, in_link, depth + 1)
                    if pieces:
                        end_line(node)

    read(root, root, False, len(list(root.ancestors)))
    end_line(root)
    return blocks


def _is_data_cell(cell: Element) -> bool:
    return all(type(child) is not Element or child.tag in INLINE for child in cell)
