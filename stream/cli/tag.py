"""`tag`: a worker."""

from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import with_settings

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def tag(
    settings: "Settings",
    once: Annotated[bool, typer.Option("--once", help="Tag what waits, then exit.")] = False,
) -> None:
    """Turn articles into sector-tagged events. Start several to share the work."""
    from stream.daemon import Daemon, configure_logging
    from stream.daemon.allocator import reuse_freed_buffers, use_one_arena
    from stream.topics.interface import BATCH_BYTES
    from stream.worker.loop import drain, run_worker

    use_one_arena()
    reuse_freed_buffers(BATCH_BYTES)
    if once:
        configure_logging(settings, "tag")
        typer.echo(f"Articles done: {drain(settings)}", err=True)
        return
    with Daemon("tag", settings) as daemon:
        run_worker(daemon)
