"""Undoes a response's compression, within a limit."""

import io

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError

from classifier.errors import InputError

ACCEPTED = "gzip, deflate, br, zstd"
_MOST_CODINGS = 3


def unpack(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Longer than `limit` only if there is more. A name that is no coding, such as `UTF-8`, is ignored."""
    names = map(str.strip, content_encoding.lower().split(","))
    # One at a time, or a small body could stand for an endless inner one that holds nothing.
    for coding in [name for name in names if name in HTTPResponse.CONTENT_DECODERS][::-1][:_MOST_CODINGS]:
        if len(body) <= limit:
            body = _undo(body, coding, limit)
    return body


def _undo(body: bytes, coding: str, limit: int) -> bytes:
    # aiohttp's own decoding knows neither `x-gzip` nor two codings, and fails on bytes after a gzip stream.
    response = HTTPResponse(io.BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
    unpacked = bytearray()
    try:
        while len(unpacked) <= limit and (chunk := response.read(2**15)):
            unpacked += chunk
    except DecodeError:
        raise InputError(f"the response is damaged {coding}") from None
    return bytes(unpacked)
