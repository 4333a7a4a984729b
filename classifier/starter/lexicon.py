"""The typical words of each sector as term keys and weights."""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.features.terms import Keys, TermCounts, Vocabulary, bigram_keys, content_positions, is_bigram
from classifier.starter.sources import REGISTERS, starter_terms
from classifier.taxonomy import Taxonomy
from classifier.text.tokens import PARAGRAPH
from classifier.text.words import WordTable

#: It keeps ordinary densities below the flat end of their tanh.
_SCALE = 0.6
_SEVERAL_WORDS = re.compile(r"\w[ -]\w")


def term_bags() -> dict[str, TermCounts]:
    """The terms of each sector and register, with each term's strength as its count."""
    table = WordTable()
    return {name: _bag(terms, table) for name, terms in starter_terms().items()}


def _bag(terms: dict[str, float], table: WordTable) -> TermCounts:
    words = table.read("", f" {PARAGRAPH} ".join(terms))
    positions = content_positions(words)
    ends = np.flatnonzero([words.tokens[position] == PARAGRAPH for position in positions])
    strengths: dict[int, float] = {}
    for (term, strength), start, end in zip(terms.items(), ends, ends[1:], strict=False):
        stems = words.stems[positions[start:end]]
        stems = stems[stems != 0]
        # A phrase that loses all but one word to the stop list, as "interest-only" does, gives no key.
        keys = bigram_keys(stems) if len(stems) > 1 or _SEVERAL_WORDS.search(term) else stems
        for key in keys.tolist():
            strengths[key] = max(strengths.get(key, 0), strength / len(keys))
    order = sorted(strengths)
    return TermCounts(np.array(order, np.uint64), np.array([strengths[key] for key in order], np.float32))


def lexicon_weights(bags: dict[str, TermCounts], taxonomy: Taxonomy, vocabulary: Vocabulary) -> csr_array:
    """Terms by sectors and registers. A term that several level-I sectors list is shared among them."""
    listed = vocabulary.counts(list(bags.values()))
    used = np.unique(listed.indices)
    columns = taxonomy.columns | {name: len(taxonomy) + number for number, name in enumerate(REGISTERS)}
    weights = np.zeros((len(used), len(columns)), np.float32)
    weights[:, [columns[name] for name in bags]] = listed[:, used].toarray().T
    sectors = weights[:, : len(taxonomy)]
    sectors[:] = taxonomy.raise_parents(sectors)
    sectors /= np.maximum(sectors[:, taxonomy.is_level_one].sum(axis=1, keepdims=True), 1)
    _cancel_parts(sectors, vocabulary.keys[used], taxonomy)
    rows, places = weights.nonzero()
    shape = len(vocabulary.keys), len(columns)
    return csr_array((_SCALE * weights[rows, places], (used[rows], places)), shape=shape)


def _cancel_parts(weights: NDArray[np.float32], keys: Keys, taxonomy: Taxonomy) -> None:
    """A listed phrase takes back what its words give to other sectors: "central bank" is not banking."""
    phrases = np.flatnonzero(is_bigram(keys))
    own = weights[phrases][:, taxonomy.roots] > 0
    for stems in np.divmod(keys[phrases], np.uint64(1 << 32)):
        places = keys.searchsorted(stems)
        weights[phrases] -= weights[places] * ((keys[places] == stems)[:, None] & ~own)
