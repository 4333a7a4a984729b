"""The one reader of tables as people save them: any separator, notes above the header, empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from classifier.errors import InputError
from classifier.formats.decoding import Text, lines, streamed

Columns = Mapping[str, Collection[str]]
"""Each column's name, and the other headings that mean it, best first."""

MAX_CELL_CHARACTERS = 2**26
HEADER_WITHIN_LINES = 50
_SEPARATORS = ",\t;|"


class NoHeaderError(InputError):
    """No line names the required columns. A caller may then try the file as a plain list."""


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` has the wanted columns that the table has; `others` has the rest, by their own headings.

    A heading that comes again is numbered: "Tag", "Tag 2".
    """

    source: str
    line: int
    cells: Mapping[str, str]
    others: Mapping[str, str]
    #: The wanted columns that the line ends before. Their cells are empty.
    unreached: tuple[str, ...] = ()

    def get(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source}, line {self.line}: {problem}")


@dataclass(frozen=True, slots=True)
class _Header:
    line: int
    separator: str
    headings: list[str]
    positions: dict[str, int]


def read_table(path: Path, columns: Columns, required: Collection[str] = ()) -> Iterator[Row]:
    """The rows of a CSV or TSV file. Headings match whatever their case, spacing and punctuation."""
    return parse_table(streamed(path), str(path), columns, required)


def parse_table(text: Text, source: str, columns: Columns, required: Collection[str] = ()) -> Iterator[Row]:
    """As `read_table`, for any text. Raises `NoHeaderError` at once, and a row's error on reaching it."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    return _rows(text, source, _find_header(text, source, columns, required))


def match_headings(headings: Sequence[str], columns: Columns) -> dict[str, int]:
    """The position of each wanted column among `headings`."""
    keys = [_key(heading) for heading in headings]
    positions: dict[str, int] = {}
    for column, synonyms in columns.items():
        for key in map(_key, (column, *synonyms)):
            if key in keys and keys.index(key) not in positions.values():
                positions[column] = keys.index(key)
                break
    return positions


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def _find_header(text: Text, source: str, columns: Columns, required: Collection[str]) -> _Header:
    candidates = []
    for number, line in enumerate(islice(lines(text), HEADER_WITHIN_LINES), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            headings = [cell.strip() for cell in cells]
            candidates.append(_Header(number, separator, headings, match_headings(headings, columns)))
    complete = [c for c in candidates if c.positions and all(name in c.positions for name in required)]
    if complete:
        return max(complete, key=lambda c: (len(c.positions), -c.line, len(c.headings)))
    if not any(any(c.headings) for c in candidates):
        raise NoHeaderError(f"{source} is empty")
    nearest = max(candidates, key=lambda c: (len(c.positions), -c.line, len(c.headings)))
    missing = [name for name in required or columns if name not in nearest.positions]
    wanted = "; ".join(" or ".join(map(repr, (name, *islice(columns[name], 2)))) for name in missing)
    found = ", ".join(repr(heading[:30]) for heading in nearest.headings[:12])
    raise NoHeaderError(
        f"{source} needs a header row with a column {wanted}. Line {nearest.line} has {found}"
    )


def _records(text: Text, source: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    body = islice(lines(text), header.line, None)
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    while True:
        line = header.line + reader.line_num + 1
        try:
            yield line, [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            # Programs that write TSV seldom quote, so a cell may well open with a quotation.
            width = len(header.headings)
            if header.separator != "\t" or any(len(cells) != width for _, cells in _unquoted(text, line)):
                raise InputError(
                    f"{source}, line {line}: a quotation mark is not closed, or is not doubled inside "
                    f"a quoted cell ({error})"
                ) from error
            yield from _unquoted(text, line)
            return


def _unquoted(text: Text, first: int) -> Iterator[tuple[int, list[str]]]:
    """The lines from `first` on, split at tabs."""
    rest = enumerate(islice(lines(text), first - 1, None), first)
    return ((n, [cell.strip() for cell in line.split("\t")]) for n, line in rest if line.strip())


def _rows(text: Text, source: str, header: _Header) -> Iterator[Row]:
    width = len(header.headings)
    taken = set(header.positions.values())
    seen, others = Counter[str](), {}
    for i, heading in enumerate(header.headings):
        seen[heading] += 1
        if heading and i not in taken:
            others[heading if seen[heading] == 1 else f"{heading} {seen[heading]}"] = i
    for line, cells in _records(text, source, header):
        if not any(cells) or cells in (header.headings, ["```"]):
            continue
        if any(cells[width:]):
            raise InputError(
                f"{source}, line {line}: {len(cells)} cells under a header of {width}; "
                f"put quotation marks round a cell that contains {header.separator!r}"
            )
        unreached = tuple(name for name, i in header.positions.items() if i >= len(cells))
        cells += [""] * (width - len(cells))
        wanted = {name: cells[i] for name, i in header.positions.items()}
        yield Row(source, line, wanted, {heading: cells[i] for heading, i in others.items()}, unreached)
