"""The typical words of each sector as term keys and weights."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.features.terms import Keys, TermCounts, Vocabulary, bigram_keys, content_positions, is_bigram
from classifier.starter.sources import REGISTERS, starter_terms
from classifier.taxonomy import Taxonomy
from classifier.text.tokens import PARAGRAPH
from classifier.text.words import WordTable


@dataclass(frozen=True)
class TermLists:
    """One bag of terms for each sector or register, with each term's strength as its count."""

    bags: dict[str, TermCounts]

    @classmethod
    def read(cls) -> "TermLists":
        table = WordTable({})
        bags = {}
        for name, terms in starter_terms().items():
            words = table.read("", "\n".join(terms))
            stems = words.stems[content_positions(words)]
            ends = np.flatnonzero([words.tokens[p] == PARAGRAPH for p in content_positions(words)])
            strengths: dict[int, float] = {}
            for (term, strength), start, end in zip(terms.items(), ends, ends[1:], strict=False):
                keys = _keys(stems[start:end])
                if len(keys) == 1 and not is_bigram(keys)[0] and re.search(r"\w[ -]\w", term):
                    continue  # Without its stop words, "interest-only" would match every "interest".
                for key in keys.tolist():
                    strengths[key] = max(strengths.get(key, 0), strength / len(keys))
            order = sorted(strengths)
            bags[name] = TermCounts(
                np.array(order, np.uint64), np.array([strengths[k] for k in order], np.float32)
            )
        return cls(bags)

    def keys(self) -> Keys:
        return np.concatenate([bag.keys for bag in self.bags.values()])

    def weights(self, taxonomy: Taxonomy, vocabulary: Vocabulary, rarity: NDArray[np.float64]) -> csr_array:
        """Terms by sectors and registers. A term that several level-I sectors list is shared among them."""
        listed = vocabulary.counts(list(self.bags.values()))
        used = np.unique(listed.indices)
        columns = taxonomy.columns | {name: len(taxonomy) + number for number, name in enumerate(REGISTERS)}
        dense = np.zeros((len(used), len(columns)), np.float32)
        dense[:, [columns[name] for name in self.bags]] = listed[:, used].toarray().T
        sectors = dense[:, : len(taxonomy)] = taxonomy.raise_parents(dense[:, : len(taxonomy)])
        dense[:, : len(taxonomy)] /= np.maximum(
            sectors[:, taxonomy.is_level_one].sum(axis=1, keepdims=True), 1
        )
        dense *= rarity[used, None]
        _cancel_parts(dense, vocabulary.keys[used], taxonomy)
        rows, places = dense.nonzero()
        return csr_array(
            (dense[rows, places], (used[rows], places)), shape=(len(vocabulary.keys), len(columns))
        )


def _cancel_parts(weights: NDArray[np.float32], keys: Keys, taxonomy: Taxonomy) -> None:
    """A listed phrase takes back what its words give to other sectors: "central bank" is not banking."""
    phrases = np.flatnonzero(is_bigram(keys))
    own = weights[phrases, : len(taxonomy)][:, taxonomy.roots] > 0
    for stems in np.divmod(keys[phrases], np.uint64(1 << 32)):
        places = keys.searchsorted(stems)
        listed = (keys[places] == stems)[:, None]
        weights[phrases, : len(taxonomy)] -= weights[places, : len(taxonomy)] * (listed & ~own)


def _keys(stems: Keys) -> Keys:
    stems = stems[stems != 0]
    return stems if len(stems) < 2 else bigram_keys(stems)
