"""`export` and `purge`."""

import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from stream.cli.filters import Pairs, chosen_filter, with_filter
from stream.cli.options import Json, note_new_home, with_settings
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.archive.rows import Rows
    from stream.settings import Settings

app = typer.Typer()


class _Rows(StrEnum):
    article = auto()
    activity = auto()
    company = auto()


@app.command()
@with_settings
@with_filter
def export(
    settings: "Settings",
    filters: Pairs,
    file: Annotated[Path | None, typer.Argument(help="Ends in .jsonl, .csv or .parquet.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The same as the argument.")] = None,
    format: Annotated[str | None, typer.Option(metavar="jsonl|csv|parquet")] = None,
    rows: Annotated[_Rows, typer.Option(help="One row for each of these.")] = _Rows.article,
    cursor: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only what has changed since the last call with this file."),
    ] = None,
    json: Json = False,
) -> None:
    """Write the archived articles, newest first, to a file or standard output.

    In a filter, a list with commas means any of its values, and an option given twice means both.
    """
    from stream.archive import bring_up_to_date, open_archive
    from stream.archive.export import export_articles, export_changes, why_none
    from stream.topics import open_topics

    if file and out:
        raise typer.BadParameter("give the file once, as the argument or with --out")
    note_new_home(settings)
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        bring_up_to_date(archive, topics)
        wanted = chosen_filter(settings, archive, filters)
        output = out or file, "jsonl" if json else format, cast("Rows", rows.value)
        if cursor:
            count = export_changes(archive, wanted, cursor, *output)
        else:
            count = export_articles(archive, wanted, *output)
        for reason in () if count else why_none(archive, wanted):
            print(printable(reason), file=sys.stderr)
    noun = "article" if rows == _Rows.article and not cursor else "row"
    print(f"Exported {count:,} {noun}{'s' * (count != 1)}.", file=sys.stderr)


@app.command()
@with_settings
def purge(
    settings: "Settings",
    publisher: Annotated[str, typer.Argument(help="Its host, such as example.com.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count its articles.")] = False,
    json: Json = False,
) -> None:
    """Remove a publisher's articles from the archive, and withdraw their labels."""
    from stream.archive import catch_up, open_archive, removal
    from stream.topics import open_topics

    note_new_home(settings)
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        catch_up(archive, topics)
        done = removal.purge(archive, topics, publisher, dry_run=dry_run)
    if json:
        print_json(done)
    else:
        verb = "Would remove" if dry_run else "Removed"
        print(f"{verb} {printable(done.publisher)}: articles {done.articles:,}, labels {done.labels:,}.")
