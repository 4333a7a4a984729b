"""Text with its companies marked, and the example that it makes for the recogniser."""

import random
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from classifier.companies.descriptors import DescriptorFinder
from classifier.companies.finder import word_classes
from classifier.companies.inputs import UNSEEN, inputs_of
from classifier.companies.known import BRAND, CLEAR, OBSCURE, KnownName, known_names
from classifier.companies.recogniser import FIRST, INNER, LAST, ONLY, OUTSIDE
from classifier.english.words import STOP_WORDS
from classifier.knowledge import Knowledge
from classifier.text.tokens import PARAGRAPH
from classifier.text.words import SHAPES, Words, WordTable
from classifier.training.names.network import UNKNOWN, Example

#: How often a company's spelling is hidden from the recogniser, so that it learns to find firms never seen.
_HIDDEN_PROMINENT, _HIDDEN_OBSCURE = 0.15, 0.5
#: How often an uncommon capitalised word loses its vector, in a company's name and elsewhere.
_UNSEEN_COMPANY, _UNSEEN_OTHER, _COMMON_ROWS = 0.15, 0.05, 8_000


class Piece(NamedTuple):
    text: str
    #: None where nobody has said.
    is_company: bool | None = False


class Marked(NamedTuple):
    title: Sequence[Piece]
    body: Sequence[Piece]
    #: Whoever marked it passed over some companies, so a known name that is not marked says nothing.
    partial: bool = False


def title_case(pieces: Sequence[Piece], small_stop_words: bool) -> list[Piece]:
    def capitalised(word: str) -> str:
        keep = (
            not word.islower()
            or word.startswith(("'", "’"))
            or (small_stop_words and len(word) < 4 and word in STOP_WORDS)
        )
        return word if keep else "-".join(part[:1].upper() + part[1:] for part in word.split("-"))

    return [
        piece if piece.is_company else piece._replace(text=" ".join(map(capitalised, piece.text.split(" "))))
        for piece in pieces
    ]


class ExampleMaker:
    def __init__(self, knowledge: Knowledge, words: Sequence[str], chance: random.Random) -> None:
        self._knowledge, self._chance = knowledge, chance
        self._descriptors = DescriptorFinder(knowledge.lexicon)
        rows = {word: row for row, word in enumerate(words, 1)}
        self._table = WordTable(word_classes(knowledge), rows)

    def example(self, marked: Marked) -> Example:
        title, body = ("".join(piece.text for piece in part) for part in marked[:2])
        words = self._table.read(title, body)
        labels = _labels(words, [*marked.title, *marked.body])
        known, hidden = [], dict[str, bool]()
        for name in known_names(self._knowledge, words):
            own = labels[name.start : name.end]
            if (own > OUTSIDE).all():
                share = _HIDDEN_PROMINENT if name.company.prominent else _HIDDEN_OBSCURE
                if hidden.setdefault(name.company.id, self._chance.random() < share):
                    continue
            elif _says_nothing(name, marked):
                own[own == OUTSIDE] = UNKNOWN
            known.append(name)
        inputs = inputs_of(words, known, self._descriptors.find(words), fitting=True)
        for position in inputs.candidates:
            share = _UNSEEN_COMPANY if labels[position] > OUTSIDE else _UNSEEN_OTHER
            if words.forms[position] // SHAPES > _COMMON_ROWS and self._chance.random() < share:
                inputs.rows[inputs.slots == position] = UNSEEN
        return Example(inputs, labels[inputs.candidates])


def _says_nothing(name: KnownName, marked: Marked) -> bool:
    """A product counts as its maker by rule, so the recogniser need not learn either answer."""
    return name.kind == BRAND or (marked.partial and name.kind in (CLEAR, OBSCURE))


def _labels(words: Words, pieces: Sequence[Piece]) -> np.ndarray:
    """Tokens and pieces are lined up by counting the characters that are not white space."""
    tokens = words.tokens
    ends = list(accumulate(0 if token == PARAGRAPH else len(token) for token in tokens))
    labels, offset = np.full(len(tokens), OUTSIDE), 0
    for piece in pieces:
        length = len("".join(piece.text.replace("--", "-").split()))
        start, end = bisect_left(ends, offset + 1), bisect_left(ends, offset + length) + 1
        offset += length
        if piece.is_company is None and length:
            labels[start:end] = UNKNOWN
        elif piece.is_company:
            start += words.folded[start] == "the"
            end -= end > start + 1 and tokens[end - 1] in ".,'’"
            labels[start:end] = [FIRST, *[INNER] * (end - start - 2), LAST] if end > start + 1 else ONLY
    return labels
