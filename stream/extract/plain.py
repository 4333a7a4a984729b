"""The headline and paragraphs of an article in plain text."""

import re
from itertools import pairwise

_LONGEST_HEADLINE = 200
_HEADING_MARK = re.compile(r"#{1,6}\s+")
_ENDS_LIKE_PROSE = re.compile(r"(?:,|(?<!\bInc)(?<!\bCorp)(?<!\bCo)(?<!\bLtd)(?<!\.[A-Z])\.)$")
_ENDS_SENTENCE = re.compile(r"""[.!?:]["'”’)]*$""")
#: People who wrap by hand stop somewhat short of the margin.
_FULL_SHARE = 0.85


def split_plain_text(text: str) -> tuple[str, str]:
    """The headline, if the first line is one, and the rest with a paragraph a line."""
    first, *rest = _paragraphs([line.strip() for line in text.splitlines()]) or [""]
    if mark := _HEADING_MARK.match(first):
        return first[mark.end() :], "\n".join(rest)
    if rest and len(first) <= _LONGEST_HEADLINE and not _ENDS_LIKE_PROSE.search(first):
        return first, "\n".join(rest)
    return "", "\n".join([first, *rest])


def _paragraphs(lines: list[str]) -> list[str]:
    """Mail and editors wrap at a margin, and a name that is left split over two lines would be lost."""
    pairs = {n: pair for n, pair in enumerate(pairwise(lines), 1) if all(pair)}
    margin = _FULL_SHARE * max((len(line) for pair in pairs.values() for line in pair), default=0)
    full = {n for n, (above, line) in pairs.items() if len(above) + 1 + len(line.split()[0]) > margin}
    mid_sentence = [lines[n] for n in full if not _ENDS_SENTENCE.search(lines[n - 1])]
    # One such line may be a long headline.
    is_wrapped = len(mid_sentence) > 1 or any(line[0].islower() for line in mid_sentence)
    joined = "".join((" " if is_wrapped and n in full else "\n") + line for n, line in enumerate(lines))
    return [paragraph for paragraph in joined.split("\n") if paragraph]
