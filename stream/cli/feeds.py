"""`feeds`: the subscriptions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from datetime import datetime

    from stream.feeds.subscribe import Subscribed
    from stream.settings import Settings

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Add, remove and inspect feeds.")
app.add_typer(group, name="feeds")

Sector = Annotated[str | None, typer.Option(metavar="ID", help="The sector that all its articles are in.")]
Interval = Annotated[str | None, typer.Option(metavar="TIME", help="A fixed interval from 30s up, or auto.")]
Since = Annotated[
    str | None, typer.Option(metavar="WHEN", help="How far back to start: all (default), now, 2d or a date.")
]
Pages = Annotated[bool | None, typer.Option("--pages/--no-pages", help="Download each article's page.")]
Text = Annotated[str | None, typer.Option(metavar="full|snippet|none", help="The text that events carry.")]
Headers = Annotated[
    list[str] | None, typer.Option(metavar="'NAME: VALUE'", help="Sent to the feed's own server only.")
]
User = Annotated[
    str | None, typer.Option(metavar="NAME[:PASSWORD]", help="A login. A missing password is asked for.")
]


@group.command()
@with_settings
def add(
    settings: "Settings",
    addresses: Annotated[list[str], typer.Argument(metavar="URL...", help="Feeds, or their sites' pages.")],
    name: Annotated[str | None, typer.Option(help="Shown in events. Unset, the feed's own title.")] = None,
    sector: Sector = None,
    interval: Interval = None,
    since: Since = None,
    pages: Pages = None,
    text: Text = None,
    header: Headers = None,
    user: User = None,
    check: Annotated[bool, typer.Option(help="Fetch the address first, to find or confirm the feed.")] = True,
    json: Json = False,
) -> None:
    """Subscribe to feeds, or change the options of ones already subscribed."""
    from stream.feeds.subscribe import subscribe

    options = _given(
        header, user, name=name, sector=sector, interval=interval, since=since, pages=pages, text=text
    )
    result = subscribe(settings, addresses, options, check=check)
    if not json:
        for feed in result.feeds:
            verb = "Already subscribed" if feed.id in result.differing else "Subscribed"
            typer.echo(printable(f"{verb} to {feed.name} ({feed.id}): {feed.url}"))
    _finish(result, json)


@group.command("import")
@with_settings
def import_(
    settings: "Settings",
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="OPML, CSV or one address a line.")],
    sector: Sector = None,
    interval: Interval = None,
    since: Since = None,
    pages: Pages = None,
    text: Text = None,
    json: Json = False,
) -> None:
    """Subscribe to the feeds in lists, without fetching them."""
    from stream.feeds.subscribe import import_lists

    options = _given(None, None, sector=sector, interval=interval, since=since, pages=pages, text=text)
    result = import_lists(settings, files, options)
    if not json:
        known = len(result.feeds) - result.added
        typer.echo(f"Feeds added: {result.added}, already subscribed: {known}, refused: {result.refused}.")
    _finish(result, json)


@group.command()
@with_settings
def remove(
    settings: "Settings",
    feeds: Annotated[list[str], typer.Argument(metavar="FEED...", help="Ids, addresses or names.")],
) -> None:
    """Stop polling feeds. If one is not found, none is removed."""
    from stream.database import transaction
    from stream.feeds.subscriptions import Subscriptions

    with Subscriptions(settings.home) as subscriptions, transaction(subscriptions.db):
        removed = [subscriptions.remove(typed) for typed in dict.fromkeys(feeds)]
    for feed in removed:
        typer.echo(printable(f"Removed {feed.name} ({feed.id})"))


@group.command()
@with_settings
def retry(
    settings: "Settings",
    feeds: Annotated[list[str], typer.Argument(metavar="FEED...", help="Ids, addresses or names.")],
) -> None:
    """Have the poller try feeds at once, without waiting for their next turn."""
    from stream.feeds.subscriptions import Subscriptions

    with Subscriptions(settings.home) as subscriptions:
        for feed in map(subscriptions.retry, feeds):
            typer.echo(printable(f"{feed.name} ({feed.id}) is due now."))


@group.command("list")
@with_settings
def list_(settings: "Settings", json: Json = False) -> None:
    """Show each feed's health, last new article and last error."""
    from stream.feeds.subscriptions import Subscriptions

    with Subscriptions(settings.home) as subscriptions:
        feeds = subscriptions.listing()
    if json:
        for feed in feeds:
            print_json(feed)
    elif not feeds:
        typer.echo("No feeds yet. Add one with `sectorwire feeds add URL`.", err=True)
    else:
        print_table(
            ["Id", "Name", "Health", "Last new", "Next poll", "Address", "Last error"],
            [
                (f.id, f.name, f.health, _when(f.last_new), _when(f.next_poll), f.url, f.last_error or "")
                for f in feeds
            ],
        )


@group.command()
@with_settings
def export(
    settings: "Settings",
    file: Annotated[Path | None, typer.Argument(help="Unset, standard output.")] = None,
    secrets: Annotated[bool, typer.Option("--secrets", help="Include tokens, logins and headers.")] = False,
) -> None:
    """Write the subscriptions as OPML."""
    from stream.feeds.lists import write_opml
    from stream.feeds.subscriptions import Subscriptions

    with Subscriptions(settings.home) as subscriptions:
        feeds = list(subscriptions)
    opml = write_opml(feeds, with_secrets=secrets).encode()
    if file is None:
        typer.echo(opml, nl=False)
    else:
        file.touch(mode=0o600 if secrets else 0o666)
        if secrets and file.is_file():
            file.chmod(0o600)  # It may be an earlier export, which anyone could read.
        file.write_bytes(opml)
    if not secrets and (private := sum(feed.has_secrets for feed in feeds)):
        typer.echo(f"Feeds whose secrets were left out: {private}. --secrets includes them.", err=True)


@group.command()
@with_settings
def check(
    settings: "Settings",
    feed: Annotated[
        str, typer.Argument(metavar="URL", help="An address, or a subscribed feed's id or name.")
    ],
    since: Since = None,
    pages: Pages = None,
    header: Headers = None,
    user: User = None,
    json: Json = False,
) -> None:
    """Explain what a poll would do, without storing or publishing anything."""
    from stream.feeds.check import check_feed

    found = check_feed(settings, feed, _given(header, user, since=since, pages=pages))
    if json:
        print_json(found)
        return
    lines = [
        f"{found.name}: {found.url}",
        f"Format: {found.format}. Entries: {found.entries}. Health: {found.health}.",
        f"A poll would publish {found.new} and download the pages of {found.pages}.",
        *(f"  {title}" for title in found.newest),
        *([f"Newest page: {found.sample_page}."] if found.sample_page else []),
        f"The next poll would come after about {found.next_poll_seconds} s.",
        *found.notes,
    ]
    typer.echo("\n".join(map(printable, lines)))


def _given(headers: list[str] | None, user: str | None, **options: str | bool | None) -> dict[str, str]:
    given = {name: str(value) for name, value in options.items() if value is not None}
    if headers:
        given["headers"] = "\n".join(headers)
    if user:
        given["user"], colon, password = user.partition(":")
        given["password"] = password if colon else typer.prompt("Password", hide_input=True, err=True)
    return given


def _finish(result: "Subscribed", json: bool) -> None:
    for feed in result.feeds if json else ():
        print_json(feed)
    for feed in result.feeds:
        if changed := result.differing.get(feed.id):
            typer.echo(printable(f"Changed in {feed.name} ({feed.id}): {', '.join(changed)}."), err=json)
    for problem in result.problems:
        typer.echo(printable(f"sectorwire: {problem}"), err=True)
    if result.refused:
        raise typer.Exit(1)


def _when(moment: "datetime | None") -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else "never"
