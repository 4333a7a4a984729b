"""Printing each event as one line, for `run` and `tail`."""

from typing import TYPE_CHECKING

import msgspec
import typer

from stream.records.event import Event
from stream.records.statement import statement
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.topics.following import Show

_SHOWN_SALIENCE = 0.3


def event_printer(json: bool) -> "Show":
    if json:
        # As it was published, with any fields that a later release has added.
        return lambda _, record: print_json(msgspec.Raw(record.replace(b"\n", b" ")))
    return lambda event, _: _print_for_people(event)


def _print_for_people(event: Event) -> None:
    """Time, headline, sectors, and who did what, or else the companies."""
    ids = [sector.id for sector in event.sectors]
    finest = [id for id in ids if not any(other.startswith(f"{id}.") for other in ids)]
    companies = [company.name for company in event.companies if company.salience >= _SHOWN_SALIENCE]
    statements = [str(statement(activity, event.companies)) for activity in event.activities[:2]]
    parts = [
        typer.style(f"{event.tagged.astimezone():%H:%M:%S}", dim=True),
        printable(event.title or event.url or event.id),
        typer.style(f"[{printable(', '.join(finest)) or event.status.replace('_', ' ')}]", fg="cyan"),
        typer.style(printable("; ".join(statements) or ", ".join(companies[:4])), fg="yellow"),
    ]
    typer.echo("  ".join(parts))
