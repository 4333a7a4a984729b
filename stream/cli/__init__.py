"""The `sectorwire` command. Only the module of the command that was asked for is imported."""

import importlib
import io
import sqlite3
import sys
from typing import Annotated

import typer

from classifier.errors import InputError, SectorwireError
from stream import collect_garbage_less_often

#: Each module has a Typer `app` that holds these commands.
_MODULES = {
    "run": ["run"],
    "poll": ["poll"],
    "tag": ["tag"],
    "rebuild": ["rebuild"],
    "serve": ["serve"],
    "mcp": ["mcp"],
    "tail": ["tail"],
    "classify": ["classify"],
    "feeds": ["feeds"],
    "history": ["import"],
    "watch": ["watch", "briefing"],
    "learn": ["learn"],
    "train": ["train"],
    "evaluate": ["evaluate"],
    "experiment": ["experiment"],
    "labels": ["labels"],
    "model": ["model"],
    "knowledge": ["company", "sectors"],
    "dead": ["dead"],
    "retag": ["retag"],
    "archive": ["export", "purge"],
    "backup": ["backup", "restore"],
    "home": ["home"],
}


def build_app(command: str | None = None) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )

    @app.callback()
    def sectorwire(
        version: Annotated[
            bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the release.")
        ] = False,
    ) -> None:
        """Feeds in, sector-tagged news events out."""

    for module in [module for module, commands in _MODULES.items() if command in commands] or _MODULES:
        app.add_typer(importlib.import_module(f"stream.cli.{module}").app)
    return app


def main() -> None:
    collect_garbage_less_often()
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        # A headline that the locale cannot spell must not end a run.
        sys.stdout.reconfigure(errors="replace")
    first = next(iter(sys.argv[1:]), "")
    try:
        if (option := first.partition("=")[0]) in ("--home", "--kafka", "--config"):
            raise InputError(f"{option} goes after the command, as in `sectorwire run {option} ...`")
        build_app(first)(prog_name="sectorwire")
    except (SectorwireError, OSError, sqlite3.Error) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"cannot use {error.filename}: {error.strerror}"
        print(f"sectorwire: {cause}", file=sys.stderr)
        sys.exit(1)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"sectorwire {version('sectorwire')}")
        raise typer.Exit
