"""When a page says that it was published."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from classifier.formats.dates import read_as_stated
from stream.extract.metadata import Statements

_META_NAMES = (
    "article:published_time",
    "datepublished",
    "og:article:published_time",
    "og:published_time",
    "article:published",
    "article.published",
    "parsely-pub-date",
    "pubdate",
    "publishdate",
    "publish-date",
    "publish_date",
    "publication_date",
    "dc.date.issued",
    "dcterms.issued",
    "dcterms.created",
    "sailthru.date",
    "dcterms.date",
    "dc.date",
    "date",
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,60})"')
_ADDRESS_DATE = re.compile(r"/(20\d\d)[/-](\d\d)[/-](\d\d)\b")
_YEARS = range(1971, 2100)
_MAX_CANDIDATES = 5


def find_published(found: Statements, url: str | None) -> datetime | None:
    """The first stated time that has a zone; failing that, the first without, read as UTC."""
    zoneless = None
    for time in filter(None, map(_parse_time, _stated_times(found))):
        # Later candidates may date something else, so they can only add a zone to the first.
        if time.tzinfo and (zoneless is None or abs(time - zoneless).days < 1):
            return time.astimezone(UTC)
        zoneless = zoneless or time.replace(tzinfo=UTC)
    if zoneless is None and (match := _ADDRESS_DATE.search(url or "")):
        return _parse_time("-".join(match.groups()) + "T00:00Z")
    return zoneless


def _stated_times(found: Statements) -> Iterator[str]:
    yield found.meta.get(_META_NAMES[0], "")
    for script in found.linked_data[:_MAX_CANDIDATES]:
        if match := _LINKED_DATE.search(script):
            yield match[1].replace("\\u002B", "+").replace("\\/", "/")
    for name in _META_NAMES[1:]:
        yield found.meta.get(name, "")
    for time in found.times[:_MAX_CANDIDATES]:
        yield time.attr("datetime") or ""


def _parse_time(text: str) -> datetime | None:
    try:
        time = read_as_stated(text) if text else None
    except ValueError:
        return None
    return time if time and time.year in _YEARS else None
