"""Text from a file as a user saved it, gzipped or not."""

import gzip
import logging
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from classifier.errors import InputError

MAX_BYTES = 4 * 2**30
_CHUNK_BYTES = 2**24
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_bytes(path: Path) -> bytes:
    chunks: list[bytes] = []
    try:
        with path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            while chunk := source.read(_CHUNK_BYTES):
                chunks.append(chunk)
                if len(chunks) * _CHUNK_BYTES > MAX_BYTES:
                    raise InputError(f"{path} holds more than {MAX_BYTES >> 30} GiB; split it into files")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return b"".join(chunks)


def decode(data: bytes, source: str) -> str:
    """Unicode with a byte-order mark, UTF-8 or Windows-1252 as text."""
    from bs4.dammit import UnicodeDammit

    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{source} is a workbook or a zip archive; save the sheet as CSV, or unpack it")
    if data.startswith(b"%PDF-"):
        raise InputError(f"{source} is a PDF; save its text as a text file")
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if text[:100].count("\0") > 10:
        raise InputError(f"{source} is not text in a known encoding; save it as UTF-8")
    return text


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def lines(text: str) -> Iterator[str]:
    """Lines with their endings. Unlike `str.splitlines`, lazy, and U+2028 stays inside its line."""
    return (match.group() for match in _LINE.finditer(text))
