"""What a response's headers say about asking again (RFC 9110 and 9111). Times are in seconds."""

import re
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from stream.feeds.schedule import LONGEST_RETRY_AFTER


def validators(headers: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The ETag and the Last-Modified date, where they are fit to be sent back."""
    etag, modified = (
        value if 0 < len(value) < 1000 and value.isascii() and value.isprintable() else None
        for value in (headers.get("ETag", ""), headers.get("Last-Modified", ""))
    )
    changed, sent = _moment(modified or ""), _moment(headers.get("Date", ""))
    # A change later in the same second would go unnoticed.
    return etag, None if changed and sent and changed >= sent else modified


def retry_after(headers: Mapping[str, str], now: float) -> float:
    value = headers.get("Retry-After", "")
    return min(_seconds(value) or _seconds_until(value, headers, now), LONGEST_RETRY_AFTER)


def freshness(headers: Mapping[str, str], now: float) -> float:
    """For how much longer the server says that its response holds (RFC 9111, 4.2)."""
    # A server and the cache in front of it may each send a line.
    control = ",".join(value for name, value in headers.items() if name.lower() == "cache-control").lower()
    if "no-cache" in control or "no-store" in control:
        return 0.0
    ages = re.findall(r'(?<![\w-])max-age="?([0-9]*)', control)
    lifetime = min(map(_seconds, ages)) if ages else _seconds_until(headers.get("Expires", ""), headers, now)
    return max(0.0, lifetime - _seconds(headers.get("Age", "").partition(",")[0]))


def _seconds(text: str) -> float:
    """Zero for what is no number. A huge one counts as 2**31 (RFC 9111, 1.2.2)."""
    return min(float(text), 2.0**31) if re.fullmatch(r"[ \t]*[0-9]+[ \t]*", text) else 0.0


def _seconds_until(date: str, headers: Mapping[str, str], now: float) -> float:
    """By the server's clock, if it gives one. What is no date is in the past (RFC 9111, 5.3)."""
    moment = _moment(date)
    return max(0.0, moment - (_moment(headers.get("Date", "")) or now)) if moment else 0.0


def _moment(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
