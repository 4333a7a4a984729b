"""The record on the articles topic: one line of JSON, then the page's bytes."""

import codecs
import threading
from datetime import datetime
from itertools import pairwise
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec
import zstandard
from msgspec import Meta, Struct

from classifier.errors import InputError
from stream.records.decoding import decode_json, put_in_utc
from stream.records.event import FeedRef

SCHEMA = 1
MAX_PAGE_BYTES = 20 * 2**20
MAX_PAGES = 20
MAX_ID_LENGTH = 256

TextPolicy = Literal["full", "snippet", "none"]

# Making one for each page would add a tenth to the unpacking. One thread at a time may use it.
_UNPACKER = zstandard.ZstdDecompressor()
_PACKER, _PACKING = zstandard.ZstdCompressor(3), threading.Lock()


class NewerSchemaError(InputError):
    """A later release wrote the record."""


class OversizedError(InputError):
    """The page unpacks to more than any article needs."""


class Article(Struct, frozen=True, kw_only=True):
    """What a poller knows about an article, apart from its page."""

    schema: int = SCHEMA
    id: Annotated[str, Meta(min_length=1, max_length=MAX_ID_LENGTH)]
    url: str | None = None
    feed: FeedRef | None = None
    title: str = ""
    #: The feed entry's own content and summary, as HTML. They stand in for a missing or walled page.
    content: str = ""
    summary: str = ""
    published: datetime | None = None
    first_seen: datetime | None = None
    backfill: bool = False
    text_policy: TextPolicy = "full"
    content_type: str | None = None
    #: 0 when the article is first sent. A higher one replaces it: its page has arrived, or has changed.
    version: Annotated[int, Meta(ge=0, le=2**53)] = 0
    #: The host of the real publisher, where `url` is an aggregator's.
    publisher: Annotated[str, Meta(max_length=256)] | None = None
    #: The publisher's own categories for the entry.
    categories: tuple[str, ...] = ()
    #: Where each further page begins, if the record holds an article's several pages end to end.
    page_starts: tuple[Annotated[int, Meta(ge=0)], ...] = ()

    def __post_init__(self) -> None:
        put_in_utc(self, "published", "first_seen")


class _Version(Struct):
    schema: int = SCHEMA


def encode_article(article: Article, page: bytes = b"") -> bytes:
    return msgspec.json.encode(article) + b"\n" + pack_page(page)


def pack_page(page: bytes) -> bytes:
    """What follows a record's first line."""
    if not page:
        return b""
    with _PACKING:
        return _PACKER.compress(page)


def decode_article(value: bytes) -> tuple[Article, bytes]:
    """The article and its page, which other producers may leave uncompressed."""
    head, _, page = value.partition(b"\n")
    head = head.removeprefix(codecs.BOM_UTF8)
    what = "an article record, whose first line is one JSON object"
    if (schema := decode_json(head, _Version, what).schema) > SCHEMA:
        raise NewerSchemaError(f"the record has schema {schema}; this release reads up to {SCHEMA}")
    article = decode_json(head, Article, "an article record")
    try:
        urlsplit(article.url or "")
    except ValueError:
        raise InputError("not an article record: `url` is not an address") from None
    return article, _unpacked(page) if page.startswith(zstandard.FRAME_HEADER) else page


def split_pages(article: Article, page: bytes) -> list[bytes]:
    """The pages of a decoded record, in order. Most articles have one."""
    starts = sorted(set(article.page_starts))[: MAX_PAGES - 1]
    return [page[start:end] for start, end in pairwise([0, *starts, len(page)])]


def _unpacked(frame: bytes) -> bytes:
    try:
        if (size := zstandard.frame_content_size(frame)) > MAX_PAGE_BYTES:
            raise OversizedError(f"the page unpacks to more than {MAX_PAGE_BYTES} bytes")
        page = _UNPACKER.decompress(frame, MAX_PAGE_BYTES, allow_extra_data=False)
        if size <= 0:
            # The library looks past the frame's end only if the frame states a size.
            (stream := _UNPACKER.decompressobj()).decompress(frame)
            if stream.unused_data or not stream.eof:
                raise zstandard.ZstdError("it ends before or after the record does")
        return page
    except zstandard.ZstdError as error:
        raise InputError(
            f"the page is not one Zstandard frame of up to {MAX_PAGE_BYTES} bytes: {error}"
        ) from error
