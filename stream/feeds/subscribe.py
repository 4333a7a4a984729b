"""Subscribes to what the operator typed: a feed's address, a site's page, or a list in a file."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classifier.errors import InputError
from stream.database import transaction
from stream.feeds.addresses import feed_address, host_of
from stream.feeds.feed import FeedListing
from stream.feeds.lists import read_list
from stream.feeds.options import parse_options
from stream.feeds.secrets import MASK, Secrets
from stream.feeds.subscriptions import Added, Subscriptions, new_feed
from stream.settings import Settings

if TYPE_CHECKING:
    from classifier.spellings import SectorSpellings
    from stream.feeds.parsing.entries import Document

_LIST_SUFFIXES = {".opml", ".xml", ".csv", ".tsv", ".txt", ".gz", ".list", ".md", ".xlsx"}


@dataclass
class Subscribed:
    """The feeds that the sources named, new or not."""

    feeds: list[FeedListing] = field(default_factory=list)
    added: int = 0
    #: A line for each source that was refused, or was added though it could not be reached.
    problems: list[str] = field(default_factory=list)
    refused: int = 0
    #: By the id of each feed that was known, the given options that it did not have.
    differing: dict[str, list[str]] = field(default_factory=dict)

    def note(self, added: Added) -> None:
        self.added += added.is_new
        if not added.is_new:
            self.differing[added.feed.id] = added.differing

    def refuse(self, problem: str) -> None:
        self.problems.append(problem)
        self.refused += 1


class SectorNames:
    """A feed's sector becomes training evidence, so a typing error is refused."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def spellings(self) -> "SectorSpellings":
        from classifier.spellings import SectorSpellings
        from classifier.starter.sources import starter_taxonomy
        from stream.models.store import STARTER, ModelStore

        store = ModelStore(self._settings.model_store_url)
        pointer = store.pointer()
        # The starter model may not be compiled yet, and its sectors are known without it.
        return SectorSpellings(
            starter_taxonomy() if pointer.base == STARTER else store.load_live(pointer)[1].taxonomy
        )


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
    _add_addresses(
        settings, [source for source in sources if source not in files], options, result, check=check
    )
    return result


def add_feed(
    settings: Settings, address: str, options: Mapping[str, str] | None = None, *, update: bool = False
) -> Subscribed:
    """One address, never a file. A known feed changes only with `update`. Raises `InputError` if refused."""
    result = Subscribed()
    _add_addresses(settings, [address], options, result, update=update)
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
    result.feeds = [feed.listing(now) for feed in {one.feed.id: one.feed for one in added}.values()]
    for one in added:
        result.note(one)
    return result


def _add_addresses(
    settings: Settings,
    typed: Sequence[str],
    options: Mapping[str, str] | None,
    result: Subscribed,
    *,
    check: bool = True,
    update: bool = True,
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
            added = subscriptions.add(address, values, found, title, update=update)
            result.feeds.append(added.feed.listing(time.time()))
            result.note(added)


async def _discover_all(
    settings: Settings, addresses: Sequence[str], options: Mapping[str, Any]
) -> dict[str, "tuple[str, Document] | InputError"]:
    from stream.feeds.discovery import discover
    from stream.feeds.http.client import Client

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
        options["sector"] = sectors.spellings.id_of(options["sector"])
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
