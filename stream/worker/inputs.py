"""What `classify` and `import` are given, as articles: pages, PDFs, plain text and corpora."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from classifier.corpus import Document, is_corpus, read_corpus
from classifier.corpus.reading import suffix_of
from classifier.corpus.records import documents
from classifier.errors import InputError
from classifier.formats.decoding import decode, read_bytes
from stream.extract.pdf import is_pdf
from stream.extract.plain import split_plain_text
from stream.feeds.addresses import public_link
from stream.records.article import Article
from stream.worker.events import PLAIN_TEXT

_PAGE_SUFFIXES = {".html", ".htm", ".xhtml", ".pdf"}
_TEXT_SUFFIXES = {".txt", ".text", ".md"}
_FEED = re.compile(rb"[^<\w]*(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF)[\s>]")
_MARKUP = re.compile(rb"<(?:!doctype|html|head|body|title|meta|article|div|h1|p)[\s>]", re.IGNORECASE)
_CORPUS_START = re.compile(
    r"""\s*(?:\[?\s*\{\s*"|"?(?:id|url|title|text)"?[,;\t]"?(?:url|title|text|labels?)\b)""", re.I
)


def files_under(folder: Path) -> list[Path]:
    """Its pages, PDFs and corpora. Text files count only where no corpus is, whose notes they are."""
    files = [
        file
        for file in sorted(folder.rglob("*"))
        # A browser saves a page's frames in a folder named like `story_files`.
        if file.is_file()
        and file.name[0] != "."
        and not file.relative_to(folder).parent.name.endswith("_files")
    ]
    suffixes = _PAGE_SUFFIXES if any(map(is_corpus, files)) else _PAGE_SUFFIXES | _TEXT_SUFFIXES
    if wanted := [file for file in files if is_corpus(file) or suffix_of(file) in suffixes]:
        return wanted
    raise InputError(f"{folder} has no pages, PDFs, text files or corpus files")


def read_articles(path: Path) -> Iterator[tuple[Article, bytes]]:
    """The articles in a file or under a folder, each with its page. A corpus is read a row at a time."""
    if path.is_dir():
        for file in files_under(path):
            yield from read_articles(file)
    elif is_corpus(path):
        yield from map(_from_document, read_corpus(path))
    else:
        yield from articles_in(read_bytes(path), str(path))


def articles_in(data: bytes, source: str) -> Iterator[tuple[Article, bytes]]:
    refuse_feed(data, source)
    id = hashlib.sha256(data).hexdigest()[:32]
    # Without its zero bytes, UTF-16 markup reads as ASCII.
    opening = data[:50_000].replace(b"\0", b"")
    if is_pdf(data) or (_MARKUP.search(opening) and not opening.lstrip().startswith((b"{", b"["))):
        yield Article(id=id), data
    elif _CORPUS_START.match(text := decode(data, source)):
        yield from map(_from_document, documents(text, source))
    else:
        yield _from_document(Document(id, *split_plain_text(text)))


def refuse_feed(data: bytes, source: str) -> None:
    """Its entries would be tagged together, as one article."""
    if _FEED.match(data[:5000].replace(b"\0", b"")):
        raise InputError(f"{source} is a feed, not an article; `sectorwire run --once ADDRESS` tags a feed")


def _from_document(document: Document) -> tuple[Article, bytes]:
    article = Article(
        id=document.id,
        url=document.url and public_link(document.url),
        title=document.title,
        published=document.published,
        content_type=PLAIN_TEXT,
    )
    return article, document.text.encode()
