import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, note_new_home, with_settings
from stream.records.line import print_event_line
from stream.terminal import print_json

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def tail(
    settings: "Settings",
    sector: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only this sector, of either level. May be repeated."),
    ] = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin with the oldest event kept.")
    ] = False,
    no_follow: Annotated[bool, typer.Option("--no-follow", help="Print the events kept, then exit.")] = False,
    json: Json = False,
) -> None:
    """Print events as they are tagged."""
    import msgspec

    from stream.daemon import configure_logging
    from stream.topics import open_topics
    from stream.worker.tail import follow_events, sector_ids

    configure_logging(settings, "tail")
    note_new_home(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), open_topics(settings) as topics:
        sectors = sector_ids(settings, sector or [])
        for event, record in follow_events(topics, sectors, from_start or no_follow, not no_follow):
            if json:
                # As it was published, with any fields that a later release has added.
                print_json(msgspec.Raw(record.replace(b"\n", b" ")))
            else:
                print_event_line(event)
