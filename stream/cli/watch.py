"""`watch` and `briefing`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from classifier.errors import InputError, SectorwireError
from stream.cli.filters import Pairs, with_filter
from stream.cli.options import Json, chosen_model, note_new_home, with_settings
from stream.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from stream.settings import Settings
    from stream.watches.managing import Preview
    from stream.watches.store import TargetState, WatchState

app = typer.Typer()
watch = typer.Typer(no_args_is_help=True, help="Follow a portfolio or a theme, and hear of each story once.")
app.add_typer(watch, name="watch")

_Name = Annotated[str, typer.Argument(metavar="NAME")]
_Zone = Annotated[str, Option(metavar="PLACE", help="Such as Europe/London. Default: this machine's.")]
_PREVIEWED = 5
_MOST_VALUES_SHOWN, _MOST_VALUES_IN_FULL = 5, 100


@watch.command()
@with_settings
@with_filter
def add(
    settings: "Settings",
    name: _Name,
    filters: Pairs,
    companies: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV of names, tickers, ISINs or your ids.")
    ] = None,
    to: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A webhook, or an Apprise address for chat or mail."),
    ] = None,
    mentions: Annotated[bool, Option("--mentions", help="Also articles that merely mention them.")] = False,
    every_article: Annotated[bool, Option("--every-article", help="Not only each story's first.")] = False,
    backfill: Annotated[
        bool, Option("--backfill", help="Also a new feed's old entries, and imports.")
    ] = False,
    briefing: Annotated[str, Option(metavar="TIME", help="Send a briefing daily, as at 07:30.")] = "",
    timezone: _Zone = "",
    no_alerts: Annotated[bool, Option("--no-alerts", help="Send the targets only the briefing.")] = False,
    replace: Annotated[bool, Option("--replace", help="Change the watch of this name.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what it would have matched; save nothing.")
    ] = False,
    json: Json = False,
) -> None:
    """Save a watch. It matches the articles that arrive from now on."""
    from classifier.formats.decoding import read_text
    from stream.archive import bring_up_to_date, open_archive
    from stream.topics import open_topics
    from stream.watches.managing import NewWatch, add_watch, draft_watch, preview_watch
    from stream.watches.watch import by_name

    portfolio = read_text(companies) if companies else ""
    if companies and not portfolio.strip():
        raise InputError(f"{companies} is empty")
    new = NewWatch(
        name=name,
        filter={**by_name(filters)},
        portfolio=portfolio,
        mentions=mentions,
        to=to or [],
        every_article=every_article,
        backfill=backfill,
        alerts=not no_alerts,
        briefing=briefing,
        zone=timezone,
        replace=replace,
    )
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        bring_up_to_date(archive, topics)
        draft = draft_watch(settings, archive, chosen_model(settings, None), new, str(companies))
        added = None if dry_run else add_watch(settings, archive, new, draft)
        if json:
            print_json(added or preview_watch(archive, draft))
            return
        if draft.portfolio.rows:
            rows = ((row.line, row.typed, row.explanation) for row in draft.portfolio.rows)
            print_table(("line", "row", "company"), rows)
            print(f"Rows: {draft.portfolio.summary}.")
        _print_preview(preview_watch(archive, draft), archive.count())
    if added:
        print(f"Saved {added.watch.name}. Its topic is {topics.names.watch(added.watch.name)}.")
        if added.secret:
            print(f"Its webhooks are signed with {added.secret}")


@watch.command("list")
@with_settings
def list_watches(settings: "Settings", json: Json = False) -> None:
    """Show every watch, and whether its targets are reached."""
    from stream.watches.store import Watches

    note_new_home(settings)
    with Watches(settings.home) as watches:
        states = list(map(watches.state, watches.names()))
    if json:
        for state in states:
            print_json(state)
    else:
        rows = ((s.name, _worded(s.filter, _MOST_VALUES_SHOWN), f"{s.matches:,}", _health(s)) for s in states)
        print_table(("name", "filter", "matches", "targets"), rows)


@watch.command()
@with_settings
def show(
    settings: "Settings",
    name: _Name,
    secret: Annotated[
        bool, Option("--secret", help="Print only the secret that signs its webhooks.")
    ] = False,
    json: Json = False,
) -> None:
    """Show a watch's filter, and how each of its targets is faring."""
    from stream.topics import TopicNames
    from stream.watches.store import Watches

    with Watches(settings.home) as watches:
        state, key = watches.state(name), watches.secret(name)
    if secret:
        print(key)
        return
    if json:
        print_json(state)
        return
    carries = "every article" if state.every_article else "each story once"
    daily = f"daily at {state.briefing}" if state.briefing else "none"
    facts = [
        ("filter", _worded(state.filter, _MOST_VALUES_IN_FULL)),
        ("carries", f"{carries}, with backfill" if state.backfill else carries),
        ("topic", TopicNames(settings.topic_prefix).watch(state.name)),
        ("briefing", daily if state.alerts else f"{daily}, and no alerts"),
        ("matches", f"{state.matches:,}"),
        *(("target", _deliveries(target)) for target in state.targets),
    ]
    print(state.name, *(f"  {fact:<9} {printable(value)}" for fact, value in facts), sep="\n")


@watch.command()
@with_settings
def remove(settings: "Settings", name: _Name) -> None:
    """Remove a watch, with the messages that wait for its targets."""
    from stream.watches.managing import remove_watch

    remove_watch(settings, name)
    print(f"Removed {name}.")


@watch.command()
@with_settings
def test(settings: "Settings", name: _Name) -> None:
    """Send a sample to each of a watch's targets."""
    from stream.archive import open_archive
    from stream.watches.samples import send_samples

    with open_archive(settings.home) as archive:
        results = send_samples(settings.home, archive, name)
    print_table(("target", "result"), ((result.target, result.error or "sent") for result in results))
    if failed := sum(bool(result.error) for result in results):
        raise SectorwireError(f"{failed} of {len(results)} could not be reached")


@app.command()
@with_settings
def briefing(
    settings: "Settings",
    watch: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Default: every watch, or with none all the news."),
    ] = None,
    since: Annotated[str, Option(metavar="TIME", help="Such as 7d, or 2026-05-04.")] = "24h",
    format: Annotated[str, Option(metavar="markdown|html")] = "markdown",
    timezone: _Zone = "",
    json: Json = False,
) -> None:
    """Print the news by company and theme: each story once, with who did what and its sources."""
    from datetime import UTC, datetime
    from zoneinfo import ZoneInfo

    from stream.archive import bring_up_to_date, open_archive
    from stream.archive.parsing import read_period
    from stream.topics import open_topics
    from stream.watches.briefing import briefing
    from stream.watches.rendering import as_html, as_markdown
    from stream.watches.store import Watches
    from stream.watches.watch import zone_called

    if not (render := {"markdown": as_markdown, "md": as_markdown, "html": as_html}.get(format.lower())):
        raise InputError(f"there is no format {format}; there are markdown and html")
    note_new_home(settings)
    with Watches(settings.home) as watches:
        chosen = list(map(watches.get, watch or watches.names()))
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        bring_up_to_date(archive, topics)
        start, zone = read_period(since)[0], ZoneInfo(zone_called(timezone))
        digest = briefing(archive, chosen, start, datetime.now(UTC), zone)
    if json:
        print_json(digest)
    else:
        print(render(digest), end="")


def _print_preview(preview: "Preview", archived: int) -> None:
    articles = f"{'' if preview.count.exact else 'at least '}{preview.count.articles:,}"
    print(f"It would have matched {articles} of the archive's {archived:,} articles.")
    for article in preview.articles[:_PREVIEWED]:
        print(f"  {article.time.astimezone():%Y-%m-%d}  {printable(article.title)}")


def _worded(filter: dict[str, list[str]], most: int) -> str:
    parts = []
    for name, values in filter.items():
        for value in values:
            many = name != "q" and value.count(",") >= most
            parts.append(f"{name}=any of {value.count(',') + 1:,}" if many else f"{name}={value}")
    return " ".join(parts) or "everything"


def _health(state: "WatchState") -> str:
    return ", ".join(t.name + (f" (failing: {t.error})" if t.error else "") for t in state.targets)


def _deliveries(target: "TargetState") -> str:
    counts = f"{target.delivered:,} delivered, {target.waiting:,} waiting, {target.dropped:,} given up"
    retry = f"; next try at {target.next_try.astimezone():%H:%M:%S}" if target.next_try else ""
    return f"{target.name}: {counts}" + (f". Failing: {target.error}{retry}" if target.error else "")
