"""What a feed says, whatever its format."""

import html
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from html.entities import html5

from msgspec import Struct

from classifier.errors import InputError
from classifier.formats.dates import is_ambiguous, parse_date

MAX_FEED_BYTES = 32 * 2**20
MAX_ENTRIES = 20_000
_MAX_TITLE_LENGTH = 1000
_RFC_822 = re.compile(r"\d\d? \w{3} \d{4} \d\d?:\d\d(?::\d\d)? (?:[+-]\d{4}|GMT|UTC?|[ECMP][SD]T)")
_WEEKDAY = re.compile(r"^[^\W\d]+\.?, *(?=\d\d? [^\W\d])")
_REFERENCE = re.compile(r"&#?\w{1,32};")
_SPACING = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_INLINE_TAG = re.compile(r"</?(?:a|b|cite|code|em|font|i|img|span|strong|su[bp]|u)(?:[\s/][^<>]*)?>", re.I)
_BREAK_TAG = re.compile(r"</?(?:br|div|p)(?:[\s/][^<>]*)?>", re.I)


class Entry(Struct, frozen=True, kw_only=True):
    #: An absolute http or https address, or None.
    link: str | None = None
    guid: str = ""
    title: str = ""
    #: HTML, as is `content`.
    summary: str = ""
    content: str = ""
    published: datetime | None = None


class Document(Struct, frozen=True, kw_only=True):
    format: str
    title: str
    entries: list[Entry]
    #: Seconds for which the publisher asks not to be polled again.
    ttl: float = 0.0


def check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"the feed has more than {MAX_ENTRIES} entries")


def plain_title(markup: str) -> str:
    """Titles arrive as text or as HTML, and few feeds say which."""
    text = unescape(_BREAK_TAG.sub(" ", _INLINE_TAG.sub("", markup[: 4 * _MAX_TITLE_LENGTH])))
    return _SPACING.sub(" ", text).lstrip()[:_MAX_TITLE_LENGTH].rstrip()


def unescape(text: str) -> str:
    """Only whole references: in `Law&regulation` or `?a=1&region=eu`, HTML's rules would find `&reg`."""
    return _REFERENCE.sub(lambda m: html.unescape(m[0]) if "#" in m[0] else html5.get(m[0][1:], m[0]), text)


def ttl_seconds(minutes: str) -> float:
    return int(minutes) * 60.0 if re.fullmatch(r"\s*[0-9]{1,9}\s*", minutes) else 0.0


def entry_date(*spellings: str) -> datetime | None:
    """The first that is a date. One whose day and month could change places is none."""
    for text in map(str.strip, spellings):
        if not text or len(text) > 100 or is_ambiguous(text):
            continue
        # The weekday adds nothing, and is often `Tues` or in the publisher's language.
        text = _WEEKDAY.sub("", text)
        try:
            if _RFC_822.fullmatch(text):
                moment = parsedate_to_datetime(text)
                moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
            else:
                moment = parse_date(text)
        except (ValueError, OverflowError):
            continue
        if moment.year > 1970:
            return moment
    return None
