"""Stemmed unigrams and bigrams as 64-bit keys, and the vocabulary that turns them into vectors."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.text.tokens import spell
from classifier.text.words import STOP, Words

Keys = NDArray[np.uint64]
Columns = NDArray[np.intp]
Values = NDArray[np.float32]
#: A unigram's key is its stem's hash. A bigram's has the first stem's hash above the second's.
_SHIFT = np.uint64(32)


class TermSpec(Struct, frozen=True):
    """How text becomes terms. A model stores it, so serving does what training did."""

    bigrams: bool = True
    title_weight: float = 3.0
    lead_weight: float = 2.0
    lead_terms: int = 40
    weighting: Literal["tfidf", "plain-tfidf", "binary"] = "tfidf"
    idf_power: float = 1.0
    bigram_weight: float = 0.5


class TermCounts(Struct, frozen=True, gc=False):
    """An article's distinct terms in key order, with counts weighted by position."""

    keys: Keys
    counts: Values


class TermVector(Struct, frozen=True, gc=False):
    """An article's terms that a vocabulary knows."""

    columns: Columns
    values: Values
    #: One plus the logarithm of each count.
    damped: Values


def is_bigram(keys: Keys) -> NDArray[np.bool_]:
    return (keys >> _SHIFT).astype(bool)


def bigram_keys(stems: Keys) -> Keys:
    return stems[:-1] << _SHIFT | stems[1:]


def content_positions(words: Words) -> NDArray[np.intp]:
    """Every token but the stop words. Punctuation stays, with stem 0, to part bigrams."""
    is_content: NDArray[np.bool_] = np.logical_not(words.class_array & STOP)
    return is_content.nonzero()[0]


def count_terms(words: Words, spec: TermSpec) -> TermCounts:
    """Worked out once for all the vocabularies that count alike."""
    manner = spec.bigrams, spec.title_weight, spec.lead_weight, spec.lead_terms
    if manner not in words.counted:
        positions = content_positions(words)
        words.counted[manner] = count_stems(
            words.stems.take(positions), int(positions.searchsorted(words.body)), spec
        )
    counts: TermCounts = words.counted[manner]
    return counts


def count_stems(stems: Keys, body: int, spec: TermSpec) -> TermCounts:
    """Count a run of word hashes, of which the first `body` are the title's. 0 is a gap."""
    weights = np.empty(len(stems), np.float32)
    weights[:body] = spec.title_weight
    weights[body:] = spec.lead_weight
    weights[body + spec.lead_terms :] = 1
    real = stems.astype(bool)
    if spec.bigrams:
        stems = np.concatenate((stems, bigram_keys(stems)))
        weights = np.concatenate((weights, weights[1:]))
        real = np.concatenate((real, real[:-1] & real[1:]))
    stems, weights = stems[real], weights[real]
    order = stems.argsort()
    stems = stems.take(order)
    is_first = np.empty(len(stems), bool)
    is_first[:1], is_first[1:] = True, stems[1:] != stems[:-1]
    firsts = is_first.nonzero()[0]
    return TermCounts(stems.take(firsts), np.add.reduceat(weights.take(order), firsts))


def spell_term(words: Words, key: int) -> str | None:
    """The words in which the article first uses a term."""
    first, second = divmod(key, 1 << 32)
    for start in (words.stems == (first or second)).nonzero()[0].tolist():
        end: int = start
        if first:
            end += 1
            while words.classes[end] & STOP:
                end += 1
        if words.stems[end] == second:
            return spell(words.tokens[start : end + 1])
    return None


class Vocabulary(Struct, frozen=True):
    spec: TermSpec
    #: Sorted. A term's place here is its column.
    keys: Keys
    weights: Values

    def __post_init__(self) -> None:
        if self.keys.shape != self.weights.shape or self.keys.dtype.kind + self.weights.dtype.kind != "uf":
            raise ValueError("its terms do not fit their weights")

    @classmethod
    def fit(
        cls, articles: Sequence[TermCounts], spec: TermSpec, min_articles: int = 2, always: Keys | None = None
    ) -> "Vocabulary":
        """Keep the terms of at least `min_articles` articles, and those in `always`."""
        keys, frequency = np.unique(
            np.concatenate([article.keys for article in articles]), return_counts=True
        )
        kept = frequency >= min_articles
        if always is not None:
            kept |= np.isin(keys, always)
        keys, frequency = keys[kept], frequency[kept]
        weights = np.ones(len(keys))
        if spec.weighting == "tfidf":
            weights = (np.log((1 + len(articles)) / (1 + frequency)) + 1) ** spec.idf_power
        elif spec.weighting == "plain-tfidf":
            # The floor keeps a row of nothing but universal terms from having no length.
            weights = np.maximum(np.log(len(articles) / frequency), 1e-9)
        weights[is_bigram(keys)] *= spec.bigram_weight
        return cls(spec, keys, weights.astype(np.float32))

    def vector(self, article: TermCounts) -> TermVector:
        """Of unit length: sublinear TF-IDF, plain TF-IDF (thesis eq. 5), or binary."""
        columns, counts = self._known(article)
        damped, values = 1 + np.log(counts), self.weights.take(columns)
        if self.spec.weighting != "binary":
            values *= damped if self.spec.weighting == "tfidf" else counts
        values /= math.sqrt(values.dot(values))
        return TermVector(columns, values, damped)

    def matrix(self, articles: Iterable[TermCounts]) -> csr_array:
        """Articles by terms, holding their vectors."""
        return self._stack([(vector.columns, vector.values) for vector in map(self.vector, articles)])

    def counts(self, articles: Iterable[TermCounts]) -> csr_array:
        """Articles by terms, holding the counts."""
        return self._stack([self._known(article) for article in articles])

    def _known(self, article: TermCounts) -> tuple[Columns, Values]:
        places = self.keys.searchsorted(article.keys)
        known = (self.keys.take(places, mode="clip") == article.keys).nonzero()[0]
        return places.take(known), article.counts.take(known)

    def _stack(self, rows: list[tuple[Columns, Values]]) -> csr_array:
        columns, values = zip((np.empty(0, np.intp), np.empty(0, np.float32)), *rows, strict=True)
        offsets = np.cumsum([len(row) for row in columns], dtype=np.int32)
        cells = np.concatenate(values), np.concatenate(columns, dtype=np.int32), offsets
        return csr_array(cells, shape=(len(rows), len(self.keys)))
