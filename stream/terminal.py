"""Printing for programs and for people."""

import re
import sys
from collections.abc import Iterable, Sequence

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_MOST_ROWS_FOLDED = 1000


def print_json(record: object) -> None:
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")
    sys.stdout.buffer.flush()


def printable(text: str) -> str:
    """Publishers' text without the characters that steer a terminal."""
    return _CONTROLS.sub(" ", text)


def counted(number: int, noun: str, many: str = "") -> str:
    """As in 1 feed, or 1,200 feeds."""
    return f"{number:,} {noun if number == 1 else many or noun + 's'}"


def spell_size(size: int) -> str:
    """As in 41.3 KiB."""
    from pydantic import ByteSize

    return ByteSize(size).human_readable(separator=" ")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A short table is folded to fit a terminal. Any other has a line a row, which is many times faster."""
    from rich.cells import cell_len, set_cell_size

    lines = [[printable(str(cell)) for cell in row] for row in rows]
    if sys.stdout.isatty() and len(lines) <= _MOST_ROWS_FOLDED:
        from rich.console import Console
        from rich.table import Column, Table

        table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
        for line in lines:
            table.add_row(*line)
        Console(markup=False, highlight=False, emoji=False).print(table)
        return
    widths = [max(map(cell_len, column)) for column in zip(header, *lines, strict=True)]
    print("\n".join("  ".join(map(set_cell_size, line, widths)).rstrip() for line in (header, *lines)))
