"""`dead`: the records that could not be tagged."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from classifier.errors import InputError
from stream.cli.options import Json, note_new_home, with_settings
from stream.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from stream.records.dead import DeadLetter
    from stream.settings import Settings

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Records that could not be tagged.")
app.add_typer(group, name="dead")

OnlyCause = Annotated[str | None, typer.Option(metavar="NAME", help="Only letters with this cause.")]


@group.command("list")
@with_settings
def list_letters(settings: "Settings", cause: OnlyCause = None, json: Json = False) -> None:
    """Show the dead letters that have not been replayed."""
    from stream.topics import open_topics
    from stream.worker.dead import waiting_letters

    chosen = _chooser([], cause)
    note_new_home(settings)
    with open_topics(settings) as topics:
        letters = [letter for letter in waiting_letters(topics) if chosen(letter)]
    if json:
        for letter in letters:
            print_json(_fields(letter))
    elif letters:
        rows = (
            (
                d.id,
                f"{d.failed.astimezone():%Y-%m-%d %H:%M}",
                d.cause,
                d.title or d.url or d.article or "",
                d.detail,
            )
            for d in letters
        )
        print_table(["id", "failed", "cause", "article", "detail"], rows)
    else:
        typer.echo("No dead letters.", err=True)


@group.command()
@with_settings
def show(
    settings: "Settings", id: Annotated[str, typer.Argument(help="A letter's or article's id.")]
) -> None:
    """Write a dead letter's original record to a file or pipe."""
    from stream.topics import open_topics
    from stream.worker.dead import find_letter

    if sys.stdout.isatty():
        raise InputError("the record is raw bytes; send it to a file or a pipe")
    with open_topics(settings) as topics:
        sys.stdout.buffer.write(find_letter(topics, id).original)


@group.command()
@with_settings
def replay(
    settings: "Settings",
    ids: Annotated[list[str] | None, typer.Argument(help="Letters' or articles' ids. Default: all.")] = None,
    cause: OnlyCause = None,
    json: Json = False,
) -> None:
    """Send dead letters to the workers again, each once."""
    from stream.topics import open_topics
    from stream.worker import dead

    sent, unmatched = 0, set(ids or ())
    with open_topics(settings) as topics:
        for result in dead.replay(topics, _chooser(ids or [], cause)):
            letter = result.letter
            unmatched -= {letter.id, letter.article}
            sent += not result.problem
            if json:
                print_json(_fields(letter) | {"replayed": not result.problem, "problem": result.problem})
            elif result.problem:
                typer.echo(printable(f"{letter.id} cannot be replayed: {result.problem}"), err=True)
    typer.echo(f"Dead letters replayed: {sent}", err=True)
    if unmatched:
        raise InputError(f"no dead letter waits with the id or article {', '.join(sorted(unmatched))}")


def _chooser(ids: list[str], cause: str | None) -> Callable[["DeadLetter"], bool]:
    from stream.records.dead import Cause

    cause = cause and cause.lower().replace("-", "_")
    if cause and cause not in get_args(Cause):
        raise InputError(f"there is no cause {cause}; the causes are {', '.join(get_args(Cause))}")
    return lambda letter: (
        cause in (None, letter.cause) and (not ids or letter.id in ids or letter.article in ids)
    )


def _fields(letter: "DeadLetter") -> dict[str, object]:
    return {name: getattr(letter, name) for name in letter.__struct_fields__ if name != "original"}
