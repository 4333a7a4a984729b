"""What `classify` is given, as articles: pages, addresses, plain text and corpora."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from classifier import Tagger
from classifier.corpus import Document, is_corpus, read_corpus
from classifier.corpus.records import documents
from classifier.errors import InputError
from classifier.formats.decoding import decode, read_bytes
from stream.extract import detect_language
from stream.extract.plain import split_plain_text
from stream.feeds.addresses import article_id, public_link
from stream.records.article import Article
from stream.records.event import Event
from stream.worker.events import Content, read_content, tag_contents

if TYPE_CHECKING:
    from stream.settings import Settings

Item = tuple[Article, Content]
_BATCH = 64
_FEED = re.compile(rb"[^<\w]*(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF)[\s>]")
_MARKUP = re.compile(rb"<(?:!doctype|html|head|body|title|meta|article|div|h1|p)[\s>]", re.IGNORECASE)
_CORPUS_START = re.compile(
    r"""\s*(?:\[?\s*\{\s*"|"?(?:id|title|text)"?[,;\t]"?(?:title|text|labels?)\b)""", re.I
)


def classify(tagger: Tagger, sources: Iterable[str], settings: "Settings") -> Iterator[Event | InputError]:
    """Events in input order. A source that cannot be read gives its error, and the others go on."""
    items = _items(sources, settings)
    while batch := list(islice(items, _BATCH)):
        events = iter(tag_contents(tagger, [item for item in batch if not isinstance(item, InputError)]))
        yield from (item if isinstance(item, InputError) else next(events) for item in batch)


def _items(sources: Iterable[str], settings: "Settings") -> Iterator[Item | InputError]:
    for source in sources:
        try:
            if re.match(r"https?://", source, re.IGNORECASE):
                yield _from_address(source, settings)
            elif source == "-":
                yield from _from_bytes(sys.stdin.buffer.read(), "standard input")
            elif (path := Path(source)).is_dir() or is_corpus(path):
                yield from map(_from_document, read_corpus(path))
            else:
                yield from _from_bytes(read_bytes(path), source)
        except InputError as error:
            yield error


def _from_address(url: str, settings: "Settings") -> Item:
    from stream.feeds.fetch import fetch_page

    response = fetch_page(settings, url)
    _refuse_feed(response.body, public_link(url))
    article = Article(id=article_id(url), url=public_link(url), content_type=response.content_type)
    return article, read_content(article, response.body)


def _from_bytes(data: bytes, source: str) -> Iterator[Item]:
    _refuse_feed(data, source)
    article = Article(id=hashlib.sha256(data).hexdigest()[:32])
    # Without its zero bytes, UTF-16 markup reads as ASCII.
    opening = data[:50_000].replace(b"\0", b"")
    if _MARKUP.search(opening) and not opening.lstrip().startswith((b"{", b"[")):
        try:
            yield article, read_content(article, data)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        return
    text = decode(data, source)
    if _CORPUS_START.match(text):
        yield from map(_from_document, documents(text, source))
        return
    yield _from_document(Document(article.id, *split_plain_text(text)))


def _refuse_feed(data: bytes, source: str) -> None:
    """Its entries would be tagged together, as one article."""
    if _FEED.match(data[:5000].replace(b"\0", b"")):
        raise InputError(f"{source} is a feed, not an article; `sectorwire run --once ADDRESS` tags a feed")


def _from_document(document: Document) -> Item:
    language = detect_language(document.text or document.title)
    content = Content(document.title, document.text, "page", language, document.published)
    return Article(id=document.id), content
