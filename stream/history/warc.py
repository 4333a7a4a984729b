"""The pages in a web archive (WARC), as a crawler or `wget --warc-file` saved them."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from classifier.errors import InputError
from classifier.formats.dates import read_date
from classifier.formats.decoding import GZIP
from stream.feeds.addresses import article_id, is_home_page, normalise, public_link, resolve
from stream.feeds.http.codings import unpack
from stream.feeds.pages.download import MAX_DOWNLOAD_BYTES
from stream.records.article import Article

_PAGE_TYPE = re.compile(r"\s*(?:text/html|application/(?:xhtml|pdf))", re.IGNORECASE)


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith((".warc", ".warc.gz"))


def read_warc(path: Path) -> Iterator[tuple[Article, bytes] | InputError]:
    """A page that cannot be read gives its error. Damage to the file itself raises."""
    try:
        with path.open("rb") as file:
            # Unpacked here, because warcio refuses a file gzipped as a whole, and passes over a cut in one.
            yield from _pages(gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file, path)
    except (
        gzip.BadGzipFile,
        zlib.error,
        ArchiveLoadFailed,
        AttributeError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(f"{path} is damaged, or is not a WARC file") from error
    except EOFError as error:
        raise InputError(f"{path} is cut off") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _pages(stream: IO[bytes] | gzip.GzipFile, path: Path) -> Iterator[tuple[Article, bytes] | InputError]:
    for record in WARCIterator(stream):
        url = resolve("", record.rec_headers.get_header("WARC-Target-URI") or "")
        if url is None or is_home_page(normalise(url)) or (content_type := _page_type(record)) is None:
            continue
        try:
            page = _body(record)
        except InputError as error:
            yield InputError(f"{path}, {public_link(url).partition('?')[0]}: {error}")
            continue
        if page.strip():
            seen = _crawled(record.rec_headers.get_header("WARC-Date") or "")
            yield (
                Article(id=article_id(url), url=public_link(url), first_seen=seen, content_type=content_type),
                page,
            )
    # warcio takes the error at a cut for the end of the file.
    stream.read(1)


def _page_type(record: Any) -> str | None:
    """None for requests, redirects, errors, pictures and scripts."""
    if (
        record.rec_type == "response"
        and record.http_headers
        and record.http_headers.get_statuscode() == "200"
    ):
        stated = record.http_headers.get_header("Content-Type") or ""
    else:
        stated = record.content_type or "" if record.rec_type == "resource" else ""
    return stated.encode("ascii", "ignore").decode()[:200] if _PAGE_TYPE.match(stated) else None


def _body(record: Any) -> bytes:
    def header(name: str) -> str:
        return (record.http_headers and record.http_headers.get_header(name)) or ""

    stream = record.raw_stream
    is_chunked = "chunked" in header("Transfer-Encoding").lower()
    body: bytes = (ChunkedDataReader(stream) if is_chunked else stream).read(MAX_DOWNLOAD_BYTES + 1)
    if getattr(stream, "limit", 0) and len(body) <= MAX_DOWNLOAD_BYTES and not stream.read(1):
        raise EOFError
    # Some crawlers store the unpacked page under its first headers.
    if not body.lstrip().startswith(b"<"):
        body = unpack(body, header("Content-Encoding"), MAX_DOWNLOAD_BYTES)
    if len(body) > MAX_DOWNLOAD_BYTES:
        raise InputError(f"the page is larger than {MAX_DOWNLOAD_BYTES >> 20} MiB")
    return body


def _crawled(date: str) -> datetime | None:
    with suppress(ValueError):
        return read_date(date)
    return None
