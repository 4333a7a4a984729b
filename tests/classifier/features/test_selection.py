import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_selection import SelectKBest

from classifier.features.selection import EntropyFilter, bi_normal_separation, information_gain, label_entropy

# The terms: in just the positives, in half of each class, in one positive, in none.
X = sparse.csr_matrix([[3, 1, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]])
Y = [1, 1, 0, 0]


def test_information_gain_is_the_entropy_that_a_term_removes():
    assert information_gain(X, Y) == pytest.approx([1, 0, 1 - 0.75 * 0.9183, 0], abs=1e-4)


def test_bi_normal_separation_bounds_the_rates():
    assert bi_normal_separation(X, Y) == pytest.approx([2 * 3.2905, 0, 3.2905, 0], abs=1e-3)


@pytest.mark.parametrize("scores", [information_gain, bi_normal_separation])
def test_scores_drive_scikit_learns_selector(scores):
    assert SelectKBest(scores, k=2).fit(X, Y).get_support().tolist() == [True, False, True, False]


def test_entropy_filtering_drops_terms_spread_over_the_labels():
    x, y = sparse.csr_matrix([[1, 1, 1], [1, 1, 0], [1, 0, 0], [1, 0, 0]]), np.eye(4)
    assert label_entropy(x, y) == pytest.approx([2, 1, 0])
    assert EntropyFilter(1.5).fit(x, y).get_support().tolist() == [False, True, True]
    assert EntropyFilter([2.5, 0.5, 0.5]).fit(x, y).get_support().tolist() == [True, False, True]
