"""A short, seeded run of every fuzz target, so that none falls out of step with its parser."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.fuzz.target import areas, targets_of

TARGETS = {name: target for area in areas() for name, target in targets_of(area).items()}


@st.composite
def damaged(draw, target):
    content = draw(st.sampled_from(target.seeds))
    pieces = st.binary(max_size=3) | st.sampled_from(target.words or (b"",))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(pieces) + content[start + draw(st.integers(0, 8)) :]
    return content


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_a_parser_keeps_its_promises_on_damaged_input(target):
    def check(content):
        target.check(content)

    test = given(damaged(target))(check)
    for seed in target.seeds:
        test = example(seed)(test)
    test()
