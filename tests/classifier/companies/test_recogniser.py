import random

import numpy as np
import pytest
from msgspec.structs import replace

from classifier.companies.recogniser import bundled_recogniser
from classifier.reading import Reader
from classifier.training.names.marked_text import ExampleMaker, Marked, Piece
from classifier.training.names.network import fit_network
from classifier.training.names.templates import Templates


def test_weights_that_do_not_fit_together_are_refused():
    whole = bundled_recogniser()
    with pytest.raises(ValueError, match="do not fit"):
        replace(whole, vectors=whole.vectors[:-1])


def test_a_fitted_network_finds_unseen_names_by_their_context(tagger):
    knowledge, words = tagger.model.knowledge, ["¶", "profit", "falls", "visit", "in", "spring"]
    maker = ExampleMaker(knowledge, words, random.Random(0))
    names = [f"Zor{a}{b}" for a in "aeiou" for b in "klmnprstvx"]
    texts = [Marked([Piece(name, True), Piece(" profit falls")], []) for name in names]
    texts += [Marked([Piece(f"visit {name} in spring")], []) for name in names]
    examples = list(map(maker.example, texts))
    recogniser = fit_network(words, np.eye(len(words), dtype=np.float32), lambda: examples, 15, 0)
    reader = Reader(knowledge, recogniser)
    assert [company.name for company in reader.read("Velmora profit falls", "").companies] == ["Velmora"]
    assert reader.read("visit Velmora in spring", "").companies == []


def test_every_written_line_fills_with_no_slot_left(tagger):
    templates = Templates(tagger.model.knowledge, ["Ann Lee"], ["Leeds"], random.Random(0))
    assert len(set(templates.lines)) > 3_000
    for line in templates.lines:
        title, body, _ = templates.fill(line)
        assert not set("@{}[]") & set(
            "".join(piece.text for piece in (*title, *body) if not piece.is_company)
        )
