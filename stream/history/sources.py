"""The articles in the files and folders that `import` is given."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from classifier.errors import InputError
from stream.extract import extract_page
from stream.feeds.addresses import article_id, digest, public_link
from stream.history.warc import is_warc, read_warc
from stream.records.article import MAX_ID_LENGTH, Article
from stream.worker.inputs import files_under, read_articles

Item = tuple[Article, bytes]
_HEAD_END = re.compile(rb"</head|<body", re.IGNORECASE)


def read_history(paths: Iterable[Path]) -> Iterator[Item | InputError]:
    """One at a time. A file that cannot be read to its end gives its error, and the others go on."""
    for path in paths:
        try:
            if path.is_dir():
                yield from read_history(_files_in(path))
            else:
                yield from read_warc(path) if is_warc(path) else map(_addressed, read_articles(path))
        except InputError as error:
            yield error


def _files_in(folder: Path) -> list[Path]:
    archives = sorted(path for path in folder.rglob("*") if is_warc(path) and path.name[0] != ".")
    try:
        return archives + files_under(folder)
    except InputError:
        if not archives:
            raise
        return archives


def _addressed(item: Item) -> Item:
    """A row with no id gets the one that a poll would give it, and a saved page its stated address."""
    article, page = item
    if article.url and public_link(article.id) == article.url:
        return replace(article, id=article_id(article.url)), page
    if len(article.id) > MAX_ID_LENGTH:
        return replace(article, id=digest(article.id)), page
    if article.content_type is None and (end := _HEAD_END.search(page)):
        with suppress(InputError):
            return replace(article, url=extract_page(page[: end.start()]).canonical), page
    return item
