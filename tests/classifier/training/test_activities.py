import pytest
from msgspec.structs import replace

from classifier.activities.finder import bundled_activities
from classifier.errors import InputError
from classifier.training.activities import fit_activities
from classifier.training.activity_examples import Example, parse_activities, written_examples


def test_every_labelled_party_is_in_its_example():
    examples = written_examples()
    assert len(examples) > 2000
    for example in examples:
        parties = {id for activity in example.activities for id in activity.roles}
        assert all(f"{{{id}}}" in example.title + example.text for id in parties), example


def test_a_misspelt_role_is_refused():
    with pytest.raises(InputError, match="unknown type or role"):
        parse_activities("layoff buyer=X")


def test_fitting_learns_a_new_wording_and_its_roles(tagger):
    lines = [
        *[("{X} snaffles {Y}", "", "acquisition buyer=X target=Y")] * 6,
        *[("{X} snaffled by {Y}", "", "acquisition buyer=Y target=X")] * 6,
        *[("{X} admires {Y}", "", ""), ("", "{X} declined to comment on it.", "")] * 6,
    ]
    model = fit_activities([Example(title, text, parse_activities(cell)) for title, text, cell in lines])
    passive, other = tagger.read([("Moderna snaffled by Pfizer", ""), ("Moderna admires Pfizer", "")])
    assert [tag.roles for tag in model.find(passive)] == [{"buyer": ("pfizer",), "target": ("moderna",)}]
    assert model.find(other) == ()


def test_weights_that_lack_a_role_are_refused():
    model = bundled_activities()
    model.check()
    with pytest.raises(ValueError, match="no roles or statuses"):
        replace(model, roles=model.statuses).check()
