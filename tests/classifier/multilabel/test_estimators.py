import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from classifier.errors import InputError
from classifier.multilabel.catalogue import METHODS, build
from classifier.multilabel.learners import LEARNERS
from classifier.training.measures import jaccard

TRANSFORMATIONS = ["binary", "label-combination", "ranking"]
LABELS = ["a.x", "a.y", "b"]
QUICK = {"stacking": {"folds": 2}, "blend": {"folds": 2}, "adaboost": {"rounds": 2}}


def inapplicable(estimator):
    if type(estimator).__name__ in ("LabelCombination", "RankingThreshold", "PcaTree", "Blend"):
        return {"check_classifier_multioutput": "the labels given are not the probabilities rounded"}
    return {}


@parametrize_with_checks(
    [method(**QUICK.get(name, {})) for name, method in METHODS.items()]
    + [METHODS[name](LEARNERS["sgd"]()) for name in TRANSFORMATIONS],
    expected_failed_checks=inapplicable,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def examples(rows, seed):
    """Each label has its own four features; a last one is always there."""
    random = np.random.default_rng(seed)
    y = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [0, 0, 0]])[random.integers(5, size=rows)]
    x = np.hstack([y.repeat(4, axis=1), np.ones((rows, 1))]) * random.uniform(0.8, 1, (rows, 13))
    return sparse.csr_array(x), y


@pytest.mark.parametrize(
    "spec",
    [*METHODS, *({"method": m, "learner": name} for m in TRANSFORMATIONS[:2] for name in LEARNERS)],
    ids=str,
)
def test_every_method_and_learner_learns_from_sparse_rows(spec):
    x, y = examples(100, seed=1)
    assert jaccard(y == 1, build(spec, LABELS).fit(*examples(200, seed=0)).predict(x) == 1) > 0.85


@pytest.mark.parametrize("spec", [*METHODS, {"method": "binary", "learner": "knn"}], ids=str)
def test_labels_that_are_always_or_never_there_and_empty_rows(spec):
    x = sparse.csr_array([[1.0, 0], [0, 1], [1, 1], [0, 0]])
    y = np.array([[1, 0, 0]] * 4)
    assert build(spec, LABELS).fit(x, y).predict(x).tolist() == y.tolist()


@pytest.mark.parametrize("method", TRANSFORMATIONS)
def test_updates_learn_a_label_that_the_first_batch_lacked(method):
    x, y = examples(300, seed=0)
    early = y[:, 1] == 0
    model = build({"method": method, "learner": "bernoulli-bayes"}, LABELS).partial_fit(x[early], y[early])
    assert not model.predict(x)[:, 1].any()
    assert model.partial_fit(x[~early], y[~early]).predict(x).tolist() == y.tolist()
    assert not hasattr(build({"method": method, "learner": "tree"}, LABELS), "partial_fit")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"method": "binary", "learner": "svn"}, "no learner 'svn'"),
        ({"method": "binary", "learner": {"name": "svm", "c": 1}}, "svm has no option 'c'"),
        ({"method": "top-down", "base": {"learner": "svm"}}, "`method` must be one of"),
        ({"method": "pruned-sets", "min_rows": 0}, "whole number above 0"),
        ({"method": "ranking", "threshold": 75}, "at most 1"),
        ({"method": "kernel-ridge", "gamma": "big"}, "must be a number"),
    ],
)
def test_a_bad_spec_names_its_fault(spec, message):
    with pytest.raises(InputError, match=message):
        build(spec, LABELS)
