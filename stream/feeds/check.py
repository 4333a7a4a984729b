"""A dry run of one poll, for `feeds check`. It stores nothing."""

import asyncio
import time
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from stream.feeds import update
from stream.feeds.addresses import feed_address, normalise
from stream.feeds.candidates import find_candidates
from stream.feeds.discovery import discover
from stream.feeds.feed import Feed
from stream.feeds.http.client import Client
from stream.feeds.http.failures import FetchError
from stream.feeds.http.robots import Robots
from stream.feeds.identity.memory import Memory
from stream.feeds.options import parse_options
from stream.feeds.pages.download import download
from stream.feeds.pages.fetched import PageReader
from stream.feeds.reading import read
from stream.feeds.subscriptions import Subscriptions, new_feed
from stream.home.clock import HomeClock
from stream.settings import Settings


class Checked(Struct, frozen=True, kw_only=True):
    url: str
    name: str
    subscribed: bool
    format: str
    health: str
    entries: int
    #: Entries that would be published, and how many of them with a downloaded page.
    new: int
    pages: int
    newest: list[str]
    #: What became of the newest page, which is really downloaded.
    sample_page: str | None
    next_poll_seconds: int
    notes: list[str]


def check_feed(settings: Settings, typed: str, options: dict[str, str]) -> Checked:
    """`typed` is an address, or a subscribed feed's id or name. Raises `InputError` if a poll would fail."""
    values = parse_options(options, time.time())
    with Subscriptions(settings.home) as subscriptions:
        if known := subscriptions.find(typed):
            feed = replace(known, options=replace(known.options, **values))
        else:
            feed = new_feed(feed_address(typed), values, time.time())
        memory = Memory(subscriptions.db, HomeClock(settings.home))
        return asyncio.run(_check(settings, memory, feed, known is not None))


async def _check(settings: Settings, memory: Memory, feed: Feed, subscribed: bool) -> Checked:
    notes = []
    async with Client(settings) as client:
        if not subscribed and (url := (await discover(client, feed.access))[0]) != feed.url:
            notes.append("The address is a site's page; this feed was found from it.")
            feed = replace(feed, url=url)
        unread = replace(feed, state=replace(feed.state, last_full_read=0.0, body_digest=""))
        answer, now = await read(client, unread, time.time()), time.time()
        assert answer.document is not None
        found, window = find_candidates(feed, answer.document, memory.window(feed.id), now)
        new = [c for c in reversed(found) if c.change == "new" and not memory.is_seen(c.article.id)]
        with_pages = [candidate.link for candidate in new if candidate.link]
        sample = await _sample(client, with_pages[0], feed) if with_pages else None

    after = update.succeeded(feed, answer, found, settings.poll_interval.total_seconds(), now, 0.5)
    entries = answer.document.entries
    redirected = normalise(answer.response.url) != normalise(after.url)
    remarks = {
        "The feed has moved for good; a poll would store its new address.": after.url != feed.url,
        "The feed is redirected for now; its address would be kept.": redirected,
        "The server gives no validator, so each poll downloads the whole feed.": not (
            after.state.etag or answer.response.headers.get("Last-Modified")
        ),
        f"The feed asks to be polled at most every {after.state.ttl / 60:.0f} min.": after.state.ttl,
        "Some entries have no date that can be read.": any(e.published is None for e in entries),
        "Some entries have no link, so their text would come from the feed.": any(
            not e.link for e in entries
        ),
        "Some entries share a link, and are told apart by their own words.": window.shared,
    }
    return Checked(
        url=after.listing(now).url,
        name=after.name,
        subscribed=subscribed,
        format=answer.document.format,
        health=after.health(now),
        entries=len(entries),
        new=len(new),
        pages=len(with_pages),
        newest=[candidate.article.title for candidate in new[:5]],
        sample_page=sample,
        next_poll_seconds=round(after.state.due - now),
        notes=notes + [remark for remark, applies in remarks.items() if applies],
    )


async def _sample(client: Client, link: str, feed: Feed) -> str:
    try:
        with closing(PageReader()) as reader:
            got = await download(client, Robots(client), reader, link, feed.access)
        return f"downloaded, {sum(map(len, got.bodies)):,} bytes"
    except FetchError as error:
        return f"{error}; the feed's own text would stand in"
