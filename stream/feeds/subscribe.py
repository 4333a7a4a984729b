"""Subscribes to what the operator typed: a feed's address, a site's page, or a list in a file."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classifier.errors import InputError
from stream.database import transaction
from stream.feeds.addresses import feed_address, host_of
from stream.feeds.feed import FeedListing
from stream.feeds.lists import read_list
from stream.feeds.options import parse_options
from stream.feeds.secrets import MASK, Secrets
from stream.feeds.sectors import SectorNames
from stream.feeds.subscriptions import Subscriptions, new_feed
from stream.settings import Settings

if TYPE_CHECKING:
    from stream.feeds.entries import Document

_LIST_SUFFIXES = {".opml", ".xml", ".csv", ".tsv", ".txt", ".gz", ".list", ".md", ".xlsx"}


@dataclass
class Subscribed:
    """The feeds that the sources named, new or not."""

    feeds: list[FeedListing] = field(default_factory=list)
    added: int = 0
    #: A line for each source that was refused, or was added though it could not be reached.
    problems: list[str] = field(default_factory=list)
    refused: int = 0

    def refuse(self, problem: str) -> None:
        self.problems.append(problem)
        self.refused += 1


def subscribe(
    settings: Settings,
    sources: Sequence[str],
    options: Mapping[str, str] | None = None,
    *,
    check: bool = True,
) -> Subscribed:
    """Idempotent. A bad source does not stop the others. With `check`, a new address is fetched first."""
    files = [source for source in sources if _is_file(source)]
    result = import_lists(settings, list(map(Path, files)), options)
    _add_addresses(settings, [source for source in sources if source not in files], options, check, result)
    return result


def add_feed(settings: Settings, address: str, options: Mapping[str, str] | None = None) -> Subscribed:
    """One address, never a file. Raises `InputError` if it is refused."""
    result = Subscribed()
    _add_addresses(settings, [address], options, True, result)
    if result.refused:
        raise InputError(result.problems[0])
    return result


def import_lists(
    settings: Settings, paths: Sequence[Path], options: Mapping[str, str] | None = None
) -> Subscribed:
    """Nothing is fetched. A row's own options outrank `options`."""
    result, sectors, now = Subscribed(), SectorNames(settings), time.time()
    common = _read_options(options or {}, sectors, now)
    rows = []
    for path in paths:
        try:
            listed = read_list(path)
        except InputError as error:
            result.refuse(str(error))
            continue
        for item in listed:
            try:
                rows.append((_address(item.address), common | _read_options(item.options, sectors, now)))
            except InputError as error:
                result.refuse(f"{item.place}: {error}")
    with Subscriptions(settings.home) as subscriptions, transaction(subscriptions.db):
        added = [subscriptions.add(address, values) for address, values in rows]
    result.feeds = [feed.listing(now) for feed in {feed.id: feed for feed, _ in added}.values()]
    result.added = sum(is_new for _, is_new in added)
    return result


def _add_addresses(
    settings: Settings,
    typed: Sequence[str],
    options: Mapping[str, str] | None,
    check: bool,
    result: Subscribed,
) -> None:
    values = _read_options(options or {}, SectorNames(settings), time.time())
    with Subscriptions(settings.home) as subscriptions:
        addresses = []
        for text in typed:
            try:
                addresses.append(_address(text))
            except InputError as error:
                # It cannot be taken apart, so whatever may be a login or a query is left out.
                shown = re.sub(r"(?s)(?<=//).*@|^(?!\w+://).*@", "", text).partition("?")[0]
                result.refuse(f"{shown[:60]!r}: {error}")
        unknown = [address for address in addresses if check and subscriptions.at(address) is None]
        checked = asyncio.run(_discover_all(settings, unknown, values)) if unknown else {}
        for address in addresses:
            outcome, found, title = checked.get(address), None, ""
            secrets = Secrets([address], values.get("headers"))
            if isinstance(outcome, InputError):
                if not getattr(outcome, "temporary", False):
                    result.refuse(f"{secrets.masked(address)}: {outcome}")
                    continue
                result.problems.append(f"{host_of(address)}: {outcome}; subscribed, and will keep trying")
            elif outcome:
                found, title = outcome[0], secrets.scrub(outcome[1].title)
            feed, is_new = subscriptions.add(address, values, found, title)
            result.feeds.append(feed.listing(time.time()))
            result.added += is_new


async def _discover_all(
    settings: Settings, addresses: Sequence[str], options: Mapping[str, Any]
) -> dict[str, "tuple[str, Document] | InputError"]:
    from stream.feeds.client import Client
    from stream.feeds.discovery import discover

    async def attempt(address: str) -> "tuple[str, Document] | InputError":
        try:
            return await discover(client, new_feed(address, options, 0).access)
        except InputError as error:
            return error

    async with Client(settings) as client:
        return dict(zip(addresses, await asyncio.gather(*map(attempt, addresses)), strict=True))


def _read_options(typed: Mapping[str, str], sectors: SectorNames, now: float) -> dict[str, Any]:
    options = parse_options(typed, now)
    if options.get("sector"):
        options["sector"] = sectors.id_of(options["sector"])
    return options


def _address(typed: str) -> str:
    if MASK in typed:
        raise InputError("the secret in this address is masked; give the whole address")
    return feed_address(typed)


def _is_file(source: str) -> bool:
    """`feeds.opml` could be a host's name, but is surely a file, even a missing one."""
    if "://" in source or len(source) > 1000:
        return False
    path = Path(source)
    names_host = len(path.parts) > 1 and any(mark in path.parts[0].strip(".") for mark in ".:")
    return path.exists() or (path.suffix.lower() in _LIST_SUFFIXES and not names_host)
