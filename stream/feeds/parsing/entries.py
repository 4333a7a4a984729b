"""What a feed says, whatever its format."""

import html
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from html.entities import html5

from msgspec import Struct
from msgspec.structs import replace

from classifier.errors import InputError
from classifier.formats.dates import day_comes_first, read_date
from classifier.formats.zones import publisher_country

MAX_FEED_BYTES = 32 * 2**20
MAX_ENTRIES = 20_000
_MAX_TITLE_LENGTH = 1000
_MOST_CATEGORIES, _LONGEST_CATEGORY = 20, 100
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
    #: A podcast's own summary. It came into use after ids were first made from the other two.
    episode_notes: str = ""
    published: datetime | None = None
    #: When it was last changed, as the feed spells that.
    updated: str = ""
    categories: tuple[str, ...] = ()
    #: The name and the address of the publisher that an aggregator took it from.
    source: str = ""
    source_url: str = ""


#: An entry, and the spellings of its dates, of which the first that can be read is its own.
Undated = tuple[Entry, Sequence[str]]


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
    text = markup[: 4 * _MAX_TITLE_LENGTH]
    if "<" in text or "&" in text:
        text = unescape(_BREAK_TAG.sub(" ", _INLINE_TAG.sub("", text)))
    return _SPACING.sub(" ", text).lstrip()[:_MAX_TITLE_LENGTH].rstrip()


def unescape(text: str) -> str:
    """Only whole references: in `Law&regulation` or `?a=1&region=eu`, HTML's rules would find `&reg`."""
    return _REFERENCE.sub(lambda m: html.unescape(m[0]) if "#" in m[0] else html5.get(m[0][1:], m[0]), text)


def ttl_seconds(minutes: str) -> float:
    return int(minutes) * 60.0 if re.fullmatch(r"\s*[0-9]{1,9}\s*", minutes) else 0.0


def categories(names: Iterable[str]) -> tuple[str, ...]:
    distinct = dict.fromkeys(name for name in map(plain_title, names) if 0 < len(name) <= _LONGEST_CATEGORY)
    return tuple(distinct)[:_MOST_CATEGORIES]


def with_dates(entries: Sequence[Undated], url: str, language: str) -> list[Entry]:
    """The feed's other entries settle day and month, and its country a zone such as IST."""
    day_first = day_comes_first(text[:100] for _, spellings in entries for text in spellings)

    def date(entry: Entry, spellings: Sequence[str]) -> datetime | None:
        country = publisher_country(entry.link or url, language)
        for text in filter(None, spellings):
            with suppress(ValueError):
                if (moment := read_date(text, day_first=day_first, country=country)).year > 1970:
                    return moment
        return None

    return [replace(entry, published=date(entry, spellings)) for entry, spellings in entries]
