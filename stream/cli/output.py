"""Printing for programs and for people."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stream.records.event import Event

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_SHOWN_SALIENCE = 0.3
_MOST_ROWS_FOLDED = 1000


def print_json(record: object) -> None:
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")
    sys.stdout.buffer.flush()


def printable(text: str) -> str:
    """Publishers' text without the characters that steer a terminal."""
    return _CONTROLS.sub(" ", text)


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


def print_event_line(event: "Event") -> None:
    """Time, headline, sectors and companies."""
    import typer

    ids = [sector.id for sector in event.sectors]
    finest = [id for id in ids if not any(other.startswith(f"{id}.") for other in ids)]
    companies = [company.name for company in event.companies if company.salience >= _SHOWN_SALIENCE]
    parts = [
        typer.style(f"{event.tagged.astimezone():%H:%M:%S}", dim=True),
        printable(event.title or event.url or event.id),
        typer.style(f"[{printable(', '.join(finest)) or event.status.replace('_', ' ')}]", fg="cyan"),
        typer.style(printable(", ".join(companies[:4])), fg="yellow"),
    ]
    typer.echo("  ".join(parts))
