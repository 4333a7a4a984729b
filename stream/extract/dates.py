"""When a page says that it was published."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, islice

from turbohtml import Document, Element, Node, Text

from classifier.english.notices import DATE, UPDATED
from classifier.formats.dates import in_utc, read_as_stated
from classifier.formats.zones import publisher_country
from stream.extract.blocks import INLINE, one_line
from stream.extract.metadata import Metadata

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
_MARKED = "time, [itemprop~=datePublished], [property~=datePublished], abbr.published"
_ELSEWHERE = re.compile(r"related|recommend|teaser|popular|trending|latest|comment|sidebar|more-|promo")
#: As in "LONDON, May 4, 2026 /PRNewswire/" or "Oslo, 4 May 2026 – ".
_DATELINE_END = re.compile(r"\)?\s*[/(:–—-]")
_YEARS = range(1971, 2100)
_MAX_CANDIDATES = 5
_MAX_MARKED = 30
_BYLINE_CHARACTERS = 120
_BYLINE_WITHIN_NODES = 150
_TEASER_CHARACTERS = 30


def find_published(
    metadata: Metadata, document: Document, headline: Element | None, url: str | None
) -> datetime | None:
    """The first stated time that has a zone; failing that, the first without, read as UTC."""
    country = publisher_country(url, metadata.meta("og:locale") or metadata.language)
    zoneless = None
    for text in chain(_stated(metadata), _marked(document, headline)):
        if time := _read(text, country):
            # Later candidates may date something else, so they can only add a zone to the first.
            if time.tzinfo and (zoneless is None or abs(time - zoneless).days < 1):
                return time.astimezone(UTC)
            zoneless = zoneless or in_utc(time)
    if zoneless is None and headline:
        zoneless = _first_date(
            sorted(_bylines(headline), key=lambda line: bool(UPDATED.match(line))), country
        )
    if zoneless is None and (match := _ADDRESS_DATE.search(url or "")):
        return _read("-".join(match.groups()) + "T00:00Z", country)
    return zoneless


def opening_date(lines: list[str], url: str | None) -> datetime | None:
    """The date that a letterhead gives on a line of its own, or that a dateline opens with."""
    dated = [
        line
        for line in lines[:12]
        if (date := DATE.search(line, 0, _BYLINE_CHARACTERS))
        and len(line[: date.start()].split()) <= 6
        and (_DATELINE_END.match(line, date.end()) or (date.end() == len(line) and len(lines) > 1))
    ]
    return _first_date(dated, publisher_country(url))


def _stated(metadata: Metadata) -> Iterator[str]:
    yield metadata.meta(_META_NAMES[0])
    for script in metadata.linked_data[:_MAX_CANDIDATES]:
        if '"datePublished"' in script:
            yield _linked_date(script)
    for name in _META_NAMES[1:]:
        yield metadata.meta(name)


def _linked_date(script: str) -> str:
    """That of the page's own record. Related stories and comments lie deeper."""
    with suppress(ValueError, RecursionError):
        records = [json.loads(script, strict=False)]
        for record in records:
            if isinstance(record, list):
                records += record
            elif isinstance(record, dict):
                if isinstance(date := record.get("datePublished"), str):
                    return date
                records += [record.get("@graph"), record.get("mainEntity")]
        return ""
    # Much of it is not valid JSON.
    match = _LINKED_DATE.search(script)
    return match[1].replace("\\u002B", "+").replace("\\/", "/") if match else ""


def _marked(document: Document, headline: Element | None) -> Iterator[str]:
    """The times in the markup that are the article's own: those marked as its publication's first."""
    around: set[Node] = set(headline.ancestors) if headline else set()
    own = [
        element
        for element in document.select(_MARKED)[:_MAX_MARKED]
        if (_rank(element) == 0 or (headline and not _is_masthead(element, headline, around)))
        and not _is_elsewhere(_path(element, around), bool(headline))
    ]
    for element in sorted(own, key=_rank)[:_MAX_CANDIDATES]:
        yield next(filter(None, map(element.attr, ("datetime", "content", "title"))), one_line(element.text))


def _rank(time: Element) -> int:
    if time.tag != "time" or "pubdate" in time.attrs or time.attr("itemprop") == "datePublished":
        return 0
    names = f"{time.attr('class')} {time.attr('itemprop')}"
    return 2 if UPDATED.search(names) and "publish" not in names else 1


def _is_masthead(time: Element, headline: Element, around: set[Node]) -> bool:
    """Above the article, a page shows the day on which it was served."""
    top = headline.closest("article, header") or headline
    path = _path(time, around)
    is_before = not path or any(sibling == top or sibling in around for sibling in path[-1].next_siblings)
    return top not in time.ancestors and (is_before or time in around)


def _path(node: Node, around: set[Node]) -> list[Element]:
    return [step for step in (node, *node.ancestors) if type(step) is Element and step not in around]


def _is_elsewhere(path: list[Element], has_headline: bool) -> bool:
    """`path` leads up from a date to just below the elements that also hold the headline."""
    for step in path:
        if step.tag == "aside" or (
            step.tag != "body" and _ELSEWHERE.search((step.attr("class") or "").lower())
        ):
            return True
    for step in path[:3] if has_headline and path[-1:] and path[-1].tag != "head" else ():
        links = [step] if step.tag == "a" else step.find_all("a", limit=4)
        titles = [
            link
            for link in links
            if len(link.text.strip()) >= _TEASER_CHARACTERS or link.closest("h2, h3, h4")
        ]
        if len(step.text) < 500 and any(not DATE.search(link.text) or link in path for link in titles):
            return True
    return False


def _bylines(headline: Element) -> Iterator[str]:
    """The short lines with a figure between the headline and the text, then those just above it."""
    around: set[Node] = set(headline.ancestors)
    top = headline.closest("article, header")
    above = (node for node in islice(headline.preceding, 20) if top is not None and top in node.ancestors)
    for text in chain(_until_paragraphs(headline), above):
        if type(text) is Text and any(map(str.isdigit, text.data[:_BYLINE_CHARACTERS])):
            path = _path(text, around)
            line = one_line(" ".join(next((step for step in path if step.tag not in INLINE), text).strings))
            is_sentence = line.endswith(".") and not line.endswith(".m.") and len(line.split()) > 8
            if len(line) <= _BYLINE_CHARACTERS and not is_sentence and not _is_elsewhere(path, True):
                yield line


def _until_paragraphs(headline: Element) -> Iterator[Node]:
    """Up to the second long text, since the first may be a standfirst."""
    paragraphs = 0
    for node in islice(headline.following, _BYLINE_WITHIN_NODES):
        paragraphs += type(node) is Text and len(node.data.strip()) > _BYLINE_CHARACTERS
        if paragraphs > 1:
            return
        yield node


def _first_date(lines: list[str], country: str) -> datetime | None:
    for line in lines:
        for date in sorted(
            DATE.finditer(line), key=lambda d: bool(UPDATED.search(line, max(0, d.start() - 16), d.start()))
        ):
            if time := _read(f"{date['day']} {date['time'] or ''}", country) or _read(date["day"], country):
                return in_utc(time)
    return None


def _read(text: str, country: str) -> datetime | None:
    try:
        time = read_as_stated(text, country=country) if text else None
    except ValueError:
        return None
    return time if time and time.year in _YEARS else None
