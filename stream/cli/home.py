"""`home`: the settings that a home keeps, and moving it to other topics."""

from typing import TYPE_CHECKING, Annotated

import typer

from classifier.errors import InputError
from stream.cli.options import Json, note_new_home, with_settings
from stream.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="The settings that a home keeps, and moving it to Kafka.")
app.add_typer(group, name="home")

Name = Annotated[str, typer.Argument(help="A setting that `home show` lists.")]


@group.command()
@with_settings
def show(settings: "Settings", json: Json = False) -> None:
    """Show the values that a command gets when it leaves these settings out."""
    from stream.settings.kept import read_kept, shown_values

    note_new_home(settings)
    if read_kept(settings.home).lacks_servers:
        typer.echo("sectorwire: this home is on Kafka, and has yet to be given --kafka", err=True)
    values = shown_values(settings.home)
    if json:
        print_json(values)
    else:
        print_table(["setting", "value"], ((name, value or "") for name, value in values.items()))


@group.command("set")
@with_settings
def set_value(settings: "Settings", name: Name, value: str) -> None:
    """Change a setting that the home keeps. Daemons take it up when they next start."""
    _change(settings, name, value)


@group.command()
@with_settings
def unset(settings: "Settings", name: Name) -> None:
    """Give a setting that the home keeps its default again."""
    _change(settings, name, None)


@group.command()
@with_settings
def move(
    settings: "Settings",
    embedded: Annotated[bool, typer.Option("--embedded", help="Move to the embedded log.")] = False,
    topic_prefix: Annotated[str | None, typer.Option(metavar="NAME", help="Move to this prefix.")] = None,
    leave_behind: Annotated[
        bool,
        typer.Option("--leave-behind", help="Do not read the old Kafka cluster, which is gone for good."),
    ] = False,
) -> None:
    """Move to the Kafka that --kafka names, or back, with every event, label and waiting article."""
    from stream.daemon import configure_logging
    from stream.migration.moving import move_home
    from stream.settings.fields import checked

    configure_logging(settings, "move")
    prefix = checked({"topic_prefix": topic_prefix or settings.topic_prefix}).topic_prefix
    moved = move_home(settings, None if embedded else settings.kafka, prefix, carry=not leave_behind)
    typer.echo(printable(str(moved)))


def _change(settings: "Settings", typed: str, value: str | None) -> None:
    from stream.settings.fields import setting_name
    from stream.settings.kept import KEPT, PLACE, change_settings, shown_values

    if (name := setting_name(typed)) in PLACE:
        raise InputError(f"the topics' records must go along with {name}: use `sectorwire home move`")
    if name not in KEPT:
        raise InputError(f"a home does not keep {name}. It keeps {', '.join(KEPT)}")
    if not settings.home.is_dir():
        raise InputError(f"there is no home {settings.home}; is --home right?")
    change_settings(settings.home, {name: value})
    typer.echo(
        printable(f"{name} is now {shown_values(settings.home)[name] or 'unset'}. Restart the daemons.")
    )
    if name == "topic_retention" and settings.kafka:
        typer.echo("Topics that exist keep their own retention.ms. Change it with Kafka's kafka-configs.sh.")
