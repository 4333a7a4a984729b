"""Where a page says that its article really is, or goes on."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from stringzilla import find

from stream.feeds.addresses import normalise, origin_of, resolve
from stream.feeds.parsing.entries import unescape

_LONGEST_REFRESH = 10
_MOST_LINKS = 2000
_ALL = slice(None)
_REFRESH_TAG = re.compile(rb"<meta\b(?=[^<>]{0,2000}?http-equiv\s*=\s*[\"']?refresh)[^<>]{0,4000}", re.I)
_REFRESH = re.compile(r"\s*(\d{0,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?[\"']?([^\"']+)", re.IGNORECASE)
_ATTRIBUTE = rb"""=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))"""
_CONTENT = re.compile(rb"content\s*" + _ATTRIBUTE, re.IGNORECASE)
_HREF = re.compile(b"href" + _ATTRIBUTE)
_RELATIVE_HREF = re.compile(rb"""href=(?!["']?(?:[/#]|https?:))""")
_LONGER_WORD = re.compile(rb"[^\W_]{3}")
_NEXT_TAG = re.compile(rb"<(?:a|link)\b(?=[^<>]{0,2000}?rel=[\"']?next\b)[^<>]{0,4000}")
_CANONICAL_TAG = re.compile(rb"<link\b(?=[^<>]{0,2000}?rel=[\"']?canonical\b)[^<>]{0,4000}")
_PAGE_WORD = r"(?:page[-_]?(?:no|num|number)?|paged|pagina|seite|pg|p)"
# A bare number is a page's only when it is added to the first page's address.
_PAGE_NUMBER = rf"[-_/,.?&]?(?:{_PAGE_WORD}[-_/=]?)?(?<!\d)%d(?=(?:\.\w+)?(?:[?&]|$))"
_FIRST_PAGE = re.compile(rf"[-_/,.?&]{_PAGE_WORD}[-_/=]?1(?=(?:\.\w+)?(?:[?&]|$))", re.IGNORECASE)


def refresh_target(page: bytes, header: str, url: str) -> str | None:
    """The other address to which a `Refresh` header or `meta` tag soon sends a browser."""
    if not header and (tag := _REFRESH_TAG.search(page, 0, 2**15)) and (content := _CONTENT.search(tag[0])):
        header = _value(content)
    refresh = _REFRESH.match(header)
    if refresh is None or int(refresh[1] or 0) > _LONGEST_REFRESH:
        return None
    target = resolve(url, refresh[2])
    return target if target != url else None


def canonical_link(page: bytes, url: str) -> str | None:
    if (word := find(page, b"canonical")) < 0:
        return None
    return _link_in(_CANONICAL_TAG.search(page, max(page.rfind(b"<", 0, word), 0)), url)


def next_page(page: bytes, url: str, first_url: str, number: int, pager: slice = _ALL) -> str | None:
    """The link to page `number`. `rel=next` alone is not enough: blogs use it for the next post."""
    near = page[pager]
    first = _joined(_FIRST_PAGE.sub("", normalise(first_url)))
    numbered = re.compile(_PAGE_NUMBER % number, re.IGNORECASE)
    for href in _links_near(near, first_url):
        if numbered.search(href.replace("/", "?").partition("#")[0]) and (link := resolve(url, href)):
            key = normalise(link)
            if any(_joined(key[: m.start()] + key[m.end() :]) == first for m in numbered.finditer(key)):
                return link
    says_so = re.search(rb"age %d of (\d{1,3})\b" % (number - 1), near)
    link = _link_in(_NEXT_TAG.search(page), url) if says_so and int(says_so[1]) >= number else None
    return link if link and origin_of(link) == origin_of(url) else None


def _link_in(tag: re.Match[bytes] | None, url: str) -> str | None:
    named = _HREF.search(tag[0]) if tag else None
    return resolve(url, _value(named)) if named else None


def _links_near(page: bytes, url: str) -> list[str]:
    """The links that are relative or repeat the address's last part. A page may have thousands of others."""
    stem = urlsplit(url).path.rstrip("/").rpartition("/")[2].partition(".")[0]
    places = _places(page, f"/{stem[:12]}".encode(), whole=len(stem) <= 12)
    starts = {page.rfind(b"href=", max(place - 300, 0), place) for place in islice(places, _MOST_LINKS)}
    starts |= {match.start() for match in islice(_RELATIVE_HREF.finditer(page), _MOST_LINKS)}
    return [_value(href) for start in sorted(starts - {-1}) if (href := _HREF.match(page, start))]


def _places(page: bytes, part: bytes, whole: bool) -> Iterator[int]:
    # A pattern made for each address would cost more to compile than to run.
    place = -1
    while (place := find(page, part, place + 1)) >= 0:
        if not (whole and _LONGER_WORD.match(page, place + len(part))):
            yield place


def _joined(key: str) -> str:
    """After a parameter has been cut out, the next may lack its `?`."""
    return key.replace("?", "&")


def _value(attribute: re.Match[bytes]) -> str:
    return unescape((attribute[1] or attribute[2] or attribute[3] or b"").decode(errors="replace"))
