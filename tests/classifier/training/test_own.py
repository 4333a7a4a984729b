from dataclasses import replace
from datetime import UTC, datetime

import pytest

from classifier.corpus import Document
from classifier.errors import InputError
from classifier.model.file import Model
from classifier.starter.cache import starter_model
from classifier.tagger import Tagger
from classifier.taxonomy import Sector, Taxonomy
from classifier.training import default, vectors
from classifier.training.own import train_model
from classifier.training.stored_articles import anchors, stored_corpus
from tests.support.corpora import articles, tagged_ids

EXPECTED = [{"Energy", "Energy > Solar"}, {"Energy", "Energy > Wind"}, {"Food"}, set()]


@pytest.fixture(scope="module")
def starter():
    return starter_model()


@pytest.fixture(scope="module")
def model(starter):
    return Model.from_bytes(train_model(articles(80), starter=starter).model.to_bytes())


def test_a_saved_model_tags_new_articles_at_both_levels(model):
    assert tagged_ids(Tagger(model), articles(4, seed=1)) == EXPECTED
    (sector,) = Tagger(model).tag("News", articles(4, seed=1)[2].text).sectors
    assert any("Crumbwell" in words for words in sector.evidence)


def test_the_model_carries_what_it_takes_to_train_it_again(model, starter):
    assert stored_corpus(model) == articles(80)
    assert {document.labels for document in anchors(model)} == {d.labels for d in articles(4)}
    assert train_model(stored_corpus(model), model.taxonomy, starter=starter).model.version == model.version


def test_the_starters_knowledge_reaches_companies_that_the_corpus_never_names(starter):
    makers = {
        "wheels": "Toyota Volkswagen Renault Nissan Honda",
        "pills": "Pfizer Novartis Sanofi Roche AstraZeneca",
    }
    corpus = [
        Document(f"{name}{verb}", f"{name} {verb} forecast", f"{name} {verb} its forecast.", (label,))
        for label, names in makers.items()
        for name in names.split()
        for verb in ("lifts", "cuts")
    ]
    tagger = Tagger(train_model(corpus, starter=starter).model)
    new = [
        Document(name, f"{name} cuts forecast", f"{name} cuts its forecast.")
        for name in ("Stellantis", "AbbVie")
    ]
    assert tagged_ids(tagger, new) == [{"wheels"}, {"pills"}]


def test_a_large_corpus_is_read_in_parts_with_a_sampled_vocabulary(starter, monkeypatch):
    monkeypatch.setattr(default, "MOST_WITH_BACKGROUND", 50)
    monkeypatch.setattr(default, "VOCABULARY_SAMPLE", 40)
    monkeypatch.setattr(vectors, "_ARTICLES_A_TASK", 30)
    large = train_model(articles(200), starter=starter, store_articles=False).model
    assert tagged_ids(Tagger(large), articles(4, seed=1)) == EXPECTED
    assert not large.attachments


def test_an_articles_weight_halves_in_three_years_down_to_a_quarter():
    years = [1990, 2023, 2126, *[2026] * 30]
    dated = [Document("", "", "", published=datetime(year, 1, 1, tzinfo=UTC)) for year in years]
    weights = default.recency([*dated, Document("", "", "")])
    assert weights[:4] / weights[-1] == pytest.approx([0.25, 0.5, 1, 1], abs=0.001)


def test_a_rare_label_is_kept_and_reported(starter):
    trained = train_model(
        [*articles(40), Document("x", "Tin", "Tin smelter opens.", ("Tin",))], starter=starter
    )
    assert trained.rare_labels == {"Tin": 1}
    assert "Tin" in trained.model.taxonomy


@pytest.mark.parametrize(
    ("corpus", "taxonomy", "message"),
    [
        (articles(4), None, "at least 10"),
        ([Document("", "", "17", (str(n % 2),)) for n in range(12)], None, "share no words"),
        ([replace(d, labels=("a",)) for d in articles(12)], None, "the same labels"),
        (articles(12), Taxonomy((Sector("Food", "Food"),)), "lacks these labels.*Energy"),
    ],
)
def test_a_corpus_that_cannot_teach_is_refused(starter, corpus, taxonomy, message):
    with pytest.raises(InputError, match=message):
        train_model(corpus, taxonomy, starter=starter)
