"""The headline and paragraphs of a PDF, as companies and regulators publish them."""

import re
import threading
from collections import Counter
from contextlib import closing
from typing import Any

from classifier.errors import InputError

MAX_PAGES = 30
MAX_CHARACTERS = 200_000

_HEADLINE_WITHIN_LINES = 25
#: Lines of one size of type differ by less than this factor in height.
_SAME_TYPE = 1.08
#: A line has ended its paragraph if, with the next word, it is shorter than this share of the long ones.
_FULL_SHARE = 0.9
_LINE = re.compile(r"\S[^\r\n]*")
_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,3}(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_BULLET = re.compile(r"[•▪■●◦\uf0b7]")
# PDFium serves one thread at a time.
_LOCK = threading.Lock()


class UnreadablePdfError(InputError):
    """It is damaged, or needs a password."""


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def read_pdf(data: bytes) -> tuple[str, list[str]]:
    """From its first pages. A scan has no text."""
    import pypdfium2

    title = ""
    pages: list[list[str]] = []
    room = MAX_CHARACTERS
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(data)) as document:
            for number in range(min(len(document), MAX_PAGES)):
                if room <= 0:
                    break
                with closing(document[number]) as page, closing(page.get_textpage()) as letters:
                    text = letters.get_text_range(0, min(room, letters.count_chars()))
                    room -= len(text)
                    lines = list(_LINE.finditer(text))
                    if number == 0:
                        headline = _headline(lines[:_HEADLINE_WITHIN_LINES], letters)
                        title = " ".join(line[0].strip() for line in headline)
                        lines = [line for line in lines if line not in headline]
                    # PDFium joins a word that was broken at the margin, and marks the place.
                    pages.append([line[0].strip().replace("\ufffe", "").replace("\2", "") for line in lines])
    except pypdfium2.PdfiumError as error:
        raise UnreadablePdfError(f"the PDF is damaged or needs a password: {error}") from error
    return title, _paragraphs(_without_margins(pages))


def _headline(lines: list[re.Match[str]], letters: Any) -> list[re.Match[str]]:
    """The run of lines in the largest type that says more than a letterhead's "Press release" does."""
    runs: list[tuple[float, list[re.Match[str]]]] = []
    for line in lines:
        _, bottom, _, top = letters.get_charbox(min(line.start(), letters.count_chars() - 1), loose=True)
        if not runs or max(top - bottom, runs[-1][0]) > _SAME_TYPE * min(top - bottom, runs[-1][0]):
            runs.append((top - bottom, []))
        runs[-1][1].append(line)
    sized = [(height, run, sum(len(line[0].split()) for line in run)) for height, run in runs]
    body_height = max(sized, key=lambda run: run[2], default=(0.0,))[0]
    larger = [run for run in sized if run[0] > _SAME_TYPE * body_height and 4 <= run[2] <= 40]
    return max(larger, key=lambda run: run[0])[1] if larger else []


def _without_margins(pages: list[list[str]]) -> list[str]:
    """Leave out page numbers, and the heads and feet that most pages repeat."""
    edges = Counter(key for page in pages for key in {_NUMBER.sub("", line) for line in page[:2] + page[-2:]})
    return [
        line
        for page in pages
        for at, line in enumerate(page)
        if 2 <= at < len(page) - 2
        or not (_PAGE_NUMBER.fullmatch(line) or edges[_NUMBER.sub("", line)] > max(1, len(pages) / 2))
    ]


def _paragraphs(lines: list[str]) -> list[str]:
    full = _FULL_SHARE * sorted(map(len, lines))[len(lines) * 4 // 5] if lines else 0
    joined = []
    for above, line in zip(["", *lines], lines, strict=False):
        flows = line[:1].islower() or (
            len(above) + len(line.partition(" ")[0]) >= full and not _BULLET.match(line)
        )
        joined += [" " if flows else "\n", line]
    return "".join(joined).strip().split("\n")
