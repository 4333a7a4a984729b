"""Readers of labelled data."""

from classifier.corpus.document import Document
from classifier.corpus.reading import is_corpus, read_corpus

__all__ = ["Document", "is_corpus", "read_corpus"]
