"""One request for a feed, and the parsing of its answer."""

import asyncio
import hashlib

from msgspec import Struct

from stream.feeds.client import Client, Request, Response
from stream.feeds.discovery import ACCEPT_FEEDS, advertised_feeds, parse_response
from stream.feeds.entries import Document
from stream.feeds.feed import Feed, State
from stream.feeds.parsing import MAX_FEED_BYTES, NotAFeedError
from stream.feeds.schedule import HOUR

#: Some servers answer 304 for ever, so this often a feed is asked for without validators.
FULL_READ_EVERY = 2 * HOUR


class Reading(Struct, frozen=True):
    response: Response
    #: None when the feed has not changed.
    document: Document | None
    body_digest: str


async def read(client: Client, feed: Feed, now: float) -> Reading:
    """Raises `InputError`, which names the cause."""
    validators = _validators(feed.state, now)
    response = await client.get(Request(feed.url, feed.access, MAX_FEED_BYTES, ACCEPT_FEEDS | validators))
    if response.status == 304 and validators:
        return Reading(response, None, feed.state.body_digest)
    if _digest(response) == feed.state.body_digest:
        return Reading(response, None, feed.state.body_digest)
    try:
        document = await parse_response(response)
    except NotAFeedError:
        if not response.permanent:
            raise NotAFeedError("redirected to a web page, not a feed; it may need a login") from None
        # Lists often give a site's page in place of its feed.
        links = [] if feed.state.last_success else await asyncio.to_thread(advertised_feeds, response)
        if not links:
            raise
        response = await client.get(Request(links[0], feed.access, MAX_FEED_BYTES, ACCEPT_FEEDS))
        document = await parse_response(response)
    return Reading(response, document, _digest(response))


def _digest(response: Response) -> str:
    return hashlib.sha256(response.body).hexdigest()[:32]


def _validators(state: State, now: float) -> dict[str, str]:
    if state.validators_lie or now - state.last_full_read > FULL_READ_EVERY:
        return {}
    pairs = {"If-None-Match": state.etag, "If-Modified-Since": state.modified}
    return {name: value for name, value in pairs.items() if value}
