"""`tail`: subscribing to the events."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.event_lines import event_printer
from stream.cli.filters import Pairs, chosen_filter, with_filter
from stream.cli.options import Json, note_new_home, with_settings

if TYPE_CHECKING:
    from stream.daemon import Daemon
    from stream.records.event import Event
    from stream.records.story import Relation
    from stream.settings import Settings
    from stream.topics.following import Show

app = typer.Typer()

_STOP_SECONDS = 10


@app.command()
@with_settings
@with_filter
def tail(
    settings: "Settings",
    filters: Pairs,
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
    """Print events as they are tagged. --sector given twice means either."""
    from stream.daemon import configure_logging
    from stream.topics import open_topics
    from stream.topics.following import EventFollower, named_bookmark

    configure_logging(settings, "tail")
    note_new_home(settings)
    with ExitStack() as exits:
        bookmark = exits.enter_context(named_bookmark(settings.home, name)) if name is not None else None
        show = event_printer(json)
        # A subscriber changes nothing, so it may read other topics than the home's.
        topics = exits.enter_context(open_topics(settings, visiting=settings.kafka is not None))
        if filters:
            show = exits.enter_context(_filtered(settings, filters, show))
        follower = exits.enter_context(EventFollower(topics, show, bookmark, from_start or no_follow))
        daemon = _stopping_after_the_batch(settings)
        if no_follow:
            while not daemon.stopping and follower.step():
                pass
        else:
            follower.follow(daemon.wait)


@contextmanager
def _filtered(settings: "Settings", filters: Pairs, show: "Show") -> Iterator["Show"]:
    from stream.archive import bring_up_to_date, open_archive
    from stream.archive.matching import Matcher, Searchable
    from stream.topics import open_topics

    # Unlike the other commands, `tail` has always taken `--sector` twice to mean either.
    if sectors := [value for name, value in filters if name == "sector"]:
        filters = [*(pair for pair in filters if pair[0] != "sector"), ("sector", ",".join(sectors))]
    with open_archive(settings.home) as archive, ExitStack() as exits:
        matcher = Matcher(filter := chosen_filter(settings, archive, filters))
        own_topics = exits.enter_context(open_topics(settings)) if filter.first else None

        def relation_of(id: str) -> "Relation | None":
            """Only the archive knows which article was its story's first."""
            if not own_topics:
                return None
            if not ((found := archive.find(id)) and found.relation):
                bring_up_to_date(archive, own_topics)
                found = archive.find(id)
            return found.relation if found else None

        def show_matching(event: "Event", record: bytes) -> None:
            if matcher.match(Searchable(event, relation_of(event.id))):
                show(event, record)

        yield show_matching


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
