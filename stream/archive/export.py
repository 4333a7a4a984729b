"""Events as JSON Lines, CSV or Parquet."""

import csv
import gzip
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from datetime import datetime
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import msgspec
from msgspec import inspect

from classifier.errors import InputError
from classifier.formats.writing import replacing
from stream.records.event import Event

_ROW_GROUP = 5000

_COLUMNS: dict[str, Callable[[Event], object]] = {
    "id": lambda e: e.id,
    "published": lambda e: e.published,
    "first_seen": lambda e: e.first_seen,
    "title": lambda e: e.title,
    "url": lambda e: e.url,
    "publisher": lambda e: e.publisher,
    "feed": lambda e: e.feed and e.feed.name,
    "status": lambda e: e.status,
    "sectors": lambda e: [sector.id for sector in e.sectors],
    "scores": lambda e: [f"{sector.score:.2f}" for sector in e.sectors],
    "companies": lambda e: [company.name for company in e.companies],
    "company_ids": lambda e: [company.id for company in e.companies],
    "descriptors": lambda e: [*dict.fromkeys(chain(*(c.descriptors for c in e.companies), e.descriptors))],
    "activities": lambda e: [activity.type for activity in e.activities],
    "countries": lambda e: list(e.countries),
    "language": lambda e: e.language,
    "revision": lambda e: e.revision,
    "model": lambda e: e.model,
    "text": lambda e: e.text,
}
#: The mark tells a spreadsheet that the file is UTF-8.
CSV_HEADER = f"\ufeff{','.join(_COLUMNS)}\r\n".encode()


def csv_row(event: Event) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(_cell(read(event)) for read in _COLUMNS.values())
    return line.getvalue().encode()


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = "|".join(value) if isinstance(value, list) else "" if value is None else str(value)
    text = text.replace("\0", " ")
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_json_lines(events: Iterable[Event], file: BinaryIO) -> None:
    file.writelines(msgspec.json.encode(event) + b"\n" for event in events)


def write_csv(events: Iterable[Event], file: BinaryIO) -> None:
    file.write(CSV_HEADER)
    file.writelines(map(csv_row, events))


def write_parquet(events: Iterable[Event], file: BinaryIO) -> None:
    """With the event's own nesting."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise InputError("Parquet needs pyarrow: pip install pyarrow") from None

    schema = pyarrow.schema(_arrow_type(pyarrow, inspect.type_info(Event)))
    rows: Iterator[object] = (msgspec.to_builtins(event, builtin_types=[datetime]) for event in events)
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROW_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _arrow_type(arrow: Any, kind: inspect.Type) -> Any:
    match kind:
        case inspect.StructType(fields=fields):
            return arrow.struct([(field.name, _arrow_type(arrow, field.type)) for field in fields])
        case inspect.UnionType(types=(inner, *_)) | inspect.Metadata(type=inner):
            return _arrow_type(arrow, inner)
        case inspect.VarTupleType(item_type=inner):
            return arrow.list_(_arrow_type(arrow, inner))
        case inspect.DictType():
            return arrow.map_(arrow.string(), arrow.string())
        case inspect.DateTimeType():
            return arrow.timestamp("us", "UTC")
        case inspect.IntType() | inspect.LiteralType(values=(int(), *_)):
            return arrow.int64()
        case inspect.FloatType():
            return arrow.float64()
        case inspect.BoolType():
            return arrow.bool_()
    return arrow.string()


_WRITERS = {
    **dict.fromkeys(("jsonl", "ndjson", "json"), write_json_lines),
    "csv": write_csv,
    "parquet": write_parquet,
}


def export_events(events: Iterable[Event], path: Path | None, format: str | None = None) -> int:
    """Write to the file, whole or not at all, or to standard output. Gives the number written."""
    path = None if path == Path("-") else path
    name = path.name.lower() if path else "jsonl"
    format = (format or name.removesuffix(".gz").rpartition(".")[2]).lower()
    if format not in _WRITERS:
        raise InputError(f"cannot write {format!r}: choose jsonl, csv or parquet, by suffix or with --format")
    numbers = count()
    counted = (event for event, _ in zip(events, numbers, strict=False))
    if path is None:
        _WRITERS[format](counted, sys.stdout.buffer)
    elif path.exists() and not path.is_file():
        with path.open("wb") as pipe:
            _WRITERS[format](counted, pipe)
    elif not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    else:
        packed = name.endswith(".gz")
        with (
            replacing(path) as file,
            gzip.GzipFile(path, "wb", fileobj=file) if packed else nullcontext(file) as out,
        ):
            _WRITERS[format](counted, cast(BinaryIO, out))
    return next(numbers)
