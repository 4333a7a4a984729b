"""Choosing the reader for a file or a folder."""

from collections.abc import Iterator
from pathlib import Path

from classifier.corpus import records, reuters
from classifier.corpus.document import Document
from classifier.errors import InputError
from classifier.formats.decoding import read_bytes, read_text, streamed

_SUFFIXES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json", ".sgm", ".xml", ".zip"}


def is_corpus(path: Path) -> bool:
    """Whether the name is that of a corpus, as against a single page or text."""
    return suffix_of(path) in _SUFFIXES


def read_corpus(path: Path | str) -> Iterator[Document]:
    """The articles in a file, or in the corpus files under a folder. A bad row is named by file and line."""
    path = Path(path)
    if path.is_dir():
        files = sorted(f for f in path.rglob("*") if f.is_file() and is_corpus(f) and f.name[0] != ".")
        if not files:
            raise InputError(f"{path} has no corpus files ({', '.join(sorted(_SUFFIXES))})")
        for file in files:
            yield from read_corpus(file)
    elif suffix_of(path) == ".zip":
        yield from reuters.rcv1_archive(path)
    elif suffix_of(path) == ".xml":
        yield reuters.rcv1_document(read_bytes(path), str(path))
    elif suffix_of(path) == ".sgm":
        yield from reuters.sgml_documents(read_text(path), str(path))
    else:
        yield from records.documents(streamed(path), str(path))


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
