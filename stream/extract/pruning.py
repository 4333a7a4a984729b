"""Cut from a page's bytes what never holds the article, which is two thirds of them, before it is parsed."""

import re

import numpy as np

from stream.extract.document import check_size

_CODE = (b"script", b"style")
_FURNITURE = (b"svg", b"nav", b"footer", b"select")
#: Furniture that holds one of these may say something about the article, and stays.
_TELLING = (b"h1", b"time", b"article", b"main")
_TAG = re.compile(
    rb"<(?:(%s)[\s>]|/(%s)>)" % (b"|".join(_CODE + _FURNITURE + _TELLING), b"|".join(_CODE + _FURNITURE))
)
_OPENING_TAG_BYTES = 300

# NumPy picks out the tags whose first three bytes fit, so that Python sees one in twenty.
_SLOTS = 4093
_FITS = np.zeros(_SLOTS, bool)
for _name in _CODE + _FURNITURE + _TELLING:
    for _start in (_name + b" ", _name + b">", _name + b"\n", _name + b"\t", _name + b"\r", b"/" + _name):
        _FITS[int.from_bytes(_start[:3], "little") % _SLOTS] = True


def prune(html: bytes) -> bytes:
    """Only elements that are closed as they were opened are cut, and JSON-LD never is."""
    check_size(html)
    cuts: list[tuple[int, int]] = []
    opened: list[tuple[bytes, int]] = []
    code, code_start, is_plain = b"", 0, True
    for at in _candidates(html):
        if (tag := _TAG.match(html, at)) is None:
            continue
        opens, closes = tag.groups()
        if code:
            # Either the script writes another, or its own tag stood in a comment.
            is_plain = is_plain and opens != code
            if closes == code:
                if html.find(b"ld+json", code_start, min(at, code_start + _OPENING_TAG_BYTES)) >= 0:
                    opened.clear()
                elif is_plain:
                    cuts.append((code_start, tag.end()))
                code = b""
        elif opens in _CODE:
            code, code_start, is_plain = opens, at, True
        elif opens in _FURNITURE:
            opened.append((opens, at))
        elif opened and closes == opened[-1][0]:
            start = opened.pop()[1]
            while cuts and cuts[-1][0] > start:
                cuts.pop()
            cuts.append((start, tag.end()))
        else:
            opened.clear()
    view, kept, at = memoryview(html), [], 0
    for start, end in cuts:
        kept.append(view[at:start])
        at = end
    return b"".join([*kept, view[at:]])


def _candidates(html: bytes) -> list[int]:
    if len(html) < 5:
        return []
    starts = (np.frombuffer(html, np.uint8, len(html) - 4) == ord("<")).nonzero()[0]
    following = np.ndarray(len(html) - 4, "<u4", html, 1, (1,))[starts] & 0xFFFFFF
    positions: list[int] = starts[_FITS[following % _SLOTS]].tolist()
    return positions
