import numpy as np
import pytest

from classifier.stages.formula import Formula
from classifier.taxonomy import Sector, Taxonomy

TAXONOMY = Taxonomy(
    tuple(Sector(id, id, id[0] if len(id) > 1 else None) for id in ["a", "a1", "a2", "b", "b1", "c"])
)
SIGNALS = {
    "bias": np.ones((1, 1)),
    "length": np.array([[2.0]]),
    "x": np.array([[0.5, 0.1, 0.4, 0.9, 0.3, -0.2]]),
}


@pytest.mark.parametrize(
    ("name", "level", "values"),
    [
        ("x", 1, [0.5, 0.9, -0.2]),
        ("x/best", 1, [0.9, 0.9, 0.9]),
        ("x/rival", 1, [0.9, 0.5, 0.9]),
        ("x/rival*length", 1, [1.8, 1.0, 1.8]),
        ("x/lead", 2, [-0.3, 0, 0]),
    ],
)
def test_an_input_is_a_signal_a_view_or_a_product(name, level, values):
    formula = Formula(TAXONOMY, np.equal(TAXONOMY.is_level_one, level == 1), {name: 1.0})
    assert formula.inputs(SIGNALS)[0, 0] == pytest.approx(values)


def test_each_sum_weighs_only_its_own_inputs():
    formula = Formula(TAXONOMY, TAXONOMY.is_level_one, {"x/best": 2.0, "bias": 1.0}, {"x": -1.0, "bias": 3.0})
    assert formula.log_odds(SIGNALS)[:, 0] == pytest.approx(np.array([[2.8, 2.8, 2.8], [2.5, 2.1, 3.2]]))
