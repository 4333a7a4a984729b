"""The one way from bytes to text, for pages, feeds and files."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from turbohtml.detect import detect

from classifier.errors import InputError

#: Text in hand, or a file, which is read again for each pass and never held whole.
Text = str | Path

MAX_BYTES = 4 * 2**30
GZIP = b"\x1f\x8b"
_CHUNK_BYTES = 2**20
_FILE_TYPE = "charset=windows-1252"
_UNFINISHED = bytes(range(128, 256))
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_DECLARATION = re.compile(r"<(?:meta|\?xml)\b[^<>]*", re.IGNORECASE)
_DECLARED_WITHIN = 2**16
#: Bytes that are not UTF-8 disprove the first two, and the others are only tricks of Python's.
_NO_CHARSET = re.compile(r"utf-?8|(?:us-)?ascii|.*escape|punycode", re.IGNORECASE)


def to_text(data: bytes, content_type: str = "") -> str:
    """UTF-8 whatever is declared. Other bytes follow a mark, the header, a declaration, or a guess.

    No library will do: those that trust labels garble mislabelled text, and those that detect give UTF-8 up
    at one stray byte.
    """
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
    """None unless most of its characters outside ASCII are valid. Other encodings seldom pass for UTF-8."""
    if b"\0" in data[:4] or (b"\x1b" in data and data.isascii() and b"\x1b$" in data):
        # UTF-16 and ISO-2022-JP would pass for it.
        return None
    with suppress(UnicodeDecodeError):
        return data.decode().removeprefix("\ufeff")
    text = data.decode("utf-8-sig", "replace")
    return text if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")) else None


def decode(data: bytes, source: str) -> str:
    """A file's text: Unicode with a byte-order mark, UTF-8 or Windows-1252."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{source} is a workbook or a zip archive; save the sheet as CSV, or unpack it")
    if data.startswith(b"%PDF-"):
        raise InputError(f"{source} is a PDF; save its text as a text file")
    text = to_text(data, _FILE_TYPE)
    if text[:100].count("\0") > 10:
        raise InputError(f"{source} is not text in a known encoding; save it as UTF-8")
    return text


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Unpacked, if the file is gzipped."""
    chunks: list[bytes] = []
    for chunk in _chunks(path):
        chunks.append(chunk)
        if len(chunks) * _CHUNK_BYTES > limit:
            raise InputError(f"{path} holds more than {limit >> 20:,} MiB; split it into files")
    return b"".join(chunks)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def streamed(path: Path) -> Text:
    """The file as a `Text`. A pipe cannot be read twice, so it is held in memory."""
    return path if path.is_file() else read_text(path)


def pieces(text: Text) -> Iterator[str]:
    """The text from its start, a little at a time."""
    if isinstance(text, str):
        yield text
        return
    chunks = _chunks(text)
    first = next(chunks, b"")
    decode(first[:1000], str(text))  # Refuses what is no text.
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield from codecs.iterdecode(chain([first], chunks), "utf-16", "replace")
        return
    rest = b""
    for chunk in chain([first], chunks):
        # A character of several bytes must not be cut.
        whole = (rest + chunk).rstrip(_UNFINISHED)
        rest = (rest + chunk)[len(whole) :]
        yield to_text(whole, _FILE_TYPE)
    yield to_text(rest, _FILE_TYPE)


def lines(text: Text) -> Iterator[str]:
    """Lines with their endings. Unlike `str.splitlines`, lazy, and U+2028 stays inside its line."""
    unfinished: list[str] = []
    for piece in pieces(text):
        if "\n" in piece or "\r" in piece:
            piece = "".join([*unfinished, piece])
            end = max(piece.rfind("\n"), piece.rfind("\r", 0, -1)) + 1
            yield from (match[0] for match in _LINE.finditer(piece, 0, end))
            unfinished, piece = [], piece[end:]
        unfinished.append(piece)
    yield from _LINE.findall("".join(unfinished))


def _chunks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
            while chunk := source.read(_CHUNK_BYTES):
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
