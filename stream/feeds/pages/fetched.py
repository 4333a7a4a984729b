"""Pages that have been downloaded, and what a glance or a full reading says of them."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from classifier.english.unfinished import is_stub
from stream.extract import Page, extract_page
from stream.extract.pdf import is_pdf
from stream.extract.walls import SHORT_TEXT, is_wall
from stream.feeds.addresses import digest
from stream.feeds.http.client import Response
from stream.feeds.pages.links import canonical_link
from stream.feeds.pages.runs import article_runs, main_part, page_runs, prose

# A stub and the note that more is to follow lie within so many characters of the headline.
_STUB_REACH = 2000
_PAGER_REACH = 10_000
_SHORT_PARAGRAPH = re.compile(rb"<p\b[^<>]{0,200}>\s*(?:<\w{1,6}>){0,3}([^<]{9,100})<")


class PageReader:
    """Notes which page it is reading, so that one which stops the process does so only once."""

    def __init__(self, note: Path | None = None) -> None:
        self._note = os.open(note or os.devnull, os.O_RDWR | os.O_CREAT, 0o600)
        self._fatal = os.read(self._note, 32).decode(errors="replace")

    def close(self) -> None:
        os.close(self._note)

    def read(self, response: Response) -> Page | None:
        if (name := digest(response.url)) == self._fatal or is_pdf(response.body):
            return None
        self._write(name)
        try:
            return extract_page(response.body, url=response.url, content_type=response.content_type)
        except Exception:  # The worker meets the same fault, and reports it.
            return None
        finally:
            self._write(self._fatal.ljust(32))

    def _write(self, name: str) -> None:
        with suppress(OSError):
            os.lseek(self._note, 0, os.SEEK_SET)
            os.write(self._note, name.encode())


class FetchedPage:
    """One page. Its article is found only when that is asked for, which for most pages is never."""

    def __init__(self, response: Response, reader: PageReader) -> None:
        self.response, self._reader = response, reader
        body = response.body
        start, end = (0, 0) if is_pdf(body) else main_part(body)
        self.runs = page_runs(body[start:end], response.content_type)
        #: Where links to further pages would be.
        self.pager = slice(start, end + _PAGER_REACH)
        self.is_read = False

    @cached_property
    def page(self) -> Page | None:
        """None for a PDF, and for a page that only a worker may try to read."""
        self.is_read = True
        return self._reader.read(self.response)

    def own_runs(self) -> list[str]:
        if self.page is None:
            # Long enough to count as a text, which only the same bytes share.
            return [hashlib.sha512(self.response.body).hexdigest()]
        return [] if self.page.wall else article_runs(self.runs, self.page.text)

    def seems_whole(self) -> bool:
        """Whether a glance shows an article, and no wall or stub."""
        lines = prose(self.runs)
        return (
            sum(map(len, lines)) >= SHORT_TEXT
            and not is_wall("", lines)
            and not is_stub("", [" ".join(self.runs)[:_STUB_REACH]])
        )


class ArticlePages:
    """An article's pages."""

    def __init__(self, first: FetchedPage) -> None:
        self.first, self.pages = first, [first]
        body = first.response.body
        self.canonical = canonical_link(body, first.response.url)
        page = None if first.seems_whole() else first.page
        self.is_wall = page is not None and page.wall
        #: It says that more is to follow, often in a line outside its text, or a further page has failed.
        self.is_unfinished = page is not None and is_stub(page.text, _short_paragraphs(body))

    @property
    def bodies(self) -> list[bytes]:
        return [page.response.body for page in self.pages]

    def own_runs(self) -> list[str]:
        return [run for page in self.pages for run in page.own_runs()]


def _short_paragraphs(page: bytes) -> Iterator[str]:
    yield from (match[1].decode(errors="replace") for match in _SHORT_PARAGRAPH.finditer(page))
