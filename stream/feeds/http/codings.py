"""Undoes a response's compression, within a limit."""

import io

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError

from classifier.errors import InputError

ACCEPTED = "gzip, deflate, br, zstd"


def unpack(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Longer than `limit` only if there is more. A name that is no coding, such as `UTF-8`, is ignored."""
    names = map(str.strip, content_encoding.lower().split(","))
    if not (codings := ", ".join(name for name in names if name in HTTPResponse.CONTENT_DECODERS)):
        return body
    # aiohttp's own decoding knows neither `x-gzip` nor two codings, and fails on bytes after a gzip stream.
    response = HTTPResponse(io.BytesIO(body), {"Content-Encoding": codings}, preload_content=False)
    unpacked = bytearray()
    try:
        while len(unpacked) <= limit and (chunk := response.read(2**15)):
            unpacked += chunk
    except DecodeError:
        raise InputError(f"the response is damaged {codings}") from None
    return bytes(unpacked)
