import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from classifier.training.measures import indicator
from classifier.training.sampling import balanced_pool, permuted_set, random_pool


def test_articles_collected_for_a_rare_label_count_for_a_common_one():
    y = indicator(["ab"] * 4 + ["a"] * 100, "ab")
    assert y[balanced_pool(y, 8)].sum(axis=0).tolist() == [8, 4]


@given(arrays(bool, (30, 4), elements=st.booleans()), st.integers(1, 20))
def test_every_label_gets_its_quota(y, each):
    assert (y[balanced_pool(y, each)].sum(axis=0) >= np.minimum(each, y.sum(axis=0))).all()


def test_a_permuted_set_has_the_same_shares_under_other_labels():
    y = indicator(["a"] * 600 + ["b"] * 300 + ["c"] * 100, "abc")
    counts = {tuple(y[permuted_set(y, 100, seed)].sum(axis=0)) for seed in range(30)}
    assert len(counts) == 6
    assert {tuple(sorted(found)) for found in counts} == {(10, 30, 60)}


def test_a_random_pool_is_repeatable_and_has_no_duplicates():
    assert random_pool(50, 20, seed=1).tolist() == sorted(set(random_pool(50, 20, seed=1)))
    assert random_pool(50, 20, seed=1).tolist() != random_pool(50, 20, seed=2).tolist()
