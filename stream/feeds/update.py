"""What a poll means: which articles are candidates, and the feed's next state. No I/O."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from stream.feeds import headers, schedule
from stream.feeds.addresses import is_opaque_wrapper, unwrap
from stream.feeds.aggregators import Credits
from stream.feeds.entries import Document, Entry
from stream.feeds.failures import FetchError, GoneError
from stream.feeds.feed import Feed, State
from stream.feeds.identity import Change, Face, Identified, Window, identify
from stream.feeds.reading import Answer
from stream.feeds.secrets import Secrets
from stream.records.article import Article
from stream.records.event import FeedRef

#: For how long an article is remembered after it has left its feeds.
MEMORY = 90 * schedule.DAY
_MAX_ENTRY_TEXT = 2**19


class Candidate(Struct, frozen=True):
    """An entry that is new to its feed, or edited. Another feed may have carried it already."""

    article: Article
    #: The page to download, if any.
    link: str | None
    face: Face
    change: Change


def candidates(
    feed: Feed, document: Document, window: Window, now: float, expiry_time: float | None = None
) -> tuple[list[Candidate], Window]:
    """Oldest first. `expiry_time` is the time that forgetting goes by, if it is not `now`."""
    forgotten_before = (expiry_time or now) - MEMORY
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
                Candidate(article, signed.get(link, link) if download else None, item.face, item.change)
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


def succeeded(
    feed: Feed, answer: Answer, found: Sequence[Candidate], usual: float, now: float, chance: float
) -> Feed:
    """The feed after a good poll that `found` these entries."""
    new = sum(candidate.change == "new" for candidate in found)
    response, state = answer.response, feed.state
    if answer.document is not None:
        state = _learn(feed, answer.document, new, now)
    if response.status != 304:
        etag, modified = headers.validators(response.headers)
        unchanged = bool(etag or modified) and (etag, modified) == (state.etag, state.modified)
        state = replace(
            state,
            etag=etag,
            modified=modified,
            body_digest=answer.body_digest,
            last_full_read=now,
            validators_lie=unchanged and (state.validators_lie or bool(found)),
        )
    wait = schedule.after_success(
        usual=usual,
        fixed=feed.options.interval,
        gap=state.gap,
        quiet_for=replace(feed, state=state).quiet_for(now),
        hint=max(state.ttl, headers.freshness(response.headers, now)),
        chance=chance,
    )
    state = replace(state, due=now + wait, last_poll=now, last_success=now, failures=0, last_error=None)
    return replace(feed, url=answer.address, state=replace(state, gone=False))


def failed(feed: Feed, error: Exception, usual: float, now: float, chance: float) -> Feed:
    retry_after = error.retry_after if isinstance(error, FetchError) else 0.0
    failures = feed.state.failures + 1
    wait = schedule.after_failure(
        interval=feed.options.interval or usual, failures=failures, retry_after=retry_after, chance=chance
    )
    state = replace(
        feed.state,
        due=now + wait,
        not_before=now + retry_after if retry_after else 0.0,
        last_poll=now,
        failures=failures,
        last_error=feed.secrets.scrub(str(error)),
        gone=isinstance(error, GoneError),
    )
    return replace(feed, state=state)


def _learn(feed: Feed, document: Document, new: int, now: float) -> State:
    state = feed.state
    dates = [entry.published.timestamp() for entry in document.entries if entry.published]
    dates = [date for date in dates if date <= now]
    gap, last_new = state.gap, state.last_new
    if state.last_success is None:
        gap, last_new = schedule.first_gap(dates), max(dates, default=now if new else None)
    elif new:
        gap, last_new = schedule.next_gap(gap, feed.quiet_for(now), new), now
    return replace(
        state,
        title=feed.secrets.scrub(document.title),
        ttl=document.ttl,
        newest_date=max([state.newest_date, *dates]),
        gap=gap,
        last_new=last_new,
        articles=state.articles + new,
    )
