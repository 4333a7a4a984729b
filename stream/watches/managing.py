"""Previewing, adding and removing a watch. The command line, the console and the API all come here."""

import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from filelock import FileLock
from msgspec import Meta, Struct
from msgspec.structs import replace

from classifier.errors import InputError
from classifier.learning.company_table.applying import without_watched
from stream.archive import Archive
from stream.archive.companies import with_companies
from stream.archive.filter import Filter
from stream.archive.results import Count
from stream.models.store import load_model
from stream.rebuild.promotion import set_watched_companies
from stream.topics import open_topics
from stream.watches.filters import read_home_filter
from stream.watches.portfolio import Portfolio, Row, read_portfolio
from stream.watches.store import Watches, WatchState
from stream.watches.targets import is_webhook, read_targets
from stream.watches.watch import Watch, checked_name, read_daily

if TYPE_CHECKING:
    from classifier.model.file import Model
    from stream.settings import Settings

MOST_WATCHES = 5000
PREVIEWED = 20
_PREVIEW_SECONDS = 1
_Rows = Annotated[tuple[Row, ...], Meta(description="How each row of the portfolio matched.")]


class Selection(Struct, kw_only=True, forbid_unknown_fields=True):
    """What a watch should match, as a user gives it."""

    filter: Annotated[dict[str, str | list[str]], Meta(description="The parameters of /api/articles.")] = {}
    portfolio: Annotated[str, Meta(description="A CSV of names, tickers, ISINs or your own ids.")] = ""
    mentions: Annotated[bool, Meta(description="Also match articles that only mention them.")] = False


class NewWatch(Selection, kw_only=True):
    name: str
    to: Annotated[list[str], Meta(description="Webhooks, or addresses that Apprise knows.")] = []
    every_article: Annotated[bool, Meta(description="Otherwise a story is carried once.")] = False
    backfill: Annotated[bool, Meta(description="Also a new feed's old entries, and imports.")] = False
    alerts: Annotated[bool, Meta(description="If false, the targets get only the briefing.")] = True
    briefing: Annotated[str, Meta(description="When to send a daily briefing, such as 07:30.")] = ""
    zone: Annotated[str, Meta(description="Its time zone, such as Europe/London.")] = ""
    replace: Annotated[bool, Meta(description="Replace a watch of this name.")] = False


class Draft(Struct, frozen=True):
    """A `Selection` that has been understood."""

    filter: Filter
    portfolio: Portfolio


class Headline(Struct, frozen=True):
    id: str
    time: datetime
    title: str


class Preview(Struct, frozen=True):
    rows: _Rows
    count: Count
    articles: Annotated[list[Headline], Meta(description="The latest that it would have matched.")]


class Added(Struct, frozen=True):
    watch: WatchState
    rows: _Rows
    secret: Annotated[str | None, Meta(description="What its webhooks are signed with, if it has any.")]


def draft_watch(
    settings: "Settings",
    archive: Archive,
    model: "Model",
    selection: Selection,
    source: str = "the portfolio",
) -> Draft:
    """`source` names the portfolio in an error."""
    listed = {name: [value] if isinstance(value, str) else value for name, value in selection.filter.items()}
    pairs = [(name, value) for name, values in listed.items() for value in values]
    filter, portfolio = read_home_filter(settings.home, archive, pairs, lambda: model), Portfolio()
    if selection.portfolio:
        if filter.values("company"):
            raise InputError("give either a portfolio or companies; add those companies to the portfolio")
        portfolio = read_portfolio(selection.portfolio, source, without_watched(model.knowledge))
        filter = with_companies(filter, portfolio.companies, model.knowledge)
    if not selection.mentions and (filter.words or filter.values("company")):
        filter = replace(filter, about=True)
    return Draft(filter, portfolio)


def preview_watch(archive: Archive, draft: Draft) -> Preview:
    latest = archive.search(draft.filter, limit=PREVIEWED, seconds=_PREVIEW_SECONDS).found
    headlines = [Headline(found.event.id, found.time, found.event.title) for found in latest]
    return Preview(draft.portfolio.rows, archive.matches(draft.filter, _PREVIEW_SECONDS), headlines)


def add_watch(settings: "Settings", archive: Archive, new: NewWatch, draft: Draft) -> Added:
    """It matches what arrives from now on. All is checked before the model or the topics are changed."""
    watch, targets, private = _checked_watch(new, draft.filter), read_targets(new.to), draft.portfolio.private
    with Watches(settings.home) as watches, _editing(settings):
        names = watches.names()
        if same := next((name for name in names if name.lower() == new.name.lower()), None):
            if not new.replace:
                raise InputError(f"there is a watch {same} already; replace it, or choose another name")
            watch, targets = replace(watch, name=same), targets or watches.targets(same)
        elif len(names) >= MOST_WATCHES:
            raise InputError(f"a home has up to {MOST_WATCHES:,} watches")
        if watch.briefing and not targets:
            raise InputError("a daily briefing needs a target to be sent to")
        with open_topics(settings) as topics:
            topics.ensure([topics.names.watch(watch.name)])
        set_watched_companies(settings, watch.name, private)
        if private:
            ids = draft.portfolio.private_ids(load_model(settings.model_store_url).knowledge)
            watch = replace(watch, filter=_with_more_companies(watch.filter, ids))
        watches.save(watch, targets, archive.last_change(), time.time())
        secret = watches.secret(watch.name) if any(is_webhook(target.url) for target in targets) else None
        return Added(watches.state(watch.name), draft.portfolio.rows, secret)


def remove_watch(settings: "Settings", name: str) -> None:
    """Its topic is left, for subscribers that are behind."""
    with Watches(settings.home) as watches, _editing(settings):
        set_watched_companies(settings, watches.get(name).name, ())
        watches.remove(name)


def _checked_watch(new: NewWatch, filter: Filter) -> Watch:
    if not new.briefing and (new.zone or not new.alerts):
        reason = (
            "a time zone is only for that" if new.alerts else "with no alerts, nothing else would be sent"
        )
        raise InputError(f"give the time of a daily briefing: {reason}")
    if filter.until and filter.until < datetime.now(UTC):
        raise InputError("the filter's period is over, so nothing new could match it")
    return Watch(
        name=checked_name(new.name),
        filter=filter,
        every_article=new.every_article,
        backfill=new.backfill,
        alerts=new.alerts,
        briefing=read_daily(new.briefing, new.zone) if new.briefing else None,
    )


def _editing(settings: "Settings") -> FileLock:
    """The database's own lock would hold up alerts while the model is changed."""
    return FileLock(settings.home / "watches.lock")


def _with_more_companies(filter: Filter, ids: list[str]) -> Filter:
    choices = [
        replace(choice, values=tuple(dict.fromkeys((*choice.values, *ids))))
        if choice.kind == "company"
        else choice
        for choice in filter.choices
    ]
    return replace(filter, choices=tuple(choices))
