"""The one way from bytes to text, for pages, feeds and files."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from turbohtml.detect import detect

from classifier.errors import InputError

MAX_BYTES = 4 * 2**30
_CHUNK_BYTES = 2**24
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_DECLARATION = re.compile(r"<(?:meta|\?xml)\b[^<>]*", re.IGNORECASE)
_DECLARED_WITHIN = 2**16
#: Bytes that are not UTF-8 disprove the first two, and the others are only tricks of Python's.
_NO_CHARSET = re.compile(r"utf-?8|(?:us-)?ascii|.*escape|punycode", re.IGNORECASE)


def to_text(data: bytes, content_type: str = "") -> str:
    """UTF-8 whatever is declared. Other bytes follow a mark, the header, a declaration, or a guess."""
    if (text := _as_utf8(data)) is not None:
        return text
    guess = detect(data)
    opening = data[:_DECLARED_WITHIN].replace(b"\0", b"").decode("latin-1")
    for label in (
        () if guess.bom else _CHARSET.findall(" ".join([content_type, *_DECLARATION.findall(opening)]))
    ):
        for codec in () if _NO_CHARSET.fullmatch(label) else (f"whatwg-{label}", label):
            with suppress(LookupError, UnicodeError):
                return data.decode(codec, "replace")
    codec = guess.codec if guess.codec and guess.encoding != "UTF-8" else "whatwg-windows-1252"
    return data.decode(codec).removeprefix("\ufeff")


def _as_utf8(data: bytes) -> str | None:
    """Every detector gives UTF-8 up at one stray byte, though other encodings seldom pass for it at all."""
    if b"\0" in data[:4] or (data.isascii() and b"\x1b$" in data):  # UTF-16 and ISO-2022-JP do.
        return None
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    text = data.decode("utf-8-sig", "replace")
    return text if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")) else None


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
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{source} is a workbook or a zip archive; save the sheet as CSV, or unpack it")
    if data.startswith(b"%PDF-"):
        raise InputError(f"{source} is a PDF; save its text as a text file")
    text = to_text(data, "charset=windows-1252")
    if text[:100].count("\0") > 10:
        raise InputError(f"{source} is not text in a known encoding; save it as UTF-8")
    return text


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def lines(text: str) -> Iterator[str]:
    """Lines with their endings. Unlike `str.splitlines`, lazy, and U+2028 stays inside its line."""
    return (match.group() for match in _LINE.finditer(text))
