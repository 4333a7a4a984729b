"""`import`: history to the articles topic."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.history.importing import Imported
    from stream.settings import Settings

app = typer.Typer()


@app.command("import")
@with_settings
def import_(
    settings: "Settings",
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Corpora, saved pages, WARC files, or folders of them."),
    ],
    json: Json = False,
) -> None:
    """Publish past articles, to be tagged and archived as backfill."""
    from stream.history.importing import import_history

    progress = _Progress()
    try:
        counts = import_history(settings, paths, progress.problem, progress.show)
    finally:
        progress.clear()
    if json:
        print_json(counts)
    else:
        typer.echo(
            f"New articles: {counts.new:,}, already here: {counts.known:,}, problems: {counts.problems:,}."
        )
        if counts.renamed:
            typer.echo(f"Articles that were given new ids, because others had theirs: {counts.renamed:,}.")
        if counts.new:
            typer.echo("A running `sectorwire run` tags them; so does `sectorwire run --once`.")
    if counts.problems:
        raise typer.Exit(1)


class _Progress:
    """One line that is rewritten in a terminal, and a line every ten seconds elsewhere."""

    def __init__(self) -> None:
        self._rewind, self._every = ("\r\x1b[K", 0.2) if sys.stderr.isatty() else ("", 10.0)
        self._next = time.monotonic() + self._every

    def show(self, counts: "Imported") -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + self._every
            line = f"{self._rewind}So far {counts.new:,} new, {counts.known:,} already here"
            typer.echo(line, err=True, nl=not self._rewind)

    def problem(self, problem: str) -> None:
        typer.echo(f"{self._rewind}sectorwire: {printable(problem)}", err=True)

    def clear(self) -> None:
        typer.echo(self._rewind, err=True, nl=False)
