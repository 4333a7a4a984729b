"""A corpus as the matrix that the default learner takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import delayed
from scipy import sparse

from classifier.corpus.document import Document
from classifier.errors import InputError
from classifier.features.terms import TermCounts, TermSpec, Vocabulary, count_terms
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.stages.trained import Background
from classifier.text.words import WordTable
from classifier.training.parallel import Progress, no_progress, processes, run_tasks

_ARTICLES_A_TASK = 2000
_WORTH_PROCESSES = 6000

_Texts = list[tuple[str, str]]
_Chunk = tuple[list[TermCounts], sparse.csr_matrix]


@dataclass(frozen=True)
class Vectors:
    """Columns are the vocabulary's terms, then the background's sectors. `names` has a row a label."""

    vocabulary: Vocabulary
    articles: sparse.csr_matrix
    names: sparse.csr_matrix


def vectorise(
    documents: Sequence[Document],
    names: Sequence[str],
    spec: TermSpec,
    starter: Model | None,
    vocabulary_from: int,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Vectors:
    """The first `vocabulary_from` articles choose the terms, so the others can stream through."""
    reader = _ChunkReader(spec, starter)
    named = reader.read([(name, "") for name in names])
    chunks = _read_all(documents, reader, n_jobs, progress)
    first: list[_Chunk] = []
    for chunk in chunks:
        first.append(chunk)
        if len(first) * _ARTICLES_A_TASK >= vocabulary_from:
            break
    counted = [article for articles, _ in first for article in articles]
    always = np.concatenate([name.keys for name in named[0]])
    vocabulary = Vocabulary.fit([*counted, *named[0]], spec, 2 if len(counted) < 20_000 else 3, always)
    if not any(np.isin(article.keys, vocabulary.keys).any() for article in counted):
        raise InputError("the articles share no words; check that the corpus's text is in 'title' and 'text'")
    del counted

    def matrix(chunk: _Chunk) -> sparse.csr_matrix:
        terms = sparse.csr_matrix(vocabulary.matrix(chunk[0]))
        return sparse.csr_matrix(sparse.hstack([terms, chunk[1]], format="csr"), dtype=np.float32)

    parts = [matrix(first.pop(0)) for _ in range(len(first))] + list(map(matrix, chunks))
    return Vectors(vocabulary, sparse.csr_matrix(sparse.vstack(parts, format="csr")), matrix(named))


class _ChunkReader:
    """Term counts, and the starter's scores if there is a starter. It gets faster as it meets words."""

    def __init__(self, spec: TermSpec, starter: Model | None) -> None:
        self.spec, self.starter = spec, starter
        self._background = (starter.reader(), Background.of(starter)) if starter else None
        self._table = WordTable()

    def read(self, texts: _Texts) -> _Chunk:
        if not (self.starter and self._background):
            counts = [count_terms(self._table.read(*text), self.spec) for text in texts]
            return counts, sparse.csr_matrix((len(texts), 0))
        reader, background = self._background
        counts, scores = [], []
        for batch in self.starter.batches((Item(*text) for text in texts), reader):
            counts += [count_terms(reading.words, self.spec) for reading in batch.readings]
            scores.append(background.features(batch))
        return counts, sparse.csr_matrix(np.vstack(scores))


def _read_all(
    documents: Sequence[Document], reader: _ChunkReader, n_jobs: int | None, progress: Progress
) -> Iterator[_Chunk]:
    starts = range(0, len(documents), _ARTICLES_A_TASK)
    parts = ([(d.title, d.text) for d in documents[start : start + _ARTICLES_A_TASK]] for start in starts)
    large = len(documents) > _WORTH_PROCESSES
    chunks: Iterator[_Chunk] = map(reader.read, parts)
    if processes(n_jobs, large) != 1:
        packed = reader.starter.to_bytes() if reader.starter else None
        chunks = run_tasks((delayed(_read_apart)(part, reader.spec, packed) for part in parts), n_jobs, large)
    done = 0
    progress("Reading articles", done, len(documents))
    for chunk in chunks:
        done += len(chunk[0])
        progress("Reading articles", done, len(documents))
        yield chunk


def _read_apart(texts: _Texts, spec: TermSpec, packed_starter: bytes | None) -> _Chunk:
    return _ChunkReader(spec, Model.from_bytes(packed_starter) if packed_starter else None).read(texts)
