"""What the readers of all records share. Any producer may have written them."""

from datetime import UTC, datetime
from typing import TypeVar

import msgspec
from msgspec import Struct

from classifier.errors import InputError

T = TypeVar("T")


def decode_json(value: bytes, kind: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(value, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"not {what}: {error}") from error


def put_in_utc(record: Struct, *fields: str) -> None:
    """For `__post_init__`, so that any two times can be compared and shown. No zone means UTC."""
    for field in fields:
        moment: datetime | None = getattr(record, field)
        if moment is None or moment.tzinfo is UTC:
            continue
        try:
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except OverflowError:
            raise ValueError(f"`{field}` is out of range") from None
        msgspec.structs.force_setattr(record, field, moment)
