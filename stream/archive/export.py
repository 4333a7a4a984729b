"""Writing articles as JSON Lines, CSV or Parquet."""

import csv
import gzip
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import msgspec
from msgspec import inspect

from classifier.errors import InputError
from classifier.formats.writing import replacing
from stream.archive.changes import changes_matching
from stream.archive.filter import Filter
from stream.archive.interface import Archive
from stream.archive.matching import Matcher
from stream.archive.results import Found
from stream.archive.rows import (
    FLAT_ARTICLE,
    Row,
    Rows,
    columns,
    flattened,
    rows_of,
    rows_of_change,
)

_ROW_GROUP = 1000
#: Excel's limit, in UTF-16 units.
LONGEST_CELL = 32_767
_FORMATS = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl", "csv": "csv", "parquet": "parquet"}


def export_articles(
    archive: Archive, filter: Filter, path: Path | None, format: str | None = None, rows: Rows = "article"
) -> int:
    """Write to the file, whole or not at all, or to standard output. Gives the number of rows."""
    matcher = Matcher(filter)
    table = (row for found in archive.search_all(filter) for row in rows_of(found, rows, matcher))
    return _write(table, path, format, rows, changes=False)


def export_changes(
    archive: Archive,
    filter: Filter,
    cursor_file: Path,
    path: Path | None,
    format: str | None = None,
    rows: Rows = "article",
) -> int:
    """Write what has changed since the cursor in the file, which moves only once all is written."""
    if path and path.resolve() == cursor_file.resolve():
        raise InputError(f"{path} cannot hold both the export and its cursor; name another file for one")
    matcher, cursor = Matcher(filter), _read_cursor(cursor_file)

    def table() -> Iterator[Row]:
        nonlocal cursor
        more = True
        while more:
            changes, cursor, more = changes_matching(archive, filter, cursor)
            for change in changes:
                yield from rows_of_change(change, rows, matcher)

    with _replacing(cursor_file) as file:
        written = _write(table(), path, format, rows, changes=True)
        file.write(f"{cursor}\n".encode())
    return written


def why_none(archive: Archive, filter: Filter) -> Iterator[str]:
    """A sentence for each part of the filter that would find nothing even alone."""
    if filter.since and filter.until and filter.since >= filter.until:
        yield "The period is empty: --since must be earlier than --until."
    for kind, values in filter.groups():
        if not archive.matches(Filter().narrowed(kind, *values)).articles:
            chosen = sorted(values.intersection(filter.values(kind)))
            yield f"No archived article has the {kind.replace('_', ' ')} {' or '.join(chosen[:3])}."


def csv_header(rows: Rows = "article", changes: bool = False) -> bytes:
    """Its first mark tells a spreadsheet that the file is UTF-8."""
    return f"\ufeff{','.join(_csv_columns(rows, changes))}\r\n".encode()


def csv_rows(found: Found, rows: Rows = "article", matcher: Matcher | None = None) -> bytes:
    return b"".join(_csv_line(row, _csv_columns(rows, False)) for row in rows_of(found, rows, matcher))


def _read_cursor(path: Path) -> int:
    text = path.read_text("utf-8-sig", "replace").strip() if path.exists() else ""
    if text and not (text.isdecimal() and len(text) < 19):
        raise InputError(f"{path} does not hold a cursor; name a new file to start from the beginning")
    return int(text or 0)


def _write(table: Iterable[Row], path: Path | None, format: str | None, rows: Rows, changes: bool) -> int:
    path = None if path == Path("-") else path
    typed = (
        format or (path.name.lower().removesuffix(".gz").rpartition(".")[2] if path else "jsonl")
    ).lower()
    if not (format := _FORMATS.get(typed)):
        raise InputError(f"cannot write {typed!r}: choose jsonl, csv or parquet, by suffix or with --format")
    written = 0

    def counted() -> Iterator[Row]:
        nonlocal written
        for row in table:
            written += 1
            yield row

    with _output(path) as file:
        if format == "jsonl":
            file.writelines(msgspec.json.encode(row) + b"\n" for row in counted())
        elif format == "csv":
            file.write(csv_header(rows, changes))
            file.writelines(_csv_line(row, _csv_columns(rows, changes)) for row in counted())
        else:
            _write_parquet(counted(), columns(rows, changes), file)
    return written


@contextmanager
def _output(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():
        with path.open("wb") as pipe:
            yield pipe
    else:
        packed = path.name.lower().endswith(".gz")
        with (
            _replacing(path) as file,
            gzip.GzipFile(path, "wb", 6, file) if packed else nullcontext(file) as out,
        ):
            yield cast(BinaryIO, out)


def _replacing(path: Path) -> AbstractContextManager[BinaryIO]:
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    return replacing(path)


@cache
def _csv_columns(rows: Rows, changes: bool) -> list[str]:
    if rows == "article":
        return FLAT_ARTICLE + ["change", "reason"] * changes
    return list(columns(rows, changes))


def _csv_line(row: Row, names: list[str]) -> bytes:
    line, flat = io.StringIO(), flattened(row)
    csv.writer(line).writerow(_cell(flat.get(name)) for name in names)
    return line.getvalue().encode()


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = "|".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    text = text.replace("\0", " ")
    # A spreadsheet would run it as a formula.
    text = f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    if len(text) > LONGEST_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        return units[: 2 * LONGEST_CELL - 2].decode("utf-16-le", "ignore") + "…"
    return text


def _write_parquet(table: Iterable[Row], types: dict[str, Any], file: BinaryIO) -> None:
    """With the event's own nesting."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise InputError("Parquet needs pyarrow: pip install pyarrow") from None

    schema = pyarrow.schema(
        (name, _arrow_type(pyarrow, inspect.type_info(own))) for name, own in types.items()
    )
    plain: Iterator[object] = (msgspec.to_builtins(row, builtin_types=[datetime]) for row in table)
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(plain, _ROW_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _arrow_type(arrow: Any, kind: inspect.Type) -> Any:
    match kind:
        case inspect.StructType(fields=fields):
            return arrow.struct([(field.name, _arrow_type(arrow, field.type)) for field in fields])
        case inspect.UnionType(types=(inner, *_)) | inspect.Metadata(type=inner):
            return _arrow_type(arrow, inner)
        case inspect.VarTupleType(item_type=inner):
            return arrow.list_(_arrow_type(arrow, inner))
        case inspect.DictType(value_type=inner):
            return arrow.map_(arrow.string(), _arrow_type(arrow, inner))
        case inspect.DateTimeType():
            return arrow.timestamp("us", "UTC")
        case inspect.IntType() | inspect.LiteralType(values=(int(), *_)):
            return arrow.int64()
        case inspect.FloatType():
            return arrow.float64()
        case inspect.BoolType():
            return arrow.bool_()
    return arrow.string()
