"""An event as one line in a terminal."""

import typer

from stream.records.event import Event
from stream.records.statement import statement
from stream.terminal import printable

_SHOWN_SALIENCE = 0.3


def print_event_line(event: Event) -> None:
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
