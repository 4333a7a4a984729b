"""Entries as lxml reads them: ordinary RSS and Atom, and Google News sitemaps."""

import html
import re
from typing import Any

from lxml import etree

from classifier.errors import InputError
from stream.feeds.addresses import resolve
from stream.feeds.parsing.entries import (
    Document,
    Entry,
    Undated,
    categories,
    check_count,
    plain_title,
    ttl_seconds,
    unescape,
    with_dates,
)

Element = Any

#: The limit is libxml2's own.
MAX_NESTING = 256
_SURROGATE_PAIR = re.compile(r"(?:&#(5[5-7][0-9]{3}|x[dD][89a-fA-F][0-9a-fA-F]{2});)" * 2)
_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?", re.S)
_NOT_XML = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ufffe\\uffff]")
_C1_CONTROL = re.compile("[\x80-\x9f]")
_ATOM = "{http://www.w3.org/2005/Atom}"
#: With no `type`, these hold plain text (RFC 4287, 3.1.1).
_ATOM_TEXTS = {f"{_ATOM}{name}" for name in ("title", "summary", "content")}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_RSS_1 = "{http://purl.org/rss/1.0/}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
_VIDEO_TEXT = "{http://search.yahoo.com/mrss/}group/{http://search.yahoo.com/mrss/}description"
_ITUNES = "{http://www.itunes.com/dtds/podcast-1.0.dtd}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_ORIGINAL_LINK = "{http://rssnamespace.org/feedburner/ext/1.0}origLink"


def parse_xml(text: str, *, recover: bool = False) -> Element:
    """None if the XML is malformed."""
    parser = etree.XMLParser(
        encoding="utf-8", recover=recover, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        # Only as the first fault: unclosed HTML tags in a broken feed also look like nesting.
        if "Excessive depth" in str(error):
            raise InputError(f"the feed is nested more than {MAX_NESTING} levels deep") from None
        return None


def mend(text: str) -> str:
    """Without the commonest faults: bare ampersands, HTML's entities and control characters.

    Left to them, feedparser would read `?id=1&lang=en` as holding `&lang;`, and lxml would drop it.
    """
    declared = {f"&{name};" for name in re.findall(r"<!ENTITY\s+(\w+)", text)}

    def spell(match: re.Match[str]) -> str:
        return match[0] if match[1] or match[0] in declared else html.escape(unescape(match[0]))

    return _NOT_XML.sub(" ", _AMPERSAND.sub(spell, _SURROGATE_PAIR.sub(_join_surrogates, text)))


def _join_surrogates(pair: re.Match[str]) -> str:
    units = (int(number[1:], 16) if number[0] == "x" else int(number) for number in pair.groups())
    return b"".join(unit.to_bytes(2) for unit in units).decode("utf-16-be", "replace")


def read_tree(root: Element, url: str) -> Document | None:
    """RSS 0.91 to 2.0 or Atom 1.0. None for a rarer dialect, or where entries are not in their place."""
    if root.tag == f"{_ATOM}feed":
        format, space, head, items = "Atom", _ATOM, root, root.findall(f"{_ATOM}entry")
    elif root.tag == f"{_RDF}RDF":
        format, space, head, items = (
            "RSS",
            _RSS_1,
            root.find(f"{_RSS_1}channel"),
            root.findall(f"{_RSS_1}item"),
        )
    else:
        format, space, head, items = "RSS", "", root.find("channel"), root.findall("channel/item")
    if head is None or len(items) != sum(1 for _ in root.iter("{*}item", "{*}entry")):
        return None
    if root.getroottree().docinfo.internalDTD is not None:
        return None
    check_count(len(items))
    language = head.findtext("{*}language") or root.get(_LANGUAGE, "")
    return Document(
        format=format,
        title=plain_title(_markup(head.find(f"{space}title"))),
        entries=with_dates([_entry(item, space, url) for item in items], url, language),
        ttl=ttl_seconds(head.findtext("ttl") or ""),
    )


def read_broken_sitemap(text: str, url: str) -> Document:
    root = parse_xml("".join(text.rpartition("</url>")[:2]), recover=True)
    if root is None:
        raise InputError("the sitemap is malformed, or cut off before its first entry")
    return read_sitemap(root, url)


def read_sitemap(root: Element, url: str) -> Document:
    places = root.findall("{*}url")
    check_count(len(places))
    entries = [
        (
            Entry(
                link=resolve(url, place.findtext("{*}loc") or ""),
                title=plain_title(_as_meant(news.findtext("{*}title") or "")),
                updated=place.findtext("{*}lastmod") or "",
            ),
            [news.findtext("{*}publication_date") or ""],
        )
        for place in places
        if (news := place.find("{*}news")) is not None
    ]
    if places and not entries:
        raise InputError("this sitemap lists a site's pages, not its news; give the Google News sitemap")
    name = root.findtext("{*}url/{*}news/{*}publication/{*}name") or ""
    return Document(format="news sitemap", title=plain_title(name), entries=with_dates(entries, url, ""))


def _entry(item: Element, space: str, url: str) -> Undated:
    """RSS items often borrow Atom's elements, so one reader serves both."""
    children = {child.tag: child for child in reversed(item)}

    def first(*tags: str) -> str:
        for tag in tags:
            if tag in children and (markup := _markup(children[tag])):
                return markup
        return ""

    def link_in(element: Element, link: str) -> str | None:
        return resolve((element.base and resolve(url, element.base)) or url, link)

    guid = first("guid", f"{_ATOM}id") or item.get(f"{_RDF}about", "")
    link = link_in(item, first(_ORIGINAL_LINK) or (first(f"{space}link") if space != _ATOM else ""))
    if link is None:
        alternates = [e for e in item.iterfind(f"{_ATOM}link") if e.get("rel", "alternate") == "alternate"]
        alternates.sort(key=lambda element: "html" not in element.get("type", "html"))
        link = next(filter(None, (link_in(element, element.get("href", "")) for element in alternates)), None)
    if link is None and guid.startswith(("http://", "https://")):
        permanent = "guid" not in children or children["guid"].get("isPermaLink", "").lower() != "false"
        link = resolve(url, guid) if permanent else None
    summary = first(f"{space}description", f"{_ATOM}summary", f"{_DC}description")
    dates = ("pubDate", "pubdate", f"{_ATOM}published", f"{_DC}date", f"{_ATOM}updated")
    terms = item.iterchildren("category", f"{_ATOM}category", f"{_DC}subject")
    source, source_url = _source(item)
    return Entry(
        link=link,
        guid=guid,
        title=plain_title(first(f"{space}title", f"{_DC}title")),
        summary=summary or (_markup(item.find(_VIDEO_TEXT)) if space == _ATOM else ""),
        content=first(_CONTENT, f"{_ATOM}content", "fulltext"),
        episode_notes=first(f"{_ITUNES}summary", f"{_ITUNES}subtitle"),
        updated=first(f"{_ATOM}updated"),
        categories=categories(term.get("label") or term.get("term") or term.text or "" for term in terms),
        source=source and plain_title(source),
        source_url=source_url,
    ), [children[tag].text or "" for tag in dates if tag in children]


def _source(item: Element) -> tuple[str, str]:
    """The name and address of the publisher that an aggregator credits."""
    for source in item.iterchildren("source", f"{_ATOM}source", "{*}Source"):
        link = source.find(f"{_ATOM}link")
        address = source.get("url") or ("" if link is None else link.get("href", ""))
        return source.findtext(f"{_ATOM}title") or source.text or "", address
    return "", ""


def _markup(element: Element) -> str:
    """An element's content as HTML."""
    if element is None:
        return ""
    text: str = element.text or ""
    if len(element):
        # An HTML parser knows no prefixes, and would take all that follows `<iframe/>` for its content.
        for inner in element.iterdescendants(etree.Element):
            inner.tag = inner.tag.rpartition("}")[2]
        children = (etree.tostring(child, encoding="unicode", method="html") for child in element)
        text = html.escape(text, quote=False) + "".join(children)
    elif element.get("type", "text" if element.tag in _ATOM_TEXTS else "") in ("text", "text/plain"):
        text = html.escape(text, quote=False)
    return _as_meant(text)


def _as_meant(text: str) -> str:
    """Publishers write `&#146;` for the apostrophe that it is in HTML."""
    if not text.isascii():
        text = _C1_CONTROL.sub(lambda control: html.unescape(f"&#{ord(control[0])};"), text)
    return text.strip()
