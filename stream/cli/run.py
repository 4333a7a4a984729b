"""`run`: everything, in one command."""

import signal
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.records.line import print_event_line
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.records.event import Event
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
    from stream.demo.home import clear_fiction, staged_demo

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
            clear_fiction(settings)
        feeds = _subscribe(settings, sources or [])
        if once:
            _run_once(settings, json)
        else:
            from stream.supervisor.together import run_together

            _say(settings, f"Following {_count(feeds, 'feed')}. Ctrl-C stops.")
            run_together(settings, _print_record if json else _print_line, learns=learns)


def _subscribe(settings: "Settings", sources: list[str]) -> int:
    from classifier.errors import InputError
    from stream.feeds.subscribe import subscribe
    from stream.feeds.subscriptions import Subscriptions

    subscribed = subscribe(settings, sources)
    if sources and not subscribed.feeds:
        raise InputError(printable("; ".join(subscribed.problems[:5])) or "the list has no feeds")
    for problem in subscribed.problems:
        _say(settings, problem, "warning")
    with Subscriptions(settings.home) as subscriptions:
        if not (count := subscriptions.count()):
            raise InputError(_NO_FEEDS)
    return count


def _run_once(settings: "Settings", json: bool) -> None:
    from stream.supervisor.once import run_once

    sweep, events = run_once(settings, _print_record if json else _print_line)
    if sweep is None:
        return
    for feed in sweep.failed:
        _say(settings, f"{feed.name} ({feed.id}) failed: {feed.last_error}", "warning")
    failed = f", {len(sweep.failed)} failed" if sweep.failed else ""
    _say(settings, f"Polled {_count(sweep.polled, 'feed')}{failed}. {_count(events, 'new event')}.")
    sweep.raise_if_unsuccessful()


def _say(settings: "Settings", text: str, level: str = "info") -> None:
    from stream.supervisor.messages import Voice

    Voice(settings).say(text, level)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _print_line(event: "Event", record: bytes) -> None:
    print_event_line(event)


def _print_record(event: "Event", record: bytes) -> None:
    import msgspec

    print_json(msgspec.Raw(record.replace(b"\n", b" ")))
