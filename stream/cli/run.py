"""`run`: everything, in one command."""

import signal
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from classifier.errors import InputError
from stream.cli.event_lines import event_printer
from stream.cli.options import Json, with_settings
from stream.terminal import counted, printable

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()

_NO_FEEDS = (
    "there are no feeds yet. Give a feed's or a site's address, or a list in a file:"
    " `sectorwire run https://example.com/feed.xml`. To see it work first: `sectorwire run --demo`"
)


@app.command()
@with_settings
def run(
    settings: "Settings",
    context: typer.Context,
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FEED_URL or LIST]...", help="Feeds to add to those already subscribed."),
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Follow a fictional newsroom on loopback.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Poll once, tag what was found, and exit.")] = False,
    json: Json = False,
) -> None:
    """Poll, tag, rebuild and serve the console, and print each new event."""
    from stream.daemon import configure_logging
    from stream.demo.home import staged_demo

    if demo and sources:
        raise typer.BadParameter("the demo has its own feeds. Leave out --demo to follow yours")
    # What is routine in a daemon's log is noise between the events.
    quieter = {"log_level": "WARNING"} if settings.log_level == "INFO" else {}
    configure_logging(settings.model_copy(update=quieter), "run")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as exits:
        learns = True
        if demo:
            home_given = context.params["home"] is not None
            stage = exits.enter_context(staged_demo(settings, home_given=home_given, all_at_once=once))
            settings, sources, learns = stage.settings, stage.feeds, stage.is_temporary
            _say(settings, stage.description)
        else:
            settings = _prepare_home(settings)
        feeds = _subscribe(settings, sources or [])
        if once:
            _run_once(settings, json, feeds)
        else:
            from stream.supervisor.together import run_together

            doing = f"Following {counted(feeds, 'feed')}" if feeds else "No feeds yet: add one in the console"
            _say(settings, f"{doing}. Ctrl-C stops.")
            run_together(settings, event_printer(json), learns=learns)


def _prepare_home(settings: "Settings") -> "Settings":
    """Clear what a demo left in it, and move it if this is its first run on Kafka."""
    from stream.demo.home import clear_fiction
    from stream.migration.moving import is_first_run_on_kafka, move_home
    from stream.settings import load_settings
    from stream.settings.fields import given_values
    from stream.topics.place import keep_settings

    clear_fiction(settings)
    # Without the settings that the demo's home had kept.
    settings = load_settings(**given_values(settings))
    if is_first_run_on_kafka(settings):
        _say(settings, str(move_home(settings, settings.kafka, settings.topic_prefix)))
    keep_settings(settings)
    return settings


def _subscribe(settings: "Settings", sources: list[str]) -> int:
    from stream.feeds.subscribe import subscribe
    from stream.feeds.subscriptions import Subscriptions

    subscribed = subscribe(settings, sources)
    if sources and not subscribed.feeds:
        raise InputError(printable("; ".join(subscribed.problems[:5])) or "the list has no feeds")
    for problem in subscribed.problems:
        _say(settings, problem, "warning")
    with Subscriptions(settings.home) as subscriptions:
        return subscriptions.count()


def _run_once(settings: "Settings", json: bool, feeds: int) -> None:
    from stream.archive import open_archive
    from stream.supervisor.once import run_once

    sweep, events = run_once(settings, event_printer(json))
    if sweep is None:
        return
    new_events = f"{counted(events, 'new event')}."
    if not feeds:
        # Imported history, or another producer, may be all that a home has.
        with open_archive(settings.home) as archive:
            if not archive.count():
                raise InputError(_NO_FEEDS)
        _say(settings, new_events)
        return
    for feed in sweep.failed:
        _say(settings, f"{feed.name} ({feed.id}) failed: {feed.last_error}", "warning")
    failed = f", {len(sweep.failed)} failed" if sweep.failed else ""
    waiting = f" Left for the next run: {counted(sweep.waiting, 'page')}." if sweep.waiting else ""
    _say(settings, f"Polled {counted(sweep.polled, 'feed')}{failed}. {new_events}{waiting}")
    sweep.raise_if_unsuccessful()


def _say(settings: "Settings", text: str, level: str = "info") -> None:
    from stream.supervisor.messages import Messages

    Messages(settings).say(text, level)
