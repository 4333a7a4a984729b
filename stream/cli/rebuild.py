from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.cli.verdicts import print_report
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def rebuild(
    settings: "Settings",
    every: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stay, and rebuild at this interval, such as 6h.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="With --every: do not begin with a rebuild.")] = False,
    json: Json = False,
) -> None:
    """Learn from new articles and labels, and put the model live if it passes the gate."""
    from classifier.errors import InputError
    from stream.daemon import Daemon, configure_logging
    from stream.daemon.logs import logs_as_json
    from stream.durations import parse_duration
    from stream.rebuild.daemon import run_rebuilds
    from stream.rebuild.monitoring import log_outcome

    if every is not None:
        if not (interval := parse_duration(every)):
            raise InputError("--every must be longer than 0")
        with Daemon("rebuild", settings) as daemon:
            run_rebuilds(daemon, interval, wait, print_json if json else lambda _: None)
        return
    if wait:
        raise InputError("--wait needs --every")
    from stream.rebuild import job

    configure_logging(settings, "rebuild")
    outcome = job.rebuild(settings)
    if logs_as_json(settings):  # For a program. A person reads it below.
        log_outcome(outcome)
    if json:
        print_json(outcome)
        return
    headline = {
        "promoted": f"Model {outcome.version} is live.",
        "waiting": f"Model {outcome.version} waits: {outcome.reason}. `model use latest` puts it live.",
        "refused": f"Model {outcome.version} was refused, and {outcome.live} stays live.",
        "unchanged": f"Nothing to publish: {outcome.reason}.",
    }
    typer.echo(printable(headline[outcome.result]))
    if outcome.verdict:
        print_report(("model", outcome.version or ""), [], outcome)
