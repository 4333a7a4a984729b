"""What the recogniser is told of each word before it is fitted: mostly a spaCy pipeline's word vectors."""

from typing import TYPE_CHECKING

import numpy as np

from classifier.companies.recogniser import Weights
from classifier.text.tokens import MARKS, PARAGRAPH, fold
from classifier.text.words import WordClass, class_bits

if TYPE_CHECKING:
    from spacy.language import Language

#: The rank up to which a spelling brings its word in. Rare names matter more than other rare words.
_SMALL_UNTIL, _CAPITALISED_UNTIL = 70_000, 330_000
_COMPONENTS = 200
_MARKS = sorted({fold(mark) for mark in (*MARKS, *".,'&$%+", "'s", PARAGRAPH, "0")})


def word_traits(pipeline: "Language", classes: list[WordClass]) -> tuple[list[str], Weights]:
    """The commoner folded words, and for each its vector, its word classes, and how common it is in small
    letters, with a capital and in capitals.
    """
    vectors, strings = pipeline.vocab.vectors, pipeline.vocab.strings
    unseen = 2 * len(vectors.key2row)
    ranks = {mark: [0, unseen, unseen] for mark in _MARKS}
    rows: dict[str, int] = {}
    # The keys are in order of frequency, and a word has one vector in any letter case.
    for rank, (key, row) in enumerate(vectors.key2row.items()):
        token = strings[key]
        word, case = fold(token), 0 if token == token.lower() else 1 + token.isupper()
        is_word = word.replace(".", "").replace("&", "").isalpha() and word[0] != "." != word[-1]
        if word in ranks or (
            is_word and word not in rows and rank < (_CAPITALISED_UNTIL if case else _SMALL_UNTIL)
        ):
            own = ranks.setdefault(word, [unseen] * 3)
            own[case] = min(own[case], rank)
        rows.setdefault(word, row)
    commonness = np.log(unseen / (np.array(list(ranks.values())) + 50)) / 3
    bits = class_bits(classes)
    in_classes = np.array([bits.get(word, 0) for word in ranks])[:, None] & [bit for bit, _ in classes] != 0
    traits = (
        _reduced(np.asarray(vectors.data)[[rows.get(word, 0) for word in ranks]]),
        commonness,
        3 * (commonness - commonness.max(axis=1, keepdims=True)),
        2 * in_classes,
    )
    return list(ranks), np.hstack(traits, dtype=np.float32)


def _reduced(vectors: Weights) -> Weights:
    """The principal components of their directions, half whitened."""
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    vectors -= vectors.mean(axis=0)
    spreads, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return np.asarray(vectors @ (axes[:, -_COMPONENTS:] / spreads[-_COMPONENTS:] ** 0.25) * 2.5)
