"""Mail, editors and old wires wrap at a margin, and a name left split over two lines would be lost."""

import re
from itertools import pairwise

_ENDS_SENTENCE = re.compile(r"""[.!?:]["'”’)]*$""")
#: People who wrap by hand stop somewhat short of the margin.
_FULL_SHARE = 0.85
_WIDEST_MARGIN = 140


def unwrapped_lines(text: str) -> list[str]:
    """A paragraph a line."""
    lines = text.split("\n")
    if len(lines) == 1 or any(len(line) > _WIDEST_MARGIN for line in lines):
        return lines
    return paragraphs(text) or [""]


def paragraphs(text: str) -> list[str]:
    lines = [line.strip() for line in text.splitlines()]
    pairs = {n: pair for n, pair in enumerate(pairwise(lines), 1) if all(pair)}
    margin = _FULL_SHARE * max((len(line) for pair in pairs.values() for line in pair), default=0)
    full = {n for n, (above, line) in pairs.items() if len(above) + 1 + len(line.split()[0]) > margin}
    mid_sentence = [lines[n] for n in full if not _ENDS_SENTENCE.search(lines[n - 1])]
    # One such line may be a long headline.
    is_wrapped = len(mid_sentence) > 1 or any(line[0].islower() for line in mid_sentence)
    joined = "".join((" " if is_wrapped and n in full else "\n") + line for n, line in enumerate(lines))
    return [paragraph for paragraph in joined.split("\n") if paragraph]
