import math

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from classifier.features.indexing import Run, TermIndex, fit_vocabulary
from classifier.features.lemmas import GAP, kept_lemmas
from classifier.features.terms import TermSpec

POWER, PLANT, FRUIT = 1, 2, 3
POWER_PLANT = POWER << 32 | PLANT
PLAIN = {"title_weight": 1, "lead_weight": 1, "bigram_weight": 1}


def run(*hashes):
    return Run(np.array(hashes, np.uint64), 0)


def terms(index, *hashes):
    return index.vocabulary.keys[index.matrix([run(*hashes)]).indices].tolist()


def test_a_word_counts_only_if_it_also_occurs_outside_a_bigram():
    vocabulary = fit_vocabulary([run(POWER, PLANT, 0, FRUIT)], TermSpec(), 1, 1)
    index = TermIndex(vocabulary, outside_bigrams=True)
    assert terms(index, POWER, PLANT) == [POWER_PLANT]
    assert terms(index, POWER, PLANT, FRUIT, PLANT) == [PLANT, FRUIT, POWER_PLANT]
    assert terms(index, POWER, 0, PLANT) == [POWER, PLANT]
    assert terms(TermIndex(vocabulary), POWER, PLANT) == [POWER, PLANT, POWER_PLANT]


def test_a_term_needs_enough_occurrences_and_enough_articles():
    runs = [run(POWER, POWER, PLANT, FRUIT, FRUIT, FRUIT), run(POWER, PLANT)]
    assert fit_vocabulary(runs, TermSpec(bigrams=False), min_count=3, min_articles=2).keys.tolist() == [POWER]


@pytest.mark.parametrize(
    ("weighting", "ratio"), [("plain-tfidf", 3 * math.log(4) / math.log(2)), ("binary", 1)]
)
def test_weights_follow_their_formula(weighting, ratio):
    runs = [run(POWER, POWER, POWER, PLANT), run(PLANT), run(FRUIT), run(FRUIT)]
    index = TermIndex(fit_vocabulary(runs, TermSpec(bigrams=False, weighting=weighting, **PLAIN), 1, 1))
    power, plant = index.matrix(runs[:1]).data
    assert (power / plant, power**2 + plant**2) == pytest.approx((ratio, 1))


def test_the_filter_keeps_content_words_and_company_endings():
    tagged = """Delta/PROPN/NNP/Delta Airlines/PROPN/NNPS/Airlines has/VERB/VBZ/have opened/VERB/VBN/open
        two/NUM/CD/two new/ADJ/JJ/new routes/NOUN/NNS/route to/ADP/IN/to Oslo/PROPN/NNP/Oslo ./PUNCT/./."""
    words, pos, tags, lemmas = map(list, zip(*(token.split("/") for token in tagged.split()), strict=True))
    document = Doc(spacy.blank("en").vocab, words, pos=pos, tags=tags, lemmas=lemmas)
    assert kept_lemmas(document) == ["airline", "open", "new", "route", GAP]
