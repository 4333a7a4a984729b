"""Makes articles of a poll's new and edited entries. No I/O."""

from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from stream.feeds import schedule
from stream.feeds.addresses import is_opaque_wrapper, unwrap
from stream.feeds.aggregators import Credits
from stream.feeds.feed import Feed
from stream.feeds.identity.window import Change, EntryDigest, Identified, Window, identify
from stream.feeds.parsing.entries import Document, Entry
from stream.feeds.secrets import Secrets
from stream.records.article import Article
from stream.records.event import FeedRef

_MAX_ENTRY_TEXT = 2**19


class Candidate(Struct, frozen=True):
    """An entry that is new to its feed, or edited. Another feed may have carried it already."""

    article: Article
    #: The page to download, if any.
    link: str | None
    entry_digest: EntryDigest
    change: Change


def find_candidates(
    feed: Feed, document: Document, window: Window, now: float, expiry_time: float | None = None
) -> tuple[list[Candidate], Window]:
    """Oldest first. `expiry_time` is the time that forgetting goes by, if it is not `now`."""
    forgotten_before = (expiry_time or now) - schedule.MEMORY
    secrets, signed = feed.secrets, {}
    entries = []
    for entry in document.entries:
        link = entry.link and secrets.unsigned(unwrap(entry.link))
        if entry.link and link != entry.link and feed.access.trusts(entry.link):
            signed[link] = entry.link
        entries.append(entry if link == entry.link else replace(entry, link=link))
    fresh, window = identify(feed.id, entries, window)
    name = feed.options.name or secrets.scrub(document.title) or feed.name
    source = FeedRef(feed.id, name, feed.options.sector)
    found, credits = [], Credits(document, feed.url)
    for item in fresh:
        if _is_wanted(feed, item.entry, now, forgotten_before):
            link = item.entry.link
            download = link and item.has_page and feed.options.pages and not is_opaque_wrapper(link)
            article = _article(feed, source, item, credits, secrets, now)
            found.append(
                Candidate(
                    article, signed.get(link, link) if download else None, item.entry_digest, item.change
                )
            )
    return found, window


def _is_wanted(feed: Feed, entry: Entry, now: float, forgotten_before: float) -> bool:
    since = feed.options.since
    if entry.published is None or entry.published.timestamp() > now:
        return feed.state.last_success is not None or since is None or since < feed.added - 60
    published = entry.published.timestamp()
    # So old an entry may have been published and forgotten, unless all the feed's dates are that wrong.
    forgotten = feed.added < forgotten_before and published < min(forgotten_before, feed.state.newest_date)
    return not forgotten and (since is None or published >= int(since))


def _article(
    feed: Feed, source: FeedRef, item: Identified, credits: Credits, secrets: Secrets, now: float
) -> Article:
    entry, seen = credits.without(item.entry), datetime.fromtimestamp(now, UTC)
    published = entry.published
    arrived_since = published is not None and feed.added < published.timestamp() <= now
    if published and published > seen:
        # Up to a day ahead is a wrong time zone on fresh news; more says nothing.
        published = seen if published.timestamp() - now < schedule.DAY else None
    return Article(
        id=item.id,
        url=entry.link and secrets.shown(entry.link),
        feed=source,
        title=secrets.scrub(entry.title),
        content=secrets.scrub(entry.content)[:_MAX_ENTRY_TEXT],
        summary=secrets.scrub(entry.summary or entry.episode_notes)[:_MAX_ENTRY_TEXT],
        published=published,
        first_seen=seen,
        backfill=feed.state.last_success is None and not arrived_since,
        text_policy=feed.options.text,
        publisher=(publisher := credits.publisher(item.entry)) and secrets.scrub(publisher),
        categories=tuple(map(secrets.scrub, entry.categories)),
    )
