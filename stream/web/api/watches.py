"""Watches and the briefing. The console's pages use these calls too."""

from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct

from stream.archive.filter import Filter
from stream.archive.parsing import read_period
from stream.topics import open_topics
from stream.watches import managing
from stream.watches.briefing import briefing
from stream.watches.digest import Digest
from stream.watches.portfolio import Portfolio, Row, read_portfolio
from stream.watches.store import TargetState, Watches, WatchState
from stream.watches.watch import Watch as SavedWatch
from stream.watches.watch import read_daily
from stream.web.api.articles import Count, Fields, chosen_fields
from stream.web.visit import Visit

PREVIEWED = 20


class Wish(Struct, kw_only=True, forbid_unknown_fields=True):
    """What a watch should match."""

    filter: Annotated[dict[str, str | list[str]], Meta(description="The parameters of /api/articles.")] = {}
    portfolio: Annotated[str, Meta(description="A CSV of names, tickers, ISINs or your own ids.")] = ""
    mentions: Annotated[bool, Meta(description="Also match articles that only mention them.")] = False


class NewWatch(Wish, kw_only=True):
    name: str
    to: Annotated[list[str], Meta(description="Webhooks, or addresses that Apprise knows.")] = []
    every_article: Annotated[bool, Meta(description="Otherwise a story is carried once.")] = False
    backfill: bool = False
    alerts: Annotated[bool, Meta(description="If false, the targets get only the briefing.")] = True
    briefing: Annotated[str, Meta(description="When to send a daily briefing, such as 07:30.")] = ""
    zone: Annotated[str, Meta(description="Its time zone, such as Europe/London.")] = ""
    replace: Annotated[bool, Meta(description="Replace a watch of this name.")] = False


class Preview(Struct):
    rows: Annotated[tuple[Row, ...], Meta(description="How each row of the portfolio matched.")]
    count: Count
    articles: Annotated[list[Fields], Meta(description="The latest that it would have matched.")]


class Watch(Struct):
    name: str
    filter: dict[str, list[str]]
    every_article: bool
    backfill: bool
    alerts: bool
    briefing: str | None
    matches: int
    targets: tuple[TargetState, ...]


class WatchList(Struct):
    watches: list[Watch]


class Added(Struct):
    watch: Watch
    rows: tuple[Row, ...]
    secret: Annotated[str, Meta(description="What its webhooks are signed with.")]


class Trials(Struct):
    trials: list[managing.Trial]


class Removed(Struct):
    removed: str


def list_watches(visit: Visit) -> WatchList:
    """The saved watches, such as portfolios and themes, and how their deliveries are faring."""
    with Watches(visit.console.settings.home) as watches:
        return WatchList(list(map(_shown, watches.states())))


def get_watch(visit: Visit) -> Watch:
    """One watch, by its name. Its articles are at /api/articles?watch=NAME."""
    with Watches(visit.console.settings.home) as watches:
        return _shown(watches.state(visit.id))


def preview_watch(visit: Visit, body: Wish) -> Preview:
    """What a watch would have matched. Nothing is saved."""
    filter, portfolio = wished(visit, body)
    found, count = visit.page_of(filter, PREVIEWED).found, visit.archive.matches(filter, 1)
    articles = list(map(chosen_fields(visit), found))
    return Preview(portfolio.rows if portfolio else (), Count(count.articles, count.exact), articles)


def add_watch(visit: Visit, body: NewWatch) -> Added:
    """Save a watch. It matches what arrives from now on."""
    settings, (filter, portfolio) = visit.console.settings, wished(visit, body)
    watch = SavedWatch(
        name=body.name,
        filter=filter,
        every_article=body.every_article,
        backfill=body.backfill,
        alerts=body.alerts,
        briefing=read_daily(body.briefing, body.zone) if body.briefing else None,
    )
    with open_topics(settings) as topics:
        managing.add_watch(settings, visit.archive, topics, watch, portfolio, body.to, body.replace)
    with Watches(settings.home) as watches:
        rows = portfolio.rows if portfolio else ()
        return Added(_shown(watches.state(body.name)), rows, watches.secret(body.name))


def try_watch(visit: Visit) -> Trials:
    """Send a sample to each of a watch's targets."""
    return Trials(managing.try_targets(visit.console.settings, visit.archive, visit.id))


def remove_watch(visit: Visit) -> Removed:
    """Remove a watch. Its topic is left, for subscribers that are behind."""
    managing.remove_watch(visit.console.settings, visit.id)
    return Removed(visit.id)


def get_briefing(visit: Visit) -> Digest:
    """A digest by company and theme: each story once, with who did what and its sources."""
    since, _ = read_period(visit.text("since") or "24h")
    with Watches(visit.console.settings.home) as watches:
        chosen = list(map(watches.get, [name] if (name := visit.text("watch")) else watches.names()))
    return briefing(visit.archive, chosen, since, datetime.now(UTC), UTC)


def wished(visit: Visit, wish: Wish) -> tuple[Filter, Portfolio | None]:
    knowledge = visit.console.model.knowledge
    listed = ((name, [value] if isinstance(value, str) else value) for name, value in wish.filter.items())
    filter = visit.filter((name, value) for name, values in listed for value in values)
    portfolio = read_portfolio(wish.portfolio, "the portfolio", knowledge) if wish.portfolio.strip() else None
    return managing.watch_filter(filter, portfolio, knowledge, wish.mentions), portfolio


def by_name(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    return {name: [value for other, value in pairs if other == name] for name, _ in pairs}


def _shown(state: WatchState) -> Watch:
    watch = state.watch
    daily, filter = str(watch.briefing) if watch.briefing else None, by_name(watch.filter.pairs())
    return Watch(
        watch.name,
        filter,
        watch.every_article,
        watch.backfill,
        watch.alerts,
        daily,
        state.matches,
        state.targets,
    )
