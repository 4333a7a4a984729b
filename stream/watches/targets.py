"""Where a watch sends: a webhook for a program, or chat and mail for people, through Apprise.

A target's address is a secret, so no message or log line repeats it.
"""

import asyncio
import base64
import hmac
import logging
import re
import secrets
import time
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

import msgspec

from classifier.errors import InputError, SectorwireError
from stream.records.watch import WatchRecord
from stream.terminal import printable
from stream.tls import client_context
from stream.watches.digest import BriefingRecord, Digest, alert

if TYPE_CHECKING:
    from apprise import NotifyBase

MOST_TARGETS = 20
TIMEOUT_SECONDS = 15
#: These take a chat message and refuse any other body, so their addresses are no webhooks of ours.
_CHAT_HOSTS = re.compile(
    r"hooks\.slack\.com|discord(app)?\.com|chat\.googleapis\.com|.*\.api\.powerplatform\.com"
)
#: A service that takes HTML of this length is mail. Chat services that take HTML know few of its tags.
_MAIL_LENGTH = 30_000
_SECRET_PREFIX = "whsec_"
_tls = cache(client_context)


class DeliveryError(SectorwireError):
    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Target(NamedTuple):
    url: str
    #: What may be shown of it.
    name: str


def is_webhook(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme in ("http", "https") and not _CHAT_HOSTS.fullmatch(parts.hostname or "")


def read_targets(typed: Iterable[str]) -> list[Target]:
    """Refuses one that nothing could be sent to. Those that look alike are numbered."""
    urls = list(dict.fromkeys(url.strip() for url in typed))
    if len(urls) > MOST_TARGETS:
        raise InputError(f"a watch has up to {MOST_TARGETS} targets")
    names = list(map(_name, urls))
    return [
        Target(url, f"{name} (no. {names[: at + 1].count(name)})" if names.count(name) > 1 else name)
        for at, (url, name) in enumerate(zip(urls, names, strict=True))
    ]


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def send(url: str, secret: str, id: str, body: bytes, is_briefing: bool = False) -> None:
    """A webhook gets the record as it is, and people get it in words."""
    if is_webhook(url):
        _post(url, secret, id, body)
    elif is_briefing:
        notify(url, msgspec.json.decode(body, type=BriefingRecord).briefing)
    else:
        notify(url, alert([msgspec.json.decode(body, type=WatchRecord)], 1))


def cause_of(failure: Exception) -> str:
    """A library's own words may hold the address."""
    return str(failure) if isinstance(failure, SectorwireError) else f"unexpected {type(failure).__name__}"


def _name(url: str) -> str:
    try:
        parts = urlsplit(url)
        if not is_webhook(url):
            return str(_service(url).service_name)
        if not parts.hostname or re.search(r"\s", url):
            raise ValueError
        # Hosted receivers put the secret in the first label of the host.
        site = re.sub(r"^(?![\d.]+$)[^.]+(?=(\.[^.]+){2,}$)", "…", parts.hostname)
        return f"webhook at {site}" + (f":{parts.port}" if parts.port else "")
    except InputError:
        raise
    except ValueError:
        raise InputError("a target's address is malformed") from None


def _post(url: str, secret: str, id: str, body: bytes) -> None:
    """Signed as in Standard Webhooks. Only a 2xx answer counts, and a redirect is not followed."""
    import aiohttp

    sent = int(time.time())
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{id}.{sent}.".encode() + body, "sha256")).decode()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Sectorwire",
        "webhook-id": id,
        "webhook-timestamp": str(sent),
        "webhook-signature": f"v1,{signature}",
    }

    async def request() -> tuple[int, str]:
        timeout = aiohttp.ClientTimeout(total=TIMEOUT_SECONDS)
        async with (
            aiohttp.ClientSession(timeout=timeout, trust_env=True) as session,
            session.post(url, data=body, headers=headers, allow_redirects=False, ssl=_tls()) as reply,
        ):
            return reply.status, reply.headers.get("Retry-After", "")

    try:
        status, wait = asyncio.run(request())
    except TimeoutError:
        raise DeliveryError(f"no answer in {TIMEOUT_SECONDS} s") from None
    except aiohttp.ClientSSLError:
        raise DeliveryError("its certificate is not trusted, or TLS failed") from None
    except (aiohttp.ClientError, OSError, ValueError):
        raise DeliveryError("cannot connect") from None
    if not 200 <= status < 300:
        raise DeliveryError(f"it answered {status}", float(wait) if re.fullmatch("[0-9]{1,9}", wait) else 0)


def notify(url: str, digest: Digest) -> None:
    from apprise import Apprise

    from stream.watches.rendering import as_chat, as_html

    service = _service(url)
    if service.resolve_format("html") == "html" and service.body_maxlen >= _MAIL_LENGTH:
        title, body, kind = " ".join(printable(digest.title).split()), as_html(digest), "html"
    else:
        (title, body), kind = as_chat(digest, service.body_maxlen), "text"
    result = Apprise(service).notify(body, title, body_format=kind, timeout=4 * TIMEOUT_SECONDS)
    if not result:
        causes = [entry.message for entry in result.logs()] or [result.status.name.lower()]
        raise DeliveryError(_without_address(printable(causes[-1]), url)[:200])


def _service(url: str) -> "NotifyBase":
    from apprise import Apprise

    # Its warnings quote the address.
    logging.getLogger("apprise").propagate = False
    if "template" in parse_qs(urlsplit(url).query.lower()):
        raise InputError("a target cannot have a template, which would put publishers' text into markup")
    if not (service := Apprise.instantiate(url)):
        scheme = re.match("[A-Za-z0-9]{1,20}://", url)
        raise InputError(
            f"a target{f' that begins {scheme[0]}' if scheme else ''} is neither a web address nor one that "
            "Apprise accepts, such as mailtos://user:password@example.com?to=me@example.com"
        )
    return service


def _without_address(text: str, url: str) -> str:
    rest = url.partition("://")[2]
    parts = {part for form in (rest, unquote(rest)) for part in re.split(r"[/:@?&=#,]", form)}
    for part in sorted(parts, key=len, reverse=True):
        if len(part) >= 4:
            text = text.replace(part, "…")
    return text
