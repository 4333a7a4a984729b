"""The thesis's equations 10 to 15 and its two combinations, on examples worked by hand."""

import numpy as np
import pytest

from classifier.features.terms import TermSpec, Vocabulary
from classifier.knowledge import Company, Knowledge, Lexicon
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.stages.combine import Pipeline, Union
from classifier.stages.rote import RoteStage
from tests.support.taxonomies import taxonomy_of

TAXONOMY = taxonomy_of(["cars", "chips"])
KNOWLEDGE = Knowledge.compile(
    [
        Company("alphex", "Alphex", sectors={"cars": 0.8, "chips": 0.2}, descriptors={"carmaker": 1}),
        Company("betron", "Betron", sectors={"chips": 1}, descriptors={"carmaker": 0.5, "chipmaker": 0.5}),
        Company("rarex", "Rarex", sectors={"cars": 1}, support=2),
    ],
    Lexicon(agents=("carmaker", "chipmaker")),
    {"carmaker": {"cars": 0.9, "chips": 0.1}, "chipmaker": {"chips": 1}},
)


def batch(*texts):
    vocabulary = Vocabulary(TermSpec(), np.ones(1, np.uint64), np.ones(1, np.float32))
    model = Model(
        taxonomy=TAXONOMY, knowledge=KNOWLEDGE, vocabulary=vocabulary, stages={}, combination=Union(())
    )
    return next(model.batches(Item("", text) for text in texts))


def rote(variant, threshold=0.5, **options):
    return RoteStage(np.full(2, threshold), variant, salience=False, **options)


@pytest.mark.parametrize(
    ("variant", "cars"),
    [
        ("name", (0.8 + 0) / 2),
        ("descriptor", 0.9),
        ("name+desc", (0.8 + 0 + 0.9) / 3),
        ("name~desc", (0.9 + 0.45) / 2),
        ("name+name~desc", (0.9 + 0.45 + 0.8 + 0) / 4),
    ],
)
def test_each_variant_follows_its_equation(variant, cars):
    articles = batch("Alphex met Betron and Rarex. Alphex sells to carmakers.")
    assert rote(variant).scores(articles)[0] == pytest.approx([cars, 1 - cars])


def test_the_garbage_threshold_drops_rare_companies():
    assert rote("name").scores(batch("Rarex grew.")).tolist() == [[0, 0]]
    assert rote("name", garbage_threshold=2).scores(batch("Rarex grew.")).tolist() == [[1, 0]]


def test_a_pipeline_takes_the_first_answer_and_a_union_takes_all():
    stages = {"name": rote("name"), "descriptor": rote("descriptor")}
    articles = batch("Betron sells to carmakers.", "Demand from carmakers fell.", "Nothing happened.")
    assert Pipeline(("name", "descriptor")).decide(stages, articles).chosen.tolist() == [
        [0, 1],
        [1, 0],
        [0, 0],
    ]
    assert Union(("name", "descriptor")).decide(stages, articles).chosen.tolist() == [[1, 1], [1, 0], [0, 0]]
