"""One request for a feed, and the parsing of its answer."""

import hashlib
from contextlib import suppress

from msgspec import Struct

from stream.feeds.addresses import public_link
from stream.feeds.discovery import NoFeedFoundError, feed_behind, get_feed, names_a_feed, parse_response
from stream.feeds.feed import Feed, State
from stream.feeds.http.client import Client, Response
from stream.feeds.parsing.document import NotAFeedError
from stream.feeds.parsing.entries import Document
from stream.feeds.schedule import HOUR

#: Some servers answer 304 for ever, so this often a feed is asked for without validators.
FULL_READ_EVERY = 2 * HOUR


class Answer(Struct, frozen=True):
    response: Response
    #: None when the feed has not changed.
    document: Document | None
    body_digest: str
    #: The address that gave the feed, before any redirect.
    asked: str

    @property
    def address(self) -> str:
        """Where to ask next time."""
        return self.response.url if self.response.permanent and self.response.status != 304 else self.asked


async def read(client: Client, feed: Feed, now: float) -> Answer:
    """Raises `InputError`, which names the cause."""
    url, validators = feed.url, _validators(feed.state, now)
    response = await get_feed(client, url, feed.access, validators)
    if (response.status == 304 and validators) or _digest(response) == feed.state.body_digest:
        return Answer(response, None, feed.state.body_digest, url)
    try:
        document = await parse_response(client, response)
    except NotAFeedError:
        if feed.state.last_success is None:
            # A site's page was listed in place of its feed, or was down when it was added. But a feed's own
            # address may show a notice for a while, and must not be replaced by a guess.
            with suppress(NoFeedFoundError):
                url, response, document = await feed_behind(
                    client, response, feed.access, not names_a_feed(url)
                )
                return Answer(response, document, _digest(response), public_link(url))
        if not response.permanent:
            raise NotAFeedError("redirected to a web page, not a feed; it may need a login") from None
        raise
    return Answer(response, document, _digest(response), url)


def _digest(response: Response) -> str:
    return hashlib.sha256(response.body).hexdigest()[:32]


def _validators(state: State, now: float) -> dict[str, str]:
    if state.validators_lie or abs(now - state.last_full_read) > FULL_READ_EVERY:
        return {}
    pairs = {"If-None-Match": state.etag, "If-Modified-Since": state.modified}
    return {name: value for name, value in pairs.items() if value}
