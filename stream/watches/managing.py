"""What the command line, the console and the API do with watches."""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from classifier.errors import InputError, SectorwireError
from classifier.knowledge import Knowledge
from classifier.learning.company_table.matching import match_rows
from stream.archive import Archive
from stream.archive.companies import with_companies
from stream.archive.filter import Filter
from stream.archive.matching import Matcher, Searchable
from stream.background import in_background
from stream.models.store import load_model
from stream.rebuild.promotion import set_watched_companies
from stream.records.event import Event
from stream.records.watch import WatchRecord
from stream.topics import Topics
from stream.watches.deliveries import send
from stream.watches.feeds import with_feed_ids
from stream.watches.matching import matched_names
from stream.watches.portfolio import Portfolio
from stream.watches.store import Watches
from stream.watches.targets import described
from stream.watches.watch import Watch, checked_name

if TYPE_CHECKING:
    from stream.settings import Settings


class Trial(Struct, frozen=True):
    target: str
    error: str | None


def watch_filter(
    options: Filter, portfolio: Portfolio | None, knowledge: Knowledge, mentions: bool
) -> Filter:
    """Unless `mentions` are wanted, the article must be about its companies and words."""
    if portfolio:
        if not portfolio.companies:
            raise InputError(f"no row of the portfolio can be followed: {portfolio.summary}")
        if options.values("company"):
            raise InputError("give either a portfolio or companies; add those companies to the portfolio")
        options = with_companies(options, portfolio.companies, knowledge)
    return (
        replace(options, about=True)
        if not mentions and (options.words or options.values("company"))
        else options
    )


def add_watch(
    settings: "Settings",
    archive: Archive,
    topics: Topics,
    watch: Watch,
    portfolio: Portfolio | None = None,
    targets: Sequence[str] = (),
    overwrite: bool = False,
) -> None:
    """It matches what arrives from now on. Overwritten with no targets, a watch keeps those that it had."""
    typed = checked_name(watch.name)
    with Watches(settings.home) as watches:
        same = [name for name in watches.names() if name.lower() == typed.lower()]
        if same and not overwrite:
            raise InputError(f"there is a watch {same[0]} already; replace it, or choose another name")
        wanted = with_feed_ids(watch.filter, settings.home, archive)
        watch = replace(watch, name=same[0] if same else typed, filter=wanted)
        targets = [url.strip() for url in targets]
        if watch.briefing and not (targets or (same and watches.addresses(watch.name))):
            raise InputError("a daily briefing needs a target to be sent to")
        for url in targets:
            described(url)
        topics.ensure([topics.names.watch(watch.name)])
        set_watched_companies(settings, watch.name, portfolio.private if portfolio else ())
        if portfolio and portfolio.private:
            watch = replace(watch, filter=_with_final_ids(watch.filter, portfolio, settings))
        watches.save(watch, targets or None, archive.last_change(), time.time())


def remove_watch(settings: "Settings", name: str) -> None:
    """Its topic is left, for subscribers that are behind."""
    with Watches(settings.home) as watches:
        set_watched_companies(settings, watches.get(name).name, ())
        watches.remove(name)


def try_targets(settings: "Settings", archive: Archive, name: str) -> list[Trial]:
    """Send each target a sample: the watch's latest article, or an invented one."""
    with Watches(settings.home) as watches:
        state, secret, urls = watches.state(name), watches.secret(name), watches.addresses(name)
    watch, shown = state.watch, [target.shown for target in state.targets]
    if not urls:
        raise InputError(f"the watch {watch.name} has no targets")
    id, body = f"test_{secrets.token_hex(12)}", msgspec.json.encode(_sample(archive, watch))

    def attempt(url: str, target: str) -> Trial:
        try:
            send(url, secret, id, body)
        except SectorwireError as error:
            return Trial(target, str(error))
        return Trial(target, None)

    return [
        trial.result()
        for trial in [in_background(partial(attempt, *pair)) for pair in zip(urls, shown, strict=True)]
    ]


def _with_final_ids(wanted: Filter, portfolio: Portfolio, settings: "Settings") -> Filter:
    """A firm that is new in the operator's table too has just been given that table's id."""
    matches = match_rows(portfolio.private, load_model(settings.model_store_url).knowledge)
    ids = [match.id for match in matches if match.id]
    choices = (
        replace(choice, values=tuple(dict.fromkeys((*choice.values, *ids))))
        if choice.kind == "company"
        else choice
        for choice in wanted.choices
    )
    return replace(wanted, choices=tuple(choices))


def _sample(archive: Archive, watch: Watch) -> WatchRecord:
    for found in archive.search(watch.filter, limit=1).found:
        if match := Matcher(watch.filter).match(Searchable(found.event, found.relation)):
            event = replace(found.event, title=f"Test: {found.event.title}")
            matched = matched_names(event, match)
            return WatchRecord(watch=watch.name, story=found.story or event.id, matched=matched, event=event)
    now = datetime.now(UTC)
    event = Event(
        schema=1,
        id="0" * 32,
        revision=0,
        status="no_sector",
        url="https://example.com/",
        publisher="example.com",
        feed=None,
        title="Test: this watch reaches you",
        text="Nothing has matched it yet.",
        text_source="page",
        language="en",
        published=now,
        first_seen=now,
        tagged=now,
        backfill=False,
        sectors=(),
        companies=(),
        activities=(),
        countries=(),
        fingerprint="0" * 16,
        model="0" * 12,
    )
    return WatchRecord(watch=watch.name, story=event.id, matched=(), event=event)
