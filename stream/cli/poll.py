"""`poll`: feeds to the articles topic."""

from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def poll(
    settings: "Settings",
    once: Annotated[bool, typer.Option("--once", help="Poll every feed once, and exit.")] = False,
    shard: Annotated[
        str, typer.Option(metavar="I/N", envvar="SECTORWIRE_SHARD", help="Poll one share of the hosts.")
    ] = "1/1",
    json: Json = False,
) -> None:
    """Poll the feeds, download new articles and publish their pages."""
    from stream.daemon import Daemon, configure_logging
    from stream.feeds.daemon import Shard, poll_once, run_poller

    share = Shard.parse(shard)
    if not once:
        with Daemon("poll", settings) as daemon:
            run_poller(daemon, share)
        return
    configure_logging(settings, "poll")
    sweep = poll_once(settings, share)
    for feed in sweep.failed:
        typer.echo(printable(f"{feed.name} ({feed.id}): {feed.last_error}"), err=True)
    if json:
        print_json(sweep)
    else:
        typer.echo(
            f"Feeds polled: {sweep.polled}, failed: {len(sweep.failed)}. New articles: {sweep.published}."
        )
        if sweep.waiting:
            typer.echo(f"Articles that wait for their pages until the next run: {sweep.waiting}.")
    sweep.raise_if_unsuccessful()
