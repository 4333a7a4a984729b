"""Documents from CSV, TSV, JSON Lines and JSON arrays."""

import csv
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache

from classifier.corpus.document import Document, distinct_labels
from classifier.errors import InputError
from classifier.formats.dates import day_comes_first, is_ambiguous, read_cell_date
from classifier.formats.decoding import Text
from classifier.formats.json_values import holds_json_objects, json_values
from classifier.formats.table import Columns, match_headings, parse_table
from classifier.formats.zones import publisher_country

COLUMNS: Columns = {
    "id": ("article id", "doc id", "document id", "guid", "uid"),
    "url": ("link", "article url", "web url", "permalink", "source url"),
    "title": ("headline", "heading"),
    "text": ("body", "content", "article text", "full text", "article", "story", "summary", "description"),
    "labels": (
        *("label", "sectors", "sector", "tags", "tag", "topics", "topic"),
        *("categories", "category", "industries", "industry", "classes", "class"),
    ),
    "published": ("published at", "publication date", "pub date", "date", "datetime", "timestamp"),
}
_SPACING = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_ADDRESS = re.compile(r"https?://[^\s/?#\[\]]+(?:[/?#].*)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Record:
    """A row or an object, with its keys brought to the names in `COLUMNS`."""

    place: str
    values: Mapping[str, object]

    def string(self, name: str) -> str:
        value = self.values.get(name)
        if name == "id" and value in (None, ""):
            return self.string("url")
        if isinstance(value, dict | list):
            raise InputError(f"{self.place}: {name} must be text, not a list or an object")
        return "" if value is None else _text(value).strip()


def _text(value: object) -> str:
    """JSON can spell half a surrogate pair, which no later step could encode."""
    return str(value).encode(errors="replace").decode()


def records(text: Text, source: str) -> Iterator[Record]:
    if holds_json_objects(text):
        return _json_records(text, source)
    return _table_records(text, source)


def documents(text: Text, source: str) -> Iterator[Document]:
    @cache
    def day_first() -> bool | None:
        return day_comes_first(record.string("published") for record in records(text, source))

    @cache
    def commas_separate() -> bool:
        return separates_by_commas(records(text, source))

    for record in records(text, source):
        title, body = record.string("title"), record.string("text")
        if "title" not in record.values and "text" not in record.values:
            raise InputError(f"{record.place}: there is neither a 'text' nor a 'title'")
        identity = record.string("id") or hashlib.sha256(f"{title}\n{body}".encode()).hexdigest()[:24]
        url = address if _ADDRESS.fullmatch(address := record.string("url")) else None
        labels, published = labels_of(record, commas_separate), _date(record, day_first, url)
        yield Document(identity, _SPACING.sub(" ", title).strip(), body, labels, published, url)


def labels_of(record: Record, commas_separate: Callable[[], bool] = lambda: True) -> tuple[str, ...] | None:
    """A list, or a cell of labels apart by `|`, `;`, line breaks or commas. Events' sector objects count."""
    value = record.values.get("labels")
    if value is None:
        return None
    if not isinstance(value, list):
        value = _split(record.string("labels"), commas_separate)
    names = [item.get("id") if isinstance(item, dict) else item for item in value]
    if not all(type(name) in (str, int) for name in names):
        raise InputError(f"{record.place}: each label must be a name or a whole number")
    return distinct_labels(map(_text, names))


def _split(cell: str, commas_separate: Callable[[], bool]) -> list[str]:
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        quote = "'" if cell[1:].lstrip().startswith("'") else '"'
        return next(csv.reader([" ".join(cell[1:-1].split())], quotechar=quote, skipinitialspace=True), [])
    return re.split(r"[,|;\r\n]" if "," in cell and commas_separate() else r"[|;\r\n]", cell)


def separates_by_commas(found: Iterable[Record]) -> bool:
    """Commas belong to the names ("Oil, gas and coal") in a column that uses another separator."""
    cells = (record.values.get("labels") for record in found)
    return not any(isinstance(cell, str) and re.search(r"[|;\r\n]", cell) for cell in cells)


def _date(record: Record, day_first: Callable[[], bool | None], url: str | None) -> datetime | None:
    value = record.string("published")
    if not value:
        return None
    try:
        order = day_first() if is_ambiguous(value) else None
        return read_cell_date(value, day_first=order, country=publisher_country(url))
    except ValueError as error:
        raise InputError(
            f"{record.place}: {value[:60]!r} is not a date, as {error}; "
            "write it like 2026-05-04 or 2026-05-04T14:30+01:00"
        ) from error


def _table_records(text: Text, source: str) -> Iterator[Record]:
    for row in parse_table(text, source, COLUMNS):
        # Such a line is more often broken off, or the rest of the one above, than an article with no sector.
        if {"labels", "text"}.intersection(row.unreached):
            raise row.error(f"the line ends before its {row.unreached[-1]!r} cell; is a separator missing?")
        values = dict[str, object](row.cells)
        numbered = [cell for heading, cell in row.others.items() if _is_numbered_label(heading)]
        if numbered:
            values["labels"] = [*_split(row.get("labels"), lambda: False), *numbered]
        yield Record(f"{source}, line {row.line}", values)


@lru_cache(maxsize=1024)
def _is_numbered_label(heading: str) -> bool:
    """Spreadsheets often hold one label a column: "Sector 1", "Sector 2"."""
    return heading[-1].isdigit() and "labels" in match_headings([heading.rstrip("0123456789")], COLUMNS)


def _json_records(text: Text, source: str) -> Iterator[Record]:
    for place, value in json_values(text, source):
        if not isinstance(value, dict):
            raise InputError(f"{place}: expected a JSON object")
        yield Record(place, {name: value[key] for name, key in _keys(tuple(value)).items()})


@lru_cache(maxsize=64)
def _keys(keys: tuple[str, ...]) -> dict[str, str]:
    return {name: keys[position] for name, position in match_headings(keys, COLUMNS).items()}
