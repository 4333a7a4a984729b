import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import metrics

from classifier.training.measures import bootstrap, indicator, measure, partial_credit


def test_a_worked_example():
    truth, predicted = indicator(["ab", "a", "", "a"], "abc"), indicator(["a", "ac", "", "a"], "abc")
    assert measure(truth, predicted) == pytest.approx(
        {
            **dict.fromkeys(["micro_precision", "micro_recall", "micro_f1"], 3 / 4),
            **dict.fromkeys(["macro_precision", "macro_recall", "macro_f1"], 1 / 3),
            "jaccard": (0.5 + 0.5 + 1 + 1) / 4,
            "hamming_loss": 2 / 12,
            "zero_one_loss": 2 / 4,
        }
    )


@given(arrays(bool, (2, 6, 3), elements=st.booleans(), fill=st.nothing()))
def test_averages_agree_with_scikit_learn(pair):
    truth, predicted = pair
    truth[0] = True
    ours = measure(truth, predicted)
    for average in ("micro", "macro"):
        theirs = metrics.precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)
        assert [ours[f"{average}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
            theirs[:3]
        )


def test_a_label_that_nobody_uses_does_not_lower_the_macro_average():
    assert measure(indicator(["a"], "ab"), indicator(["a"], "ab"))["macro_f1"] == 1


def test_the_interval_is_as_wide_as_theory_says():
    truth = np.ones((400, 1), bool)
    predicted = np.arange(400)[:, None] < 200
    assert bootstrap(truth, predicted)["micro_recall"] == pytest.approx((0.451, 0.549), abs=0.01)


def test_a_sibling_earns_half_and_a_stranger_nothing():
    truth, predicted = indicator(["a", "a"], "abc"), indicator(["bc", "a"], "abc")
    assert partial_credit(truth, predicted, ["x", "x", "y"]) == pytest.approx(
        {"precision": 1.5 / 3, "recall": 1.5 / 2, "f1": 0.6}
    )
