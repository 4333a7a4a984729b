"""`tail`: subscribing to the events."""

import signal
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, note_new_home, with_settings
from stream.records.line import print_event_line
from stream.terminal import print_json

if TYPE_CHECKING:
    from stream.daemon import Daemon
    from stream.records.event import Event
    from stream.settings import Settings

app = typer.Typer()

_STOP_SECONDS = 10


@app.command()
@with_settings
def tail(
    settings: "Settings",
    sector: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only this sector, of either level. May be repeated."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Go on from where the last tail of this name stopped."),
    ] = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin with the oldest event kept.")
    ] = False,
    no_follow: Annotated[bool, typer.Option("--no-follow", help="Print the events kept, then exit.")] = False,
    json: Json = False,
) -> None:
    """Print events as they are tagged."""
    from stream.daemon import configure_logging
    from stream.topics import open_topics
    from stream.worker.tail import EventFollower, named_bookmark

    configure_logging(settings, "tail")
    note_new_home(settings)
    print_event = event_printer(json)
    with ExitStack() as exits:
        bookmark = exits.enter_context(named_bookmark(settings.home, name)) if name is not None else None
        # A subscriber changes nothing, so it may read other topics than the home's.
        topics = exits.enter_context(open_topics(settings, visiting=settings.kafka is not None))
        from classifier.spellings import SectorSpellings
        from stream.models.store import load_model

        spellings = SectorSpellings(load_model(settings.model_store_url).taxonomy)
        ids = {id for typed in sector or [] for id in spellings.listed_in(typed)}

        def show(event: "Event", record: bytes) -> None:
            if not ids or any(s.id in ids for s in event.sectors):
                print_event(event, record)

        follower = exits.enter_context(EventFollower(topics, show, bookmark, from_start or no_follow))
        daemon = _stopping_after_the_batch(settings)
        if no_follow:
            while not daemon.stopping and follower.step():
                pass
        else:
            follower.follow(daemon.wait)


def _stopping_after_the_batch(settings: "Settings") -> "Daemon":
    """So that the next tail of the name repeats nothing."""
    from stream.daemon import Daemon

    def stop(*_: object) -> None:
        daemon.stop()
        # Nothing may be reading standard output.
        signal.alarm(_STOP_SECONDS)

    daemon = Daemon("tail", settings)
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, stop)
    return daemon


def event_printer(json: bool) -> Callable[["Event", bytes], None]:
    import msgspec

    if json:
        # As it was published, with any fields that a later release has added.
        return lambda _, record: print_json(msgspec.Raw(record.replace(b"\n", b" ")))
    return lambda event, _: print_event_line(event)
