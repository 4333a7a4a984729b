"""Cut from a page's bytes what never holds the article, which is two thirds of them, before it is parsed."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from stream.extract.document import check_size

_CODE = (b"script", b"style")
_FURNITURE = (b"svg", b"nav", b"footer", b"select")
#: Furniture that holds one of these may say something about the article, and stays.
_TELLING = (b"h1", b"time", b"article", b"main")
_TAG = re.compile(
    rb"(%s)[\s>]|/(%s)>" % (b"|".join(_CODE + _FURNITURE + _TELLING), b"|".join(_CODE + _FURNITURE))
)
#: After "<", these hold any of those names and the byte that ends it.
_NAME_BYTES = 8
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
    for at, (opens, closes) in _tags(html):
        if code:
            # Either the script writes another, or its own tag stood in a comment.
            is_plain = is_plain and opens != code
            if closes == code:
                if html.find(b"ld+json", code_start, min(at, code_start + _OPENING_TAG_BYTES)) >= 0:
                    opened.clear()
                elif is_plain:
                    cuts.append((code_start, at + len(closes) + len("</>")))
                code = b""
        elif opens in _CODE:
            code, code_start, is_plain = opens, at, True
        elif opens in _FURNITURE:
            opened.append((opens, at))
        elif opened and closes == opened[-1][0]:
            start = opened.pop()[1]
            while cuts and cuts[-1][0] > start:
                cuts.pop()
            cuts.append((start, at + len(closes) + len("</>")))
        elif opens or closes:
            opened.clear()
    view, kept, at = memoryview(html), [], 0
    for start, end in cuts:
        kept.append(view[at:start])
        at = end
    return b"".join([*kept, view[at:]])


def _tags(html: bytes) -> Iterable[tuple[int, tuple[bytes, ...]]]:
    """Where each tag that may matter starts, and the names that it opens and closes, if any."""
    places = len(html) - _NAME_BYTES
    if places < 1:
        return []
    starts = (np.frombuffer(html, np.uint8, places) == ord("<")).nonzero()[0]
    following = np.ndarray(places, "<i8", html, 1, (1,))[starts]
    fitting = _FITS.take((following & 0xFFFFFF) % _SLOTS).nonzero()[0]
    return zip(starts[fitting].tolist(), map(_read_tag, following[fitting].view("S8").tolist()), strict=True)


@lru_cache(maxsize=4096)
def _read_tag(start: bytes) -> tuple[bytes, ...]:
    """Tags start in few ways, and remembering is cheaper than matching."""
    tag = _TAG.match(start)
    return tag.groups(b"") if tag else (b"", b"")
