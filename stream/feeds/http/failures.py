"""Why a request failed, in words that never repeat an address's path or query."""

import os
import socket
import traceback
from http import HTTPStatus

import aiohttp

from classifier.errors import InputError
from stream.feeds.http.guard import REFUSED


class FetchError(InputError):
    """`cause` is one of a few fixed words, fit for a metric's label."""

    def __init__(
        self, cause: str, message: str, *, temporary: bool = False, status: int = 0, retry_after: float = 0.0
    ) -> None:
        super().__init__(message)
        self.cause, self.temporary, self.status, self.retry_after = cause, temporary, status, retry_after


class GoneError(FetchError):
    """The very address that was asked for is gone for good."""


def refusal(status: int, wait: float, *, permanent: bool) -> FetchError:
    """For an error status. After a temporary redirect, it says nothing lasting of the first address."""
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    message = f"HTTP {status} {phrase}".strip() + (f"; asked to wait {wait:.0f} s" if wait else "")
    temporary = status >= 500 or status in (408, 425, 429)
    kind = GoneError if status == 410 and permanent else FetchError
    return kind("http", message, temporary=temporary, status=status, retry_after=wait)


def internal(error: Exception) -> FetchError:
    """One publisher's oddity must not stop the poller. The error's own text may hold an address."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return FetchError("internal", f"unexpected {type(error).__name__} in {place.name}, line {place.lineno}")


def explain(error: Exception, host: str, timeout: float) -> FetchError:
    """In our own words, because aiohttp's may hold the whole address."""
    number = getattr(error, "errno", None)
    if number == REFUSED:
        return FetchError("refused", f"refused to follow a link to {host}, which is not a public address")
    if isinstance(error, TimeoutError):
        return FetchError("timeout", f"no complete response from {host} in {timeout:g} s", temporary=True)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", "it cannot be verified")
        return FetchError("tls", f"the certificate of {host} is not valid: {reason}")
    if isinstance(error, aiohttp.ClientSSLError):
        return FetchError("tls", f"no secure connection to {host} could be agreed", temporary=True)
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return FetchError("connection", f"the proxy gave no connection to {host}", temporary=True)
    if isinstance(error, aiohttp.ClientConnectorDNSError | socket.gaierror):
        return FetchError("dns", f"the name {host} does not resolve", temporary=True)
    if isinstance(error, ValueError):
        return FetchError("refused", f"the address at {host}, or a header for it, is malformed")
    if isinstance(error, aiohttp.ClientConnectorError):
        reason = os.strerror(number).lower() if number else "no address answered"
        return FetchError("connection", f"cannot connect to {host}: {reason}", temporary=True)
    return FetchError("connection", f"the response from {host} was cut off or garbled", temporary=True)
