"""Which addresses a publisher's link may lead to, and which requests carry a feed's credentials."""

import ipaddress
import socket
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from stream.feeds.addresses import origin, origin_of, split

#: No system call sets this error number, so a refusal is recognised inside aiohttp's connection errors.
REFUSED = 40_300
_CARRY_IPV4 = [ipaddress.ip_network(prefix) for prefix in ("::ffff:0:0/96", "64:ff9b::/96")]


class Access(Struct, frozen=True):
    """What the operator gave: an address, whose host and port may be private, and headers for it."""

    url: str
    headers: Mapping[str, str] = {}

    def trusts(self, url: str) -> bool:
        return origin_of(url) == origin_of(self.url)

    def headers_for(self, url: str) -> Mapping[str, str]:
        """Only for the same server, or its move from http to https."""
        given, target = split(self.url), split(url)
        if not self.headers or given is None or target is None:
            return {}
        host, port = origin(given)
        same = (target.scheme, origin(target)) == (given.scheme, (host, port))
        upgraded = port == 80 and (target.scheme, origin(target)) == ("https", (host, 443))
        return self.headers if same or upgraded else {}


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
