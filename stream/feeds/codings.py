"""Undoes a response's compression, within a limit. As in browsers, bytes after its end are ignored."""

import zlib

import brotli
import zstandard

from classifier.errors import InputError

GZIP = b"\x1f\x8b"
ACCEPTED = "gzip, deflate, br, zstd"
_MOST_CODINGS = 3
_MOST_GZIP_MEMBERS = 1000


def unpack(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Longer than `limit` only if there is more. A name that is no coding, such as `UTF-8`, is ignored."""
    for coding in content_encoding.lower().split(",")[::-1][:_MOST_CODINGS]:
        if (undo := _CODINGS.get(coding.strip())) and 0 < len(body) <= limit:
            try:
                body = undo(body, limit + 1)
            except (zlib.error, brotli.error, zstandard.ZstdError):
                raise InputError(f"the response is damaged {coding.strip()}") from None
    return body


def _gzip(body: bytes, most: int) -> bytes:
    parts = []
    for _ in range(_MOST_GZIP_MEMBERS):
        member = zlib.decompressobj(wbits=31)
        parts.append(member.decompress(body, most))
        most, body = most - len(parts[-1]), member.unused_data
        if not (most and body.startswith(GZIP)):
            return b"".join(parts)
    raise zlib.error


def _deflate(body: bytes, most: int) -> bytes:
    """Some servers leave out the zlib header."""
    return zlib.decompressobj(wbits=15 if body[0] & 0xF == 8 else -15).decompress(body, most)


def _brotli(body: bytes, most: int) -> bytes:
    return bytes(brotli.Decompressor().process(body, output_buffer_limit=most))


def _zstd(body: bytes, most: int) -> bytes:
    return zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True).read(most)


_CODINGS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
