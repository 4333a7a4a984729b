import numpy as np
from msgspec.structs import replace

from classifier.stages.batch import Item
from classifier.starter.cache import starter_model
from classifier.starter.sources import starter_briefs
from classifier.training import combination
from classifier.training.combination import Example, Part, fit_combination
from classifier.training.measures import measure


def test_a_vague_label_goes_to_the_likeliest_sector_and_says_nothing_of_the_others():
    model = starter_model()
    example = Example(Item("Tesco opens more supermarkets"), [["media", "retail"]], ["chemicals"])
    part, columns = Part.of(model, [example], 1), model.taxonomy.columns
    assert np.array(model.taxonomy.ids)[part.truth[0]].tolist() == ["retail"]
    unknown = {id for id in columns if not part.known[0, columns[id]]}
    assert {id.partition(".")[0] for id in unknown} == {"media", "chemicals", "retail"}
    assert "retail" not in unknown


def test_fitting_from_nothing_tags_well_and_keeps_to_the_limit_on_noise_at_each_length(monkeypatch):
    monkeypatch.setattr(combination, "_FEWEST_QUIET", 50)
    model, briefs = starter_model(), [brief for brief in starter_briefs("dev") if brief.text]
    parts = [
        Part.of(
            model, [Example(Item(b.title, b.text[:length]), [[id] for id in b.labels]) for b in briefs], 1
        )
        for length in (0, None)
    ]
    blank = replace(model.combination, industry={}, level_one={}, level_two={})
    fitted = fit_combination(model, blank, parts)
    for part in parts:
        chosen = fitted.decide(model.stages, part.batch).chosen
        assert chosen[~part.has_sector[:, 0]].any(axis=1).mean() <= 2 * combination.MOST_NOISE
    assert measure(part.truth, chosen)["micro_f1"] > 0.8


def test_the_starters_svms_are_calibrated_on_briefs_that_chose_nothing():
    model = starter_model()
    examples = [Example(Item(b.title, b.text), [[id] for id in b.labels]) for b in starter_briefs("test")]
    part = Part.of(model, examples, 1)
    assert 0.8 < model.stages["svm"].scores(part.batch).sum() / part.truth.sum() < 1.2
