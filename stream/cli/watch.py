"""`watch` and `briefing`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from classifier.errors import InputError, SectorwireError
from stream.cli.filters import Pairs, chosen_filter, with_filter
from stream.cli.options import Json, chosen_model, note_new_home, with_settings
from stream.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from stream.archive import Archive
    from stream.archive.filter import Filter
    from stream.settings import Settings
    from stream.watches.store import WatchState

app = typer.Typer()
watch = typer.Typer(no_args_is_help=True, help="Follow a portfolio or a theme, and hear of each story once.")
app.add_typer(watch, name="watch")

_Name = Annotated[str, typer.Argument(metavar="NAME")]
_Zone = Annotated[str, typer.Option(metavar="PLACE", help="Such as Europe/London. Default: this machine's.")]
_PREVIEWED, _COUNTING_SECONDS = 5, 2
_MOST_VALUES_SHOWN, _MOST_VALUES_IN_FULL = 5, 100


def _flag(name: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(name, help=help)  # type: ignore[no-any-return]


@watch.command()
@with_settings
@with_filter
def add(
    settings: "Settings",
    name: _Name,
    filters: Pairs,
    companies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV of names, tickers, ISINs or your ids.")
    ] = None,
    to: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A webhook, or an Apprise address for chat or mail."),
    ] = None,
    mentions: Annotated[bool, _flag("--mentions", "Also articles that merely mention them.")] = False,
    every_article: Annotated[bool, _flag("--every-article", "Not only each story's first.")] = False,
    backfill: Annotated[bool, _flag("--backfill", "Also a new feed's old entries, and imports.")] = False,
    briefing: Annotated[str, typer.Option(metavar="TIME", help="Send a briefing daily, as at 07:30.")] = "",
    timezone: _Zone = "",
    no_alerts: Annotated[bool, _flag("--no-alerts", "Send the targets only the briefing.")] = False,
    replace: Annotated[bool, _flag("--replace", "Change the watch of this name.")] = False,
    dry_run: Annotated[bool, _flag("--dry-run", "Show what it would have matched; save nothing.")] = False,
    json: Json = False,
) -> None:
    """Save a watch. It matches the articles that arrive from now on."""
    from classifier.formats.decoding import read_text
    from stream.archive import bring_up_to_date, open_archive
    from stream.topics import open_topics
    from stream.watches.managing import add_watch, watch_filter
    from stream.watches.portfolio import read_portfolio
    from stream.watches.store import Watches
    from stream.watches.targets import is_webhook
    from stream.watches.watch import Watch, checked_name, read_daily

    checked_name(name)
    if (no_alerts or timezone) and not briefing:
        raise InputError("--no-alerts and --timezone go with --briefing")
    daily = read_daily(briefing, timezone) if briefing else None
    knowledge = chosen_model(settings, None).knowledge
    portfolio = read_portfolio(read_text(companies), str(companies), knowledge) if companies else None
    if portfolio and not json:
        print_table(("line", "row", "company"), ((r.line, r.typed, r.explanation) for r in portfolio.rows))
        print(f"Rows: {portfolio.summary}.")
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        bring_up_to_date(archive, topics)
        wanted = watch_filter(chosen_filter(settings, archive, filters), portfolio, knowledge, mentions)
        new = Watch(
            name=name,
            filter=wanted,
            every_article=every_article,
            backfill=backfill,
            alerts=not no_alerts,
            briefing=daily,
        )
        if not json:
            _preview(archive, wanted)
        if not dry_run:
            add_watch(settings, archive, topics, new, portfolio, to or (), replace)
    with Watches(settings.home) as watches:
        saved = None if dry_run else watches.get(name)
        secret = watches.secret(name) if saved and any(map(is_webhook, to or ())) else None
    if json:
        print_json({"watch": saved or new, "rows": portfolio.rows if portfolio else (), "secret": secret})
    elif saved:
        print(f"Saved {saved.name}. Its topic is {topics.names.watch(saved.name)}.")
        if secret:
            print(f"Its webhooks are signed with {secret}")


@watch.command("list")
@with_settings
def list_watches(settings: "Settings", json: Json = False) -> None:
    """Show every watch, and whether its targets are reached."""
    from stream.watches.store import Watches

    note_new_home(settings)
    with Watches(settings.home) as watches:
        states = watches.states()
    if json:
        for state in states:
            print_json(state)
    else:
        rows = ((s.watch.name, _worded(s.watch.filter), f"{s.matches:,}", _health(s)) for s in states)
        print_table(("name", "filter", "matches", "targets"), rows)


@watch.command()
@with_settings
def show(
    settings: "Settings",
    name: _Name,
    secret: Annotated[bool, _flag("--secret", "Print only the secret that signs its webhooks.")] = False,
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
    saved = state.watch
    facts = {
        "filter": _worded(saved.filter, most=_MOST_VALUES_IN_FULL),
        "carries": ("every article" if saved.every_article else "each story once")
        + ", with backfill" * saved.backfill,
        "topic": TopicNames(settings.topic_prefix).watch(saved.name),
        "briefing": f"daily at {saved.briefing}{'' if saved.alerts else ', and no alerts'}"
        if saved.briefing
        else "none",
        "matches": f"{state.matches:,}",
    }
    print("\n".join([saved.name, *(f"  {fact:<9} {printable(value)}" for fact, value in facts.items())]))
    for target in state.targets:
        counts = f"{target.delivered:,} delivered, {target.waiting:,} waiting, {target.dropped:,} given up"
        retry = f"; next try at {target.next_try.astimezone():%H:%M:%S}" if target.next_try else ""
        print(
            f"  target    {target.shown}: {counts}"
            + (f". Failing: {target.error}{retry}" if target.error else "")
        )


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
    from stream.watches.managing import try_targets

    with open_archive(settings.home) as archive:
        trials = try_targets(settings, archive, name)
    print_table(("target", "result"), ((trial.target, trial.error or "sent") for trial in trials))
    if failed := sum(bool(trial.error) for trial in trials):
        raise SectorwireError(f"{failed} of {len(trials)} could not be reached")


@app.command()
@with_settings
def briefing(
    settings: "Settings",
    watch: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Default: every watch, or with none all the news."),
    ] = None,
    since: Annotated[str, typer.Option(metavar="TIME", help="Such as 7d, or 2026-05-04.")] = "24h",
    format: Annotated[str, typer.Option(metavar="markdown|html")] = "markdown",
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
        chosen = [watches.get(name) for name in watch or watches.names()]
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        bring_up_to_date(archive, topics)
        start, zone = read_period(since)[0], ZoneInfo(zone_called(timezone))
        digest = briefing(archive, chosen, start, datetime.now(UTC), zone)
    if json:
        print_json(digest)
    else:
        print(render(digest), end="")


def _preview(archive: "Archive", wanted: "Filter") -> None:
    count = archive.matches(wanted, _COUNTING_SECONDS)
    articles = f"{'' if count.exact else 'at least '}{count.articles:,}"
    print(f"It would have matched {articles} of the archive's {archive.count():,} articles.")
    for found in archive.search(wanted, limit=_PREVIEWED, seconds=_COUNTING_SECONDS).found:
        print(f"  {found.time.astimezone():%Y-%m-%d}  {printable(found.event.title)}")


def _worded(wanted: "Filter", most: int = _MOST_VALUES_SHOWN) -> str:
    parts = []
    for name, value in wanted.pairs():
        many = name != "q" and value.count(",") >= most
        parts.append(f"{name}=any of {value.count(',') + 1:,}" if many else f"{name}={value}")
    return " ".join(parts) or "everything"


def _health(state: "WatchState") -> str:
    return ", ".join(t.shown + (f" (failing: {t.error})" if t.error else "") for t in state.targets)
