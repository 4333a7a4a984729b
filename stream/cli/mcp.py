"""`mcp`: the archive, for an assistant."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import typer

from classifier.errors import InputError
from stream.cli.options import note_new_home, with_settings

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def mcp(settings: "Settings") -> None:
    """Let an assistant search the archive, over the Model Context Protocol on standard input and output."""
    if not find_spec("mcp"):
        raise InputError("this needs the extra `mcp`: pip install 'sectorwire[mcp]'")
    from stream.web.api.assistant import serve_assistant

    note_new_home(settings)
    serve_assistant(settings)
