"""Tagging files, folders and addresses directly, with no topics."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from classifier import Tagger
from classifier.errors import InputError
from stream.feeds.addresses import article_id, public_link
from stream.records.article import Article
from stream.records.event import Event
from stream.settings import Settings
from stream.worker.events import Content, read_content, tag_contents
from stream.worker.inputs import articles_in, files_under, read_articles, refuse_feed

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_BATCH = 64


def classify(tagger: Tagger, sources: Iterable[str], settings: Settings) -> Iterator[Event | InputError]:
    """Events in input order. A source that cannot be read gives its error, and the others go on."""
    items = _contents(sources, settings)
    while batch := list(islice(items, _BATCH)):
        events = iter(tag_contents(tagger, [item for item in batch if not isinstance(item, InputError)]))
        yield from (item if isinstance(item, InputError) else next(events) for item in batch)


def _contents(sources: Iterable[str], settings: Settings) -> Iterator[tuple[Article, Content] | InputError]:
    for source in sources:
        try:
            if _ADDRESS.match(source) or source == "-" or not Path(source).is_dir():
                yield from _contents_of(source, settings)
            else:
                yield from _contents(map(str, files_under(Path(source))), settings)
        except InputError as error:
            yield error


def _contents_of(source: str, settings: Settings) -> Iterator[tuple[Article, Content]]:
    articles: Iterable[tuple[Article, bytes]]
    if _ADDRESS.match(source):
        articles, source = [_from_address(source, settings)], public_link(source)
    elif source == "-":
        articles = articles_in(sys.stdin.buffer.read(), source := "standard input")
    else:
        articles = read_articles(Path(source))
    for article, page in articles:
        try:
            yield article, read_content(article, page)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error


def _from_address(url: str, settings: Settings) -> tuple[Article, bytes]:
    from stream.feeds.pages.download import fetch_page

    response = fetch_page(settings, url)
    refuse_feed(response.body, public_link(url))
    return Article(
        id=article_id(url), url=public_link(url), content_type=response.content_type
    ), response.body
