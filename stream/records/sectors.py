"""The header that lets a subscriber choose events without parsing them."""

from collections.abc import Iterable
from urllib.parse import unquote

from stream.records.message import Headers

_NAME = "sectors"


def sector_headers(ids: Iterable[str]) -> Headers:
    """Ids joined by commas. A comma or per cent sign within one is percent-encoded."""
    return ((_NAME, ",".join(id.replace("%", "%25").replace(",", "%2C") for id in ids).encode()),)


def sectors_in(headers: Headers) -> list[str]:
    return [unquote(id) for id in dict(headers).get(_NAME, b"").split(b",") if id]
