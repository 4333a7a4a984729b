"""The record on the dead-letter topic: what could not be processed, and why."""

import uuid
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct

from stream.records.decoding import decode_json, put_in_utc
from stream.records.event import FeedRef
from stream.records.message import Message, Record

Cause = Literal["malformed", "newer_schema", "too_large", "bad_page", "timeout", "crash", "error"]

_MAX_DETAIL = 1000
_MAX_KEY_BYTES = 1024
#: Room for every field but `original`, even if each character is escaped.
_FIELDS_BYTES = 16 * 2**10


class DeadLetter(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Keyed by `id`. A later record with that key and no value says that it has been replayed."""

    schema: Literal[1]
    id: str
    #: The article's id, or the record's key where the article could not be read.
    article: str | None
    cause: Cause
    detail: str
    failed: datetime
    topic: str
    partition: int
    offset: int
    #: The record's length. It exceeds that of `original` only if the topic could not take it whole.
    size: int
    #: The record's value, in base64.
    original: bytes
    #: Not on the topic: a list of letters fills these in from `original`, where that can be read.
    title: str = ""
    url: str | None = None
    feed: FeedRef | None = None

    def __post_init__(self) -> None:
        put_in_utc(self, "failed")

    @property
    def is_whole(self) -> bool:
        return len(self.original) == self.size


def dead_letter(
    record: Record, cause: Cause, detail: str, article: str | None, topic: str, max_bytes: int
) -> Message:
    value = record.value or b""
    room = max(0, max_bytes - _FIELDS_BYTES) * 3 // 4
    letter = DeadLetter(
        schema=1,
        id=uuid.uuid4().hex[:16],
        article=article or (record.key or b"")[:_MAX_KEY_BYTES].decode(errors="replace") or None,
        cause=cause,
        detail=detail[:_MAX_DETAIL].encode(errors="replace").decode(),
        failed=datetime.now(UTC),
        topic=record.topic,
        partition=record.partition,
        offset=record.offset,
        size=len(value),
        original=value[:room],
    )
    headers = (("cause", cause.encode()),)
    return Message(topic, letter.id.encode(), msgspec.json.encode(letter), headers)


def decode_dead_letter(value: bytes) -> DeadLetter:
    return decode_json(value, DeadLetter, "a dead letter")
