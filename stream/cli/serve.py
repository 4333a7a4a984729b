"""`serve`: the console."""

from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import with_settings

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def serve(
    settings: "Settings",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="0 takes any free port.")] = None,
    host: Annotated[str | None, typer.Option(help="Any address but loopback needs console_token.")] = None,
) -> None:
    """Keep the archive current, and serve the console."""
    from stream.daemon import Daemon
    from stream.web.server import run_console

    given = {"console_port": port, "console_host": host}
    settings = settings.model_copy(update={name: v for name, v in given.items() if v is not None})
    with Daemon("serve", settings) as daemon:
        run_console(daemon)
