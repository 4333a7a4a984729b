"""The text of a piece of HTML that is all content, such as a feed entry's."""

import re

from turbohtml import unescape

from stream.extract.blocks import BlockReader, clean_lines
from stream.extract.document import parse_fragment, visible_body

_MARKUP = re.compile(r"</[a-zA-Z]|<(?:p|br|hr|img|div|li|a|script|style)[\s/>]|<!--", re.IGNORECASE)


def fragment_text(html: str) -> str:
    """The text of a feed entry's content or summary, which may be HTML or plain."""
    if not _MARKUP.search(html):
        lines = html.encode(errors="replace").decode().split("\n")  # No event can hold a lone surrogate.
        return "\n".join(clean_lines([unescape(line) for line in lines]))
    return "\n".join([block.text for block in BlockReader().read(visible_body(parse_fragment(html)))])
