"""Lists of feeds as people save them: OPML, CSV or one address a line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

from msgspec import Struct

from classifier.errors import InputError
from classifier.formats.decoding import decode, lines, read_bytes
from classifier.formats.table import NoHeaderError, parse_table
from stream.feeds.addresses import feed_address
from stream.feeds.feed import Feed
from stream.feeds.parsing.entries import unescape

MAX_LIST_BYTES = 64 * 2**20
_NAMESPACE = "urn:sectorwire:feeds"
_OPTIONS = {
    "name": ("title", "feed name", "feed title", "publisher", "publication", "source", "outlet"),
    "sector": ("industry",),
    "interval": ("poll interval", "every"),
    "since": ("start",),
    "pages": ("download pages",),
    "text": ("text policy",),
    "headers": ("header",),
    "user": ("user name", "login"),
    "password": (),
}
_ADDRESS_HEADINGS = (
    "xml url|feed url|rss url|feed address|feed link|rss feed|rss link|url|address|link|rss|feed"
)
_COLUMNS = {"feed uri": (*_ADDRESS_HEADINGS.split("|"), "urls", "feeds", "website", "site"), **_OPTIONS}
_WEB_ADDRESS = re.compile(r"(?:feed:)?(?:https?|feed)://[^\s\"<>|]+", re.IGNORECASE)
# A value ends at the quotation mark that is followed by another attribute or by the end of the tag.
_ATTRIBUTE = re.compile(
    r"""([\w:.-]{1,100})\s*=\s*(?:(["'])(.*?)(?:\2(?=\s*(?:[\w:.-]{1,100}\s*=\s*["']|/?>|\Z)|\s+\w+=)|\Z)"""
    r"""|([^\s>]+))""",
    re.DOTALL,
)


class Listed(Struct, frozen=True):
    #: File and line, for messages.
    place: str
    address: str
    options: dict[str, str] = {}


def read_list(path: Path) -> list[Listed]:
    listed = list(_parse(decode(read_bytes(path, MAX_LIST_BYTES), str(path)), str(path)))
    if not listed:
        raise InputError(f"{path} lists no feeds; give OPML, CSV with a `url` column, or one address a line")
    return listed


def _parse(text: str, source: str) -> Iterable[Listed]:
    if re.search(r"<(?:opml|outline)\b", text, re.IGNORECASE):
        return _read_opml(text, source)
    if re.match(r"\s*(?:<(?!https?:)|\{|\[\s*[{\"])", text):
        raise InputError(f"{source} is not OPML, CSV or plain text; for a feed or a page, give its address")
    # Headings come before the first address, and one heading alone is only a plain list's title.
    first = _WEB_ADDRESS.search(text)
    above = text[: max(text.rfind(end, 0, first.start()) for end in "\r\n") + 1] if first else text
    headings = "".join(line for line in lines(above) if re.search(r"[,;\t|]", line))
    try:
        parse_table(headings, source, _COLUMNS, ["feed uri"])
        rows = list(parse_table(text, source, _COLUMNS, ["feed uri"]))
    except NoHeaderError:
        return _read_plain(text, source)
    if first and not any(_WEB_ADDRESS.search(row.get("feed uri")) for row in rows):
        return _read_plain(text, source)
    return [
        Listed(
            f"{source}, line {row.line}", row.get("feed uri"), {n: row.get(n) for n in _OPTIONS if row.get(n)}
        )
        for row in rows
        if not next(filter(None, row.cells.values()), "#").startswith("#")
    ]


def _read_plain(text: str, source: str) -> Iterator[Listed]:
    """Comments and headings are passed over. Words beside an address are the feed's name."""
    for number, line in enumerate(map(str.strip, lines(text)), 1):
        place = f"{source}, line {number}"
        line = re.sub(r"(?:^|\s)#.*|^//.*|^(?:[-*•]|\d+[.)])\s+", "", line).strip()
        if markdown := re.match(r"\[([^\[\]]+)\]\((http\S+)\)", line):
            yield Listed(place, markdown[2], {"name": markdown[1]})
            continue
        line = re.sub(r"[(`](https?://[^\s()`]+)[)`]", r" \1 ", line)
        # A comma inside a query belongs to the address.
        cells = re.split(r"[\t|]|[,;](?=\s|\"|https?://|$)", line)
        cells = [part for cell in cells for part in ([cell] if "?" in cell else re.split("[,;]", cell))]
        addresses = [address for cell in cells for address in _WEB_ADDRESS.findall(cell)]
        words = [_WEB_ADDRESS.sub("", cell).strip(" \"'<>:=-–—") for cell in cells]
        name = next(filter(None, words), "") if len(addresses) == 1 else ""
        yield from (Listed(place, address, {"name": name} if name else {}) for address in addresses)
        if not addresses:
            yield from (Listed(place, word) for word in words if _is_meant_as_address(word))


def _is_meant_as_address(word: str) -> bool:
    """With its scheme left out or mistyped."""
    try:
        return re.search(r"[A-Za-z]{2}|:\d+/", word) is not None and bool(feed_address(word))
    except InputError:
        return re.match(r"\w+:/|\w+//", word) is not None


def _read_opml(text: str, source: str) -> Iterator[Listed]:
    """Most real files are not XML: values hold bare ampersands, quotation marks and whole HTML tags."""
    text = re.sub(r"(?s)(?<=>)\s*<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text)
    before, *outlines = re.split(r"(?i)<outline\b", text)
    line = 1 + before.count("\n")
    for outline in outlines:
        values = {m[1].lower(): unescape(m[3] or m[4] or "").strip() for m in _ATTRIBUTE.finditer(outline)}
        address = values.get("xmlurl") or (values.get("url") if values.get("type") != "include" else "")
        if address:
            options = {name: values.get(f"sectorwire:{name}", "") for name in _OPTIONS}
            title = values.get("title") or values.get("text", "")
            options["name"] = values.get("sectorwire:name", "" if _WEB_ADDRESS.match(title) else title)
            yield Listed(f"{source}, line {line}", address, {n: v for n, v in options.items() if v})
        line += outline.count("\n")


def write_opml(feeds: Iterable[Feed], *, with_secrets: bool) -> str:
    outlines = []
    for feed in feeds:
        options = feed.options
        headers = "\n".join(f"{name}: {value}" for name, value in options.headers.items())
        attributes = {
            "type": "rss",
            "text": feed.name,
            "xmlUrl": feed.url if with_secrets else feed.secrets.masked(feed.url),
            "sectorwire:name": None if options.name else "",
            "sectorwire:sector": options.sector,
            "sectorwire:interval": options.interval and f"{options.interval:.0f}s",
            "sectorwire:pages": None if options.pages else "no",
            "sectorwire:text": None if options.text == "full" else options.text,
            "sectorwire:headers": headers if with_secrets and feed.access.headers_for(feed.url) else None,
        }
        pairs = (f"{name}={quoteattr(str(value))}" for name, value in attributes.items() if value is not None)
        outlines.append(f"    <outline {' '.join(pairs)}/>\n")
    document = (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0" xmlns:sectorwire="{_NAMESPACE}">\n'
        f"  <head><title>Sectorwire feeds</title></head>\n  <body>\n{''.join(outlines)}  </body>\n</opml>\n"
    )
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", document)
