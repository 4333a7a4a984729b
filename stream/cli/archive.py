"""`export` and `purge`."""

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, chosen_model, note_new_home, with_settings
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()

_Values = list[str] | None


@app.command()
@with_settings
def export(
    settings: "Settings",
    file: Annotated[Path | None, typer.Argument(help="Ends in .jsonl, .csv or .parquet.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The same as the argument.")] = None,
    format: Annotated[str | None, typer.Option(metavar="jsonl|csv|parquet")] = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="As in the console.")] = "",
    sector: Annotated[_Values, typer.Option(metavar="ID")] = None,
    company: Annotated[_Values, typer.Option(metavar="ID or NAME")] = None,
    activity: Annotated[_Values, typer.Option(metavar="TYPE", help="Such as layoff.")] = None,
    country: Annotated[_Values, typer.Option(metavar="CODE", help="Such as SE.")] = None,
    feed: Annotated[_Values, typer.Option(metavar="ID or NAME")] = None,
    publisher: Annotated[str, typer.Option(metavar="HOST")] = "",
    since: Annotated[str, typer.Option(metavar="TIME", help="Such as 2026-05-04, or 7d for ago.")] = "",
    until: Annotated[str, typer.Option(metavar="TIME", help="A date includes its whole day.")] = "",
    json: Json = False,
) -> None:
    """Write the archived articles, newest first, to a file or standard output."""
    from stream.archive import Archive, catch_up
    from stream.archive.export import export_events
    from stream.archive.filters import read_filter
    from stream.archive.search import search_all
    from stream.archive.trends import total
    from stream.topics import open_topics

    note_new_home(settings)
    given = [("q", search), ("since", since), ("until", until), ("publisher", publisher)]
    repeated = {"sector": sector, "company": company, "activity": activity, "country": country, "feed": feed}
    given += [(kind, value) for kind, values in repeated.items() for value in values or ()]
    with Archive(settings.home) as archive, open_topics(settings) as topics:
        catch_up(archive, topics)
        wanted = read_filter(archive, given, cache(lambda: chosen_model(settings, None)))
        for kind, value in (facet for facet in wanted.facets if not total(archive, facet)):
            print(printable(f"No article in {settings.home} has the {kind} {value}."), file=sys.stderr)
        events = (found.event for found in search_all(archive, wanted))
        count = export_events(events, out or file, "jsonl" if json else format)
    print(f"Exported {count:,} article{'s' * (count != 1)}.", file=sys.stderr)


@app.command()
@with_settings
def purge(
    settings: "Settings",
    publisher: Annotated[str, typer.Argument(help="Its host, such as example.com.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count its articles.")] = False,
    json: Json = False,
) -> None:
    """Remove a publisher's articles from the archive, and withdraw their labels."""
    from stream.archive import Archive, catch_up, removal
    from stream.topics import open_topics

    with Archive(settings.home) as archive, open_topics(settings) as topics:
        catch_up(archive, topics)
        done = removal.purge(archive, topics, publisher, dry_run=dry_run)
    if json:
        print_json(done)
    else:
        verb = "Would remove" if dry_run else "Removed"
        print(f"{verb} {printable(done.publisher)}: articles {done.articles:,}, labels {done.labels:,}.")
