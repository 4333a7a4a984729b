"""The record on the articles topic: one line of JSON, then the page's bytes."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
import zstandard
from msgspec import Meta, Struct

from classifier.errors import InputError
from stream.records.event import FeedRef

SCHEMA = 1
MAX_PAGE_BYTES = 20 * 2**20

TextPolicy = Literal["full", "snippet", "none"]


class NewerSchemaError(InputError):
    """A later release wrote the record."""


class OversizedError(InputError):
    """The page unpacks to more than any article needs."""


class Article(Struct, frozen=True, kw_only=True):
    """What a poller knows about an article, apart from its page."""

    schema: int = SCHEMA
    id: Annotated[str, Meta(min_length=1, max_length=256)]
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


class _Version(Struct):
    schema: int = SCHEMA


def encode_article(article: Article, page: bytes = b"") -> bytes:
    return msgspec.json.encode(article) + b"\n" + (zstandard.compress(page, 3) if page else b"")


def decode_article(value: bytes) -> tuple[Article, bytes]:
    """The article and its page, which other producers may leave uncompressed."""
    head, _, page = value.partition(b"\n")
    try:
        if (schema := msgspec.json.decode(head, type=_Version).schema) > SCHEMA:
            raise NewerSchemaError(f"the record has schema {schema}; this release reads up to {SCHEMA}")
        article = msgspec.json.decode(head, type=Article)
        if page.startswith(zstandard.FRAME_HEADER):
            if zstandard.frame_content_size(page) > MAX_PAGE_BYTES:
                raise OversizedError(f"the page unpacks to more than {MAX_PAGE_BYTES} bytes")
            page = zstandard.decompress(page, MAX_PAGE_BYTES)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, zstandard.ZstdError) as error:
        raise InputError(f"not an article record: {error}") from error
    return article, page
