"""The options that every command takes."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate

import typer

from stream.terminal import printable

if TYPE_CHECKING:
    from classifier.model.file import Model
    from stream.settings import Settings

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
ModelChoice = Annotated[
    str | None,
    typer.Option("--model", help="A model file, a stored version or `starter`. Default: the live model."),
]

_SHARED = {
    "home": Annotated[Path | None, typer.Option(metavar="DIR", help="Folder of all local state.")],
    "kafka": Annotated[str | None, typer.Option(metavar="SERVERS", help="Keep the topics on Kafka.")],
    "config": Annotated[
        Path | None, typer.Option(metavar="FILE", envvar="SECTORWIRE_CONFIG", help="Settings in TOML.")
    ],
}


def with_settings(command: Callable[Concatenate["Settings", ...], None]) -> Callable[..., None]:
    """Replace a command's first parameter by `--home`, `--kafka` and `--config`."""

    @functools.wraps(command)
    def run(config: Path | None, home: Path | None, kafka: str | None, **arguments: Any) -> None:
        command(_settings_of_command(config, home, kafka), **arguments)

    parameters = list(inspect.signature(command).parameters.values())[1:] + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _SHARED.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _settings_of_command(config: Path | None, home: Path | None, kafka: str | None) -> "Settings":
    from stream.settings import load_settings
    from stream.settings.kept import KEPT_FILE

    settings = load_settings(config, home=home, kafka=kafka)
    folder = settings.home
    # A command that only reads a model may not be allowed to write there.
    if (folder / KEPT_FILE).exists() or not any(folder.glob("*.db")) or not os.access(folder, os.W_OK):
        return settings
    from stream.migration.upgrading import upgrade_home

    upgrade_home(folder)
    return load_settings(config, home=home, kafka=kafka)


def chosen_model(settings: "Settings", choice: str | None) -> "Model":
    from stream.models.store import load_model

    return load_model(settings.model_store_url, choice)


def note_new_home(settings: "Settings") -> None:
    """A mistyped home would pass for one with no news."""
    if not settings.kafka and not settings.home.exists():
        typer.echo(
            f"sectorwire: {printable(str(settings.home))} is a new home, with no articles yet", err=True
        )
