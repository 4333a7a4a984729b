"""The text of a piece of HTML that is all content, such as a feed entry's."""

import re

from stream.extract.blocks import read_blocks
from stream.extract.document import parse_fragment, visible_body
from stream.extract.hints import hint_of

_MARKUP = re.compile(r"</[a-zA-Z]|<(?:p|br|hr|img|div|li|a|script|style)[\s/>]|<!--", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\ufeff]")


def fragment_text(html: str) -> str:
    """The text of a feed entry's content or summary, which may be HTML or plain."""
    if not _MARKUP.search(html):
        html = html.replace("<", "&lt;").replace("\n", "<br>")
    blocks = read_blocks(visible_body(parse_fragment(html)), hint_of)
    return printable("\n".join(block.text for block in blocks))


def printable(text: str) -> str:
    if text.replace("\n", " ").isprintable():
        return text
    lines = (" ".join(line.split()) for line in _CONTROL.sub("", text).split("\n"))
    return "\n".join(filter(None, lines))
