import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from classifier.evaluation.scorecard import calibration_bins
from classifier.stages.calibration import rival_margins
from classifier.training import linear
from classifier.training.linear import fit_linear
from classifier.training.measures import measure
from classifier.training.sampling import stratified_folds


def problem(rows, seed, strength=0.6):
    """Four labels, each of which makes five of sixty terms likelier."""
    random = np.random.default_rng(seed)
    y = random.random((rows, 4)) < [0.4, 0.2, 0.1, 0.05]
    chances = np.full((rows, 60), 0.08)
    chances[:, :20] += strength * np.repeat(y, 5, axis=1)
    return normalize(sparse.csr_matrix(random.random((rows, 60)) < chances, dtype=float)), y


def quality(fit, x, y):
    return measure(y, fit.probabilities(x) >= fit.thresholds)["macro_f1"]


def test_scores_on_new_data_are_calibrated_probabilities():
    fit = fit_linear(*problem(2000, 0, strength=0.3))
    x, y = problem(5000, 1, strength=0.3)
    bins = calibration_bins(fit.probabilities(x).ravel(), y.ravel())
    assert np.average([abs(b.score - b.share) for b in bins], weights=[b.cases for b in bins]) < 0.03


def test_learning_from_the_hardest_negatives_loses_nothing(monkeypatch):
    monkeypatch.setattr(linear, "HARD_NEGATIVES", 3000)
    whole = quality(fit_linear(*problem(3000, 0)), *problem(3000, 1))
    monkeypatch.setattr(linear, "HARD_NEGATIVES", 300)
    assert quality(fit_linear(*problem(3000, 0)), *problem(3000, 1)) > whole - 0.02 > 0.7


@pytest.mark.parametrize("hidden_by", ["known", "sample_weight"])
def test_unknown_and_weightless_labels_teach_nothing(hidden_by):
    x, y = problem(1500, 0)
    trusted = np.arange(1500) % 3 == 0
    y[~trusted] = False
    hiding = np.tile(trusted[:, None], 4) if hidden_by == "known" else trusted * 1.0
    fit, (x_new, y_new) = fit_linear(x, y, **{hidden_by: hiding}), problem(1000, 1)
    assert quality(fit, x_new, y_new) > 0.7
    assert fit.probabilities(x_new).mean() == pytest.approx(y_new.mean(), abs=0.03)


def test_labels_that_are_never_or_always_given_stay_so():
    x, y = problem(100, 0)
    y[:, 0], y[:, 1] = True, False
    fit = fit_linear(x, y)
    assert (fit.probabilities(x) >= fit.thresholds)[:, :2].mean(axis=0).tolist() == [1, 0]


def test_a_labels_name_counts_as_an_example():
    x, y = problem(100, 0)
    x.resize(100, 61)
    names = sparse.csr_matrix(([1.0], ([3], [60])), shape=(4, 61))
    assert fit_linear(x, y, names=names).weights[60].toarray().astype(bool).tolist() == [[0, 0, 0, 1]]


def test_folds_share_out_every_label_even_when_the_corpus_is_sorted():
    y = np.repeat(np.eye(2, dtype=bool), [5, 50], axis=0)
    assert sorted(stratified_folds(y, 5)[:5]) == [0, 1, 2, 3, 4]


def test_a_rival_is_the_best_other_label_of_the_same_level():
    rivals = rival_margins(np.array([[1.0, -0.5, 0.25, 0.75]]), np.array([0, 0, 0, 1]))
    assert rivals.tolist() == [[0.25, 1, 1, 0]]


def test_held_out_scores_do_not_flatter_random_labels(monkeypatch):
    monkeypatch.setattr(linear, "HARD_NEGATIVES", 100)
    random = np.random.default_rng(0)
    x = normalize(sparse.csr_matrix(random.random((1500, 2000)) < 0.01, dtype=float))
    y = random.random((1500, 8)) < 0.03
    assert roc_auc_score(y, fit_linear(x, y).held_out) < 0.55
