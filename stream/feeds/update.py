"""A feed's state after a poll: its health, its validators and its next time. No I/O."""

from collections.abc import Sequence

from msgspec.structs import replace

from stream.feeds import schedule
from stream.feeds.candidates import Candidate
from stream.feeds.feed import Feed, State
from stream.feeds.http import headers
from stream.feeds.http.failures import FetchError, GoneError
from stream.feeds.parsing.entries import Document
from stream.feeds.reading import Answer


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
