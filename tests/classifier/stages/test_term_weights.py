import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array

from classifier.features.terms import count_terms, spell_term
from classifier.stages.batch import Item
from classifier.stages.term_weights import TermWeights

WORDS = ["oil", "prices", "bank", "airline", "the", "rose", "zzyzx", "."]
ARTICLES = st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def weights(tagger):
    shape, generator = (len(tagger.model.vocabulary.keys), 5), np.random.default_rng(0)
    cells = random_array(shape, density=0.4, rng=generator, data_sampler=generator.normal)
    matrix = csr_array(cells, dtype=np.float32)
    return matrix, TermWeights(matrix)


@given(ARTICLES)
def test_products_and_evidence_agree_with_scipy(tagger, weights, texts):
    (matrix, own), vocabulary = weights, tagger.model.vocabulary
    batch = tagger.model.batch(tagger.read([(text, "") for text in texts]))
    vectors = vocabulary.matrix(count_terms(reading.words, vocabulary.spec) for reading in batch.readings)
    assert own.products(batch) == pytest.approx((vectors @ matrix).toarray(), abs=1e-5)
    gains = vectors[[0]].toarray()[0] * matrix[:, [0]].toarray()[:, 0]
    best = spell_term(batch.readings[0].words, int(vocabulary.keys[gains.argmax()]))
    assert own.strongest(batch, 0, 0)[:1] == ([best] if gains.max() > 0 else [])


def test_weights_of_another_vocabulary_are_refused(tagger):
    with pytest.raises(ValueError, match="do not fit"):
        TermWeights(csr_array((3, 5), dtype=np.float32)).products(next(tagger.model.batches([Item("")])))
