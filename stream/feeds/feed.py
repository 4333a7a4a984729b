"""A subscription: what the operator chose, and what polling has learned. Times are in Unix seconds."""

import base64
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from classifier.errors import InputError
from stream.durations import parse_duration
from stream.feeds import schedule
from stream.feeds.addresses import host_of
from stream.feeds.entries import entry_date
from stream.feeds.guard import Access
from stream.feeds.secrets import Secrets
from stream.records.article import TextPolicy

Health = Literal["new", "ok", "silent", "failing", "gone"]
_YES_NO = dict.fromkeys(("yes", "y", "true", "1", "on", "x"), True)
_YES_NO |= dict.fromkeys(("no", "n", "false", "0", "off"), False)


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
        return Secrets([self.url, self.given], self.options.headers)

    @property
    def has_secrets(self) -> bool:
        return bool(self.options.headers) or self.secrets.masked(self.url) != self.url

    def quiet_for(self, now: float) -> float:
        return now - (self.state.last_new or self.added)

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
            next_poll=None if state.gone else moment(state.due or now),
        )


def parse_options(typed: Mapping[str, str], now: float) -> dict[str, Any]:
    """Fields of `Options` from what a person typed. An empty value restores the default."""
    readers: dict[str, Callable[[str], object]] = {
        "name": lambda text: " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split()),
        "sector": str,
        "interval": _interval,
        "since": lambda text: _since(text, now),
        "pages": lambda text: _choice(text, _YES_NO, "pages is yes or no"),
        "text": lambda text: _choice(
            text, {name: name for name in ("full", "snippet", "none")}, "text is full, snippet or none"
        ),
        "headers": _headers,
    }
    options: dict[str, Any] = {
        name: read(typed[name].strip()) if typed[name].strip() else getattr(Options(), name)
        for name, read in readers.items()
        if name in typed
    }
    if typed.get("user") or typed.get("password"):
        login = basic_login(f"{typed.get('user', '')}:{typed.get('password', '')}")
        options["headers"] = options.get("headers", {}) | login
    return options


def basic_login(pair: str) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}


def login_in(url: str) -> dict[str, str]:
    """The header that stands for the user name and password in an address."""
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return {}
    return basic_login(f"{unquote(parts.username or '')}:{unquote(parts.password or '')}")


def _choice(text: str, choices: Mapping[str, object], rule: str) -> object:
    if text.lower() not in choices:
        raise InputError(f"{rule}, not {text!r}")
    return choices[text.lower()]


def _interval(text: str) -> float | None:
    if text.lower() == "auto":
        return None
    seconds = parse_duration(text).total_seconds()
    if not schedule.SHORTEST_INTERVAL <= seconds <= 30 * schedule.DAY:
        raise InputError(f"an interval is from 30s to 30d, not {text!r} (a bare number is seconds)")
    return seconds


def _since(text: str, now: float) -> float | None:
    if text.lower() in ("all", "now", "0"):
        return None if text.lower() == "all" else now
    # A bare number is never seconds here: a spreadsheet writes dates so.
    with suppress(InputError):
        if not text.replace(".", "").isdecimal():
            return now - parse_duration(text).total_seconds()
    if date := entry_date(text):
        return date.timestamp()
    raise InputError(f"since is all, now, a length of time like 2d, or a date like 2026-05-04, not {text!r}")


def _headers(text: str) -> dict[str, str]:
    lines = [re.fullmatch(r"([A-Za-z0-9_.-]+) *:[ \t]*([ -~]*)", line.strip()) for line in text.splitlines()]
    if not all(lines):
        raise InputError("a header is written `Name: value`, in ASCII")
    return {line[1].title(): line[2] for line in lines if line}
