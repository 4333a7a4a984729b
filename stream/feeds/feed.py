"""A subscription: what the operator chose, and what polling has learned. Times are in Unix seconds."""

import functools
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from stream.feeds import schedule
from stream.feeds.addresses import host_of
from stream.feeds.http.guard import Access
from stream.feeds.secrets import Secrets
from stream.records.article import TextPolicy

Health = Literal["new", "ok", "silent", "failing", "gone"]


class Options(Struct, frozen=True, omit_defaults=True):
    name: str | None = None
    sector: str | None = None
    interval: float | None = None
    headers: dict[str, str] = {}
    #: Entries published before this are left out.
    since: float | None = None
    pages: bool = True
    text: TextPolicy = "full"


class State(Struct, frozen=True, omit_defaults=True):
    title: str = ""
    due: float = 0.0
    #: The server's Retry-After, which holds even for a poll out of turn.
    not_before: float = 0.0
    last_poll: float | None = None
    last_success: float | None = None
    last_new: float | None = None
    newest_date: float = 0.0
    gap: float | None = None
    ttl: float = 0.0
    articles: int = 0
    failures: int = 0
    last_error: str | None = None
    gone: bool = False
    etag: str | None = None
    modified: str | None = None
    body_digest: str = ""
    last_full_read: float = 0.0
    #: Set once the feed has changed under unchanged validators.
    validators_lie: bool = False


class FeedListing(Struct, frozen=True):
    """A feed as it may be shown: without headers, and with any secret in its address masked."""

    id: str
    url: str
    name: str
    sector: str | None
    interval: float | None
    pages: bool
    text: TextPolicy
    health: Health
    articles: int
    last_poll: datetime | None
    last_new: datetime | None
    last_error: str | None
    next_poll: datetime | None


class Feed(Struct, frozen=True):
    id: str
    #: The address that the operator gave. Only its host is trusted, wherever the feed has moved since.
    given: str
    url: str
    added: float
    options: Options = Options()
    state: State = State()

    @property
    def name(self) -> str:
        return self.options.name or self.state.title or host_of(self.url)

    @property
    def access(self) -> Access:
        return Access(self.given, self.options.headers)

    @property
    def secrets(self) -> Secrets:
        return _secrets(self.url, self.given, tuple(self.options.headers.items()))

    @property
    def has_secrets(self) -> bool:
        return bool(self.options.headers) or self.secrets.masked(self.url) != self.url

    def due(self, now: float) -> float:
        return now if self._clock_went_back(now) else self.state.due or now

    def asked_to_wait(self, now: float) -> float:
        """What is left of the server's Retry-After."""
        return 0.0 if self._clock_went_back(now) else max(self.state.not_before - now, 0.0)

    def _clock_went_back(self, now: float) -> bool:
        """Then the times that its last poll set mean nothing."""
        return (self.state.last_poll or 0.0) > now

    def quiet_for(self, now: float) -> float:
        return max(now - (self.state.last_new or self.added), 0.0)

    def health(self, now: float) -> Health:
        if self.state.gone:
            return "gone"
        if self.state.failures:
            return "failing"
        if self.state.last_success is None:
            return "new"
        return "silent" if schedule.is_silent(self.state.gap, self.quiet_for(now)) else "ok"

    def listing(self, now: float) -> FeedListing:
        def moment(seconds: float | None) -> datetime | None:
            return datetime.fromtimestamp(int(seconds), UTC) if seconds else None

        options, state = self.options, self.state
        return FeedListing(
            id=self.id,
            url=self.secrets.masked(self.url),
            name=self.name,
            sector=options.sector,
            interval=options.interval,
            pages=options.pages,
            text=options.text,
            health=self.health(now),
            articles=state.articles,
            last_poll=moment(state.last_poll),
            last_new=moment(state.last_new),
            last_error=state.last_error,
            next_poll=None if state.gone else moment(self.due(now)),
        )


@functools.lru_cache(1024)
def _secrets(url: str, given: str, headers: tuple[tuple[str, str], ...]) -> Secrets:
    """A feed is read from the database again for each of its pages."""
    return Secrets([url, given], dict(headers))
