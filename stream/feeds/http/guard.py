"""Which addresses a publisher's link may lead to, and which requests carry a feed's credentials."""

import ipaddress
import re
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from classifier.sites import is_registrable
from stream.feeds.addresses import origin_of

#: No system call sets this error number, so a refusal is recognised inside aiohttp's connection errors.
REFUSED = 40_300
_IPV4_IN_NAME = re.compile(r"(?<!\d)(?=(\d{1,3}(?:[.-]\d{1,3}){3})(?!\d))")
_CARRY_IPV4 = [ipaddress.ip_network(prefix) for prefix in ("::ffff:0:0/96", "64:ff9b::/96")]


class Access(Struct, frozen=True):
    """What the operator gave: an address, whose host and port may be private, and headers for it."""

    url: str
    headers: Mapping[str, str] = {}

    def trusts(self, url: str) -> bool:
        return origin_of(url) == origin_of(self.url) or self._is_upgrade(url)

    def headers_for(self, url: str) -> Mapping[str, str]:
        """Only for the same server, and never from https down to http."""
        if not (self.headers and self.trusts(url)):
            return {}
        return (
            self.headers if urlsplit(url).scheme == urlsplit(self.url).scheme or self._is_upgrade(url) else {}
        )

    def _is_upgrade(self, url: str) -> bool:
        """The same server's move from http to https."""
        host, port = origin_of(self.url) or ("", 0)
        return port == 80 and origin_of(url) == (host, 443) and urlsplit(url).scheme == "https"


def has_public_name(host: str) -> bool:
    """For a name that only a proxy can resolve. `intranet`, `db.corp` and `10.0.0.1.example.com` are not."""
    for quad in _IPV4_IN_NAME.finditer(host):
        with suppress(ValueError):
            if not is_public(quad[1].replace("-", ".")):
                return False
    return is_registrable(host) and not host.rstrip(".").endswith(".arpa")


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text.partition("%")[0])
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            address = ipaddress.IPv4Address(address.packed[-4:])
        elif address.sixtofour or address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def guarded_sockets(allowed: Callable[[str], bool]) -> Callable[[Any], socket.socket]:
    """A socket factory. It judges the very address about to be connected to, so DNS cannot change it."""

    def make(info: Any) -> socket.socket:
        family, kind, protocol, _, address = info
        if not allowed(address[0]):
            raise OSError(REFUSED, "not a public address")
        return socket.socket(family, kind, protocol)

    return make
