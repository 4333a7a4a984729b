"""The `sectorwire` command. Only the module of the command that was asked for is imported."""

import importlib
import sqlite3
import sys

import typer

from classifier.errors import SectorwireError

#: Each module has a Typer `app` that holds these commands.
_MODULES = {
    "run": ["run"],
    "poll": ["poll"],
    "tag": ["tag"],
    "rebuild": ["rebuild"],
    "serve": ["serve"],
    "tail": ["tail"],
    "classify": ["classify"],
    "feeds": ["feeds"],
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
}


def build_app(command: str | None = None) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )

    @app.callback()
    def sectorwire() -> None:
        """Feeds in, sector-tagged news events out."""

    for module in [module for module, commands in _MODULES.items() if command in commands] or _MODULES:
        app.add_typer(importlib.import_module(f"stream.cli.{module}").app)
    return app


def main() -> None:
    try:
        build_app(next(iter(sys.argv[1:]), None))(prog_name="sectorwire")
    except (SectorwireError, OSError, sqlite3.Error) as error:
        print(f"sectorwire: {error}", file=sys.stderr)
        sys.exit(1)
