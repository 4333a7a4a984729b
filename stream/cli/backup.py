"""`backup` and `restore`."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.terminal import print_json, spell_size

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def backup(
    settings: "Settings",
    file: Annotated[str, typer.Argument(help="The file to write, or a folder for a dated one.")],
    json: Json = False,
) -> None:
    """Copy the feeds, log, archive and models into one file. The daemons may keep running."""
    from stream.backup.taking import back_up

    _tidy_up_on_sigterm()
    target = Path(file).expanduser()
    if file.endswith("/"):
        target.mkdir(parents=True, exist_ok=True)
    path, manifest = back_up(settings, target)
    size = path.stat().st_size
    if json:
        print_json({"file": str(path), "bytes": size, "taken": manifest.taken})
    else:
        typer.echo(f"Backed up {settings.home} to {path} ({spell_size(size)}).")


@app.command()
@with_settings
def restore(
    settings: "Settings",
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    check: Annotated[bool, typer.Option("--check", help="Check the file, and restore nothing.")] = False,
    json: Json = False,
) -> None:
    """Put a backup into a new home. A home that is in use is never overwritten."""
    from stream.backup.restoring import check_backup, restore_backup

    _tidy_up_on_sigterm()
    manifest = check_backup(file) if check else restore_backup(settings, file)
    taken = f"{manifest.taken:%Y-%m-%d %H:%M} UTC"
    if json:
        print_json({"file": str(file), "taken": manifest.taken, "restored": not check})
    elif check:
        typer.echo(f"{file} is a whole backup of {taken}.")
    else:
        typer.echo(f"Restored the backup of {taken} into {settings.home}.")


def _tidy_up_on_sigterm() -> None:
    """Like Ctrl-C, so that a half-made copy is removed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
