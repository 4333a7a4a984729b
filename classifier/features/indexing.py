"""Articles to vectors under any of the thesis's choices of features (section 6.1)."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from classifier.features.terms import (
    Keys,
    TermCounts,
    TermSpec,
    Vocabulary,
    bigram_keys,
    content_positions,
    count_stems,
    is_bigram,
)
from classifier.text.words import Words, WordTable, stem_hash


class Run(NamedTuple):
    """An article's words as hashes, in order, with 0 for a gap. The title's end at `body`."""

    hashes: Keys
    body: int


def stem_run(words: Words) -> Run:
    positions = content_positions(words)
    return Run(words.stems[positions], int(positions.searchsorted(words.body)))


def read_runs(articles: Sequence[tuple[str, str]], lemmas: str | None) -> list[Run]:
    """Pairs of title and text as stems, or as the lemmas of the spaCy pipeline that `lemmas` names."""
    if lemmas is None:
        table = WordTable()
        return [stem_run(table.read(*article)) for article in articles]
    from classifier.features.lemmas import GAP, lemmatise

    parts: Iterator[list[str]] = lemmatise(chain.from_iterable(articles), lemmas)
    return [
        Run(
            np.array([stem_hash(w) if w != GAP else 0 for w in (*title, GAP, *text)], np.uint64),
            len(title) + 1,
        )
        for title, text in zip(parts, parts, strict=True)
    ]


class TermIndex(Struct, frozen=True):
    """With `outside_bigrams`, a word counts only if it also occurs outside the vocabulary's bigrams."""

    vocabulary: Vocabulary
    lemmas: str | None = None
    outside_bigrams: bool = False

    def matrix(self, runs: Sequence[Run]) -> csr_matrix:
        return csr_matrix(self.vocabulary.matrix(map(self._count, runs)))

    def keeping(self, columns: NDArray[np.bool_]) -> "TermIndex":
        old = self.vocabulary
        return replace(self, vocabulary=Vocabulary(old.spec, old.keys[columns], old.weights[columns]))

    def _count(self, run: Run) -> TermCounts:
        counted, keys = count_stems(*run, self.vocabulary.spec), self.vocabulary.keys
        if not self.outside_bigrams or len(run.hashes) < 2:
            return counted
        pairs = bigram_keys(run.hashes)
        starts = (keys.take(keys.searchsorted(pairs), mode="clip") == pairs) & is_bigram(pairs)
        inside = np.append(starts, False) | np.insert(starts, 0, False)
        kept = is_bigram(counted.keys) | np.isin(counted.keys, run.hashes[~inside])
        return TermCounts(counted.keys[kept], counted.counts[kept])


def fit_vocabulary(runs: Sequence[Run], spec: TermSpec, min_count: int, min_articles: int) -> Vocabulary:
    """The terms that occur `min_count` times in all, and in `min_articles` articles."""
    counted = [count_stems(*run, replace(spec, title_weight=1, lead_weight=1)) for run in runs]
    vocabulary = Vocabulary.fit(counted, spec, min_articles)
    if not len(vocabulary.keys):
        return vocabulary
    return TermIndex(vocabulary).keeping(vocabulary.counts(counted).sum(axis=0) >= min_count).vocabulary
