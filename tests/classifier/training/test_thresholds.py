import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from classifier.training.thresholds import (
    global_threshold,
    label_thresholds,
    objective_value,
    smooth_thresholds,
)

OBJECTIVES = ["micro-f1", "macro-f1", "jaccard"]
SCORES = np.array([[0.9, 0.3], [0.7, 0.1], [0.5, 0.3], [0.1, 0.1]])
TRUTH = np.array([[1, 1], [1, 0], [0, 1], [0, 0]], bool)


def test_the_global_threshold_is_the_best_single_cut():
    assert global_threshold(SCORES, TRUTH, "micro-f1") == pytest.approx(0.2)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_each_label_gets_its_own_cut_unless_it_is_too_rare(objective):
    assert label_thresholds(SCORES, TRUTH, objective, min_positives=2) == pytest.approx([0.6, 0.2])
    assert label_thresholds(SCORES, TRUTH, objective, min_positives=3) == pytest.approx([0.2, 0.2])


@given(
    arrays(float, (12, 3), elements=st.integers(0, 10).map(lambda n: n / 10)),
    arrays(bool, (12, 3), elements=st.booleans()),
    st.sampled_from(OBJECTIVES),
)
def test_tuning_each_label_never_does_worse_than_one_threshold(scores, truth, objective):
    one, each = global_threshold(scores, truth, objective), label_thresholds(scores, truth, objective)
    assert (
        objective_value(truth, scores >= each, objective)
        >= objective_value(truth, scores >= one, objective) - 1e-9
    )


def test_smooth_thresholds_are_half_the_attainable_f1():
    random = np.random.default_rng(0)
    probabilities = random.random((20_000, 2))
    # With uniform calibrated scores, F1 at t is (1 - t²) / (1.5 - t), which peaks at t = 0.382.
    assert smooth_thresholds(probabilities, random.random((20_000, 2)) < probabilities) == pytest.approx(
        0.382, abs=0.01
    )
