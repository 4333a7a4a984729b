"""The headline and paragraphs of an article in plain text."""

import re

from classifier.text.wrapping import paragraphs

_LONGEST_HEADLINE = 200
_HEADING_MARK = re.compile(r"#{1,6}\s+")
_ENDS_LIKE_PROSE = re.compile(r"(?:,|(?<!\bInc)(?<!\bCorp)(?<!\bCo)(?<!\bLtd)(?<!\.[A-Z])\.)$")


def split_plain_text(text: str) -> tuple[str, str]:
    """The headline, if the first line is one, and the rest with a paragraph a line."""
    first, *rest = paragraphs(text) or [""]
    if mark := _HEADING_MARK.match(first):
        return first[mark.end() :], "\n".join(rest)
    if rest and len(first) <= _LONGEST_HEADLINE and not _ENDS_LIKE_PROSE.search(first):
        return first, "\n".join(rest)
    return "", "\n".join([first, *rest])
