"""A page's text as the runs between its tags, which cost a fifth as much as finding its article.

The poller keeps two bytes for each run. Only when a later page may be the same one does it find that page's
article, and look for the article's runs among those that it kept. Menus and teasers then count for nothing.
"""

import re
from collections.abc import Iterable

from stringzilla import find
from turbohtml import unescape

from classifier.formats.decoding import to_text

# Shorter runs are bylines, links and the cells of tables.
SHORTEST_PROSE = 40
MOST_RUNS = 1000
# A shorter run may match by chance further on in the text.
_SHORTEST_LANDMARK = 20
_FURTHEST_JUMP = 5000
_RUN = re.compile(rb"<(?:script[^<]*+(?:<(?!/script)[^<]*+)*+|style[^<]*+|[^>]*+>?\s*+([^<]*+))")


def main_part(page: bytes) -> tuple[int, int]:
    """From the first main heading to the end of `main`, which is about a third of a page."""
    start = max(find(page, b"<h1"), 0)
    end = find(page, b"</main>", start)
    return start, len(page) if end < 0 else end


def page_runs(markup: bytes, content_type: str) -> list[str]:
    """With their character references as they stand."""
    found = list(filter(None, _RUN.findall(markup)))
    return text_runs(to_text(b"\x1f".join(found[: 10 * MOST_RUNS]), content_type), "\x1f")


def text_runs(text: str, separator: str = "\n") -> list[str]:
    return list(filter(None, map(str.strip, text.split(separator))))


def article_runs(runs: Iterable[str], text: str) -> list[str]:
    """The runs that make up an article's text, in order. What no run holds comes without its spaces."""
    text, at = text.replace(" ", ""), 0
    found: list[str] = []
    for run in runs:
        if not (bare := "".join(unescape(run).split())):
            continue
        slack = _FURTHEST_JUMP if len(bare) >= _SHORTEST_LANDMARK else 1
        if (start := text.find(bare, at, at + len(bare) + slack)) >= 0:
            found += *text_runs(text[at:start]), run
            at = start + len(bare)
    return found + text_runs(text[at:])


def prose(runs: Iterable[str]) -> list[str]:
    return [run for run in runs if len(run) >= SHORTEST_PROSE]
