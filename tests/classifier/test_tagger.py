import numpy as np
import pytest

from classifier import Tagger
from classifier.errors import InputError
from classifier.fingerprint import REPRINT_DISTANCE, distance
from classifier.model.file import Model
from classifier.starter.sources import starter_briefs
from classifier.tagger import Item, uncertainty

VOLVO = (
    "Volvo Cars to cut 3,000 jobs",
    "Volvo Cars will cut 3,000 jobs as demand for its SUVs slows, the Swedish carmaker said on Monday.",
)


def test_a_sector_carries_its_score_stages_and_evidence(tagger):
    first, second = tagger.tag(*VOLVO).sectors[:2]
    assert (first.id, first.level, second.id, second.level) == ("automotive", 1, "automotive.cars", 2)
    assert first.score >= second.score > 0.5
    assert {"rote", "svm"} <= set(first.stages)
    assert {"Volvo Cars", "Swedish carmaker"} <= set(first.evidence)


@pytest.mark.parametrize(
    "article",
    [
        ("", ""),
        (
            "Rovers win the cup",
            "A late goal gave the visitors a 2-1 victory as the striker headed in a corner.",
        ),
        ("Inflation slows", "Consumer prices rose 2.1% in May, and the central bank may cut interest rates."),
        ("Senate passes bill", "Lawmakers voted 52 to 48 for the immigration bill after a night of debate."),
    ],
)
def test_it_stays_silent_on_what_is_not_sector_news(tagger, article):
    assert tagger.tag(*article).sectors == ()


def test_quality_on_the_separately_written_briefs(tagger):
    briefs = starter_briefs("test")
    taggings = tagger.tag_many((brief.title, brief.text) for brief in briefs)
    said = [{sector.id for sector in tagging.sectors if sector.level == 2} for tagging in taggings]
    hits = sum(len(ids & set(brief.labels)) for ids, brief in zip(said, briefs, strict=True))
    assert 2 * hits / (sum(map(len, said)) + sum(len(brief.labels) for brief in briefs)) >= 0.75
    for tagging in taggings:
        ids = {sector.id for sector in tagging.sectors}
        assert all(s.stages and s.evidence and s.id.partition(".")[0] in ids for s in tagging.sectors)


def test_a_batch_gives_the_same_answers_as_one_by_one(tagger):
    articles = [(brief.title, brief.text) for brief in starter_briefs("dev")[::7]] + [("", "")]
    assert tagger.tag_many(articles) == [tagger.tag(*article) for article in articles]


def test_reprints_have_near_equal_fingerprints(tagger):
    briefs = starter_briefs("dev")
    text, other = (" ".join(brief.text for brief in part) for part in (briefs[:10], briefs[10:20]))
    original = tagger.tag("A headline", text).fingerprint
    assert (
        distance(original, tagger.tag("Another", f"LONDON (Wire) - {text} Reporting by staff.").fingerprint)
        <= REPRINT_DISTANCE
    )
    assert distance(original, tagger.tag("A headline", other).fingerprint) > 2 * REPRINT_DISTANCE


def test_a_saved_model_gives_the_same_version_and_answers(tagger, tmp_path):
    (path := tmp_path / "model").write_bytes(tagger.model.to_bytes())
    loaded = Tagger.load(path)
    assert (loaded.version, loaded.tag(*VOLVO)) == (tagger.version, tagger.tag(*VOLVO))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-10], "corrupt"),
        (lambda content: content[:16] + b"\x63" + content[17:], "format 99"),
        (lambda content: b"\x80\x04pickle", "not a Sectorwire model"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_with_the_cause(tagger, damage, cause):
    with pytest.raises(InputError, match=cause):
        Model.from_bytes(damage(tagger.model.to_bytes()))


def test_a_spacy_pipeline_adds_names(tagger, tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Velmora"}])
    pipeline.to_disk(tmp_path)
    text = "They flew from Velmora to Paris."
    assert tagger.tag("", text).companies == ()
    assert [c.name for c in Tagger(tagger.model, str(tmp_path)).tag("", text).companies] == ["Velmora"]


def test_a_foreign_article_gets_the_sectors_of_the_company_that_it_is_about(tagger):
    about = Item("Volkswagen streicht Stellen", "Volkswagen will in Emden 400 Stellen streichen.", "de")
    other = Item("Die Bank im Park", "Der Bus fährt am Hotel vorbei.", "de")
    first, english, last = tagger.tag_many([about, ("Tesco opens more supermarkets", ""), other])
    assert (first.sectors[0].id, first.sectors[0].stages) == ("automotive", ("rote",))
    assert [company.id for company in first.companies] == ["volkswagen"]
    assert (english.sectors[0].id, last.sectors, last.companies) == ("retail", (), ())


def test_uncertainty_is_highest_at_the_threshold():
    scores, levels = np.array([[0.3, 0], [0.5, 0], [0.15, 0], [1, 0.6], [1, 0]]), np.array([True, False])
    assert uncertainty(scores, np.array([0.3, 0.6]), levels) == pytest.approx([1, 5 / 7, 0.5, 0.6, 0])


@pytest.mark.parametrize("headline", ["{} to cut 9,000 jobs", "{} thinks again", "What next for {}?"])
def test_a_headline_about_a_known_company_gets_its_sector_whatever_the_other_words(tagger, headline):
    firms = {"Tesco": "retail", "Pfizer": "pharma-biotech", "Volkswagen": "automotive", "HSBC": "banking"}
    for name, sector in firms.items():
        assert sector in {found.id for found in tagger.tag(headline.format(name)).sectors}, name


def test_a_company_in_several_sectors_is_as_much_a_headlines_subject(tagger):
    assert tagger.tag("Amazon to cut 14,000 jobs").sectors[0].id == "retail"
    assert tagger.tag("Unilever to cut 9,000 jobs").sectors[0].id == "consumer-goods"


def test_pairs_may_be_lists_as_from_json(tagger):
    pairs = [["Ford to cut 4,000 jobs", "The carmaker blamed weak demand."]]
    assert tagger.read(pairs)[0].companies[0].id == tagger.tag_many(pairs)[0].companies[0].id == "ford"
