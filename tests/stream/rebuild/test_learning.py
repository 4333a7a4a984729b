"""What a rebuild learns, from the topics to the live model."""

import random

import pytest

from classifier.errors import InputError, SectorwireError
from classifier.starter.sources import starter_briefs
from stream.archive import correct, open_archive
from stream.models.pipelines import fetch_pipeline
from stream.rebuild import collecting, promotion
from stream.rebuild.batches import decide
from stream.rebuild.evidence import Evidence
from stream.rebuild.outcome import history
from stream.records.event import FeedRef
from stream.records.label import withdrawal_message
from stream.settings import load_settings
from stream.settings.kept import changing_kept
from stream.topics import open_topics
from tests.support import corpora
from tests.support.learning import FIVE, NAME_ONLY, THREE, Home, about, correct_all, varied_briefs


def test_five_labels_and_three_descriptions_teach_a_name(backend):
    home = Home(backend)
    assert home.sectors_by_name("Zorvex") == home.sectors_by_name("Tatravia") == set()
    home.teach_company("Zorvex", "pharma-biotech")
    home.stream(about("Tatravia", THREE))
    outcome = home.rebuild()

    assert outcome.result == "promoted"
    assert {company.name for company in outcome.changes.new_companies} == {"Zorvex", "Tatravia"}
    assert "pharma-biotech" in home.sectors_by_name("Zorvex")
    assert "automotive" in home.sectors_by_name("Tatravia")
    assert home.sectors_by_name("Quillon") == set()
    (company,) = home.tag(*about("Tatravia", [NAME_ONLY])[0]).companies
    assert (company.id, company.known) == ("tatravia", True)

    assert home.rebuild().result == "unchanged"
    assert [o.result for o in history(home.settings.home)] == ["unchanged", "promoted"]
    assert [entry.version for entry in home.store.entries()] == [outcome.version]


def test_spacy_reads_what_came_while_it_was_missing_and_finds_a_new_descriptor(home, caplog, tmp_path):
    try:
        fetch_pipeline("en_core_web_sm")
    except SectorwireError as error:
        pytest.skip(str(error))
    home.change(rebuild_spacy=str(tmp_path / "absent"))
    home.teach_company("Kestrel Vale", "insurance")
    home.stream(about("Tatravia", THREE))
    home.stream(
        [
            ("Prices rise", "On Monday the harmonica maker Heineken said that prices would go up again."),
            ("A new boss", "Carlsberg, the Danish harmonica maker, has chosen a new chief executive."),
            ("Talks end", "Investors were told by the harmonica producer Heineken that the talks had ended."),
        ]
    )
    assert home.rebuild().result == "promoted"
    assert "learning without spaCy" in caplog.text
    home.change(rebuild_spacy="en_core_web_sm")
    outcome = home.rebuild()
    assert (outcome.counts["read_by_spacy"], home.rebuild().counts["read_by_spacy"]) == (11, 0)
    assert outcome.changes.new_descriptors == ("harmonica",)
    assert "food-drink" in home.model().knowledge.descriptors["harmonica"]
    assert home.tag("", "The harmonica maker Brodilo has a new home.").companies[0].descriptors == (
        "harmonica maker",
    )
    assert "insurance" in home.sectors_by_name("Kestrel Vale")
    assert "automotive" in home.sectors_by_name("Tatravia")


def test_one_correction_takes_effect_and_can_be_withdrawn(home):
    sure, other = [b for b in starter_briefs("train") if b.labels and b.labels[0].startswith("banking")][:2]
    (event,) = home.stream([(sure.title, sure.text)])
    before = home.sectors(other.title, other.text)
    assert "banking" in {sector.id for sector in event.sectors}
    taxonomy = home.model().taxonomy
    child = next(sector.id for sector in taxonomy.sectors if sector.parent == "chemicals")
    with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
        correct(archive, topics, taxonomy, event.id, [child])
    home.rebuild()
    assert home.sectors(sure.title, sure.text) == {"chemicals", child}
    assert home.sectors(other.title, other.text) == before

    with open_topics(home.settings) as topics:
        topics.publish([withdrawal_message(topics.names, event.id)])
    home.rebuild()
    assert home.sectors(sure.title, sure.text) == {sector.id for sector in event.sectors}


def test_held_out_labels_are_scored_and_never_trained_on(home):
    briefs = starter_briefs("train")[::7]
    home.teach("good", [(brief.title, brief.text, brief.labels) for brief in briefs])
    outcome = home.rebuild()
    assert outcome.verdict.figures.held_out_articles == outcome.counts["held_out"] > len(briefs) / 16
    with Evidence(home.settings.home) as evidence:
        sql = "SELECT title, text FROM labelled WHERE held_out AND length(text) > 300"
        title, text = evidence.db.execute(sql).fetchone()
    before = home.sectors(title, text)
    (reprint,) = home.stream([(title, text)])
    with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
        correct(archive, topics, home.model().taxonomy, reprint.id, {"chemicals"} ^ before)
    assert home.rebuild().counts["labels"] == outcome.counts["labels"] + 1
    assert home.sectors(title, text) == before


def test_a_feeds_sector_teaches_its_companies_until_it_is_set_aside(home):
    cued = [(title, text.replace("{}", "{} Ltd")) for title, text in FIVE]
    home.stream(about("Marrow Point", cued), feed=FeedRef("f1", "Mining wire", "metals-mining"))
    home.rebuild()
    assert "metals-mining" in home.sectors_by_name("Marrow Point")
    (batch,) = decide(home.settings.home)
    decide(home.settings.home, set_aside=[batch.batch])
    home.rebuild()
    assert home.sectors_by_name("Marrow Point") == set()


def test_the_operators_table_outranks_labels_and_the_starter(home, tmp_path):
    table = tmp_path / "ours.csv"
    table.write_text(
        "Company;Aliases;Sector\nZorvex;ZVX Group;Retail\nPfizer;;telecoms\nQuillon plc;;insurance\n"
    )
    home.change(companies_file=table)
    home.teach_company("Zorvex", "pharma-biotech")
    home.rebuild()
    assert home.sectors_by_name("Zorvex") == home.sectors_by_name("ZVX Group") == {"retail"}
    assert home.sectors_by_name("Pfizer") == {"telecoms"}
    assert home.sectors_by_name("Quillon") == {"insurance"}

    table.write_text("name,sector\nQuillon,media\n")
    outcome = home.rebuild()
    assert "Pfizer" in {company.name for company in outcome.changes.moved_companies}
    assert home.sectors_by_name("Quillon") == {"media"}


def test_a_model_of_own_labels_is_rebuilt_in_them(home, own_model, tmp_path):
    home.teach_company("Quillon", "telecoms")
    (path := tmp_path / "own.model").write_bytes(own_model.to_bytes())
    promotion.put_live(home.settings, str(path), None)
    home.teach_company("Zorvex", "energy > wind")
    # The toy articles are so alike that most would count as reprints.
    mixed = [(a.text.replace(" and the ", " "), a.labels) for a in corpora.articles(300, seed=1)]
    chance = random.Random(0)
    wrong = home.teach("wrong", [("", text, chance.choice(mixed)[1]) for text, _ in mixed])
    outcome = home.rebuild()

    assert outcome.result == "promoted"
    assert [aside.batch for aside in outcome.set_aside] == [wrong]
    assert home.model().taxonomy.ids == own_model.taxonomy.ids
    assert home.sectors_by_name("Zorvex") == {"Energy", "Energy > Wind"}
    assert home.rebuild().reason == "there is no new evidence"

    words = "cheese milk butter yoghurt cream whey curd churn dairy herd".split()  # noqa: SIM905
    assert home.sectors("", "cheese and butter") == set()
    home.teach("dairy", [("", " ".join(chance.sample(words, 6)), ["Food"]) for _ in range(40)])
    assert home.rebuild().result == "promoted"
    assert home.sectors("", "cheese and butter") == {"Food"}
    assert len(home.model().stages["svm"].vocabulary.keys) > len(own_model.stages["svm"].vocabulary.keys)


def test_correcting_to_a_parent_of_own_labels_gives_none_of_its_children(home, own_model, tmp_path):
    (path := tmp_path / "own.model").write_bytes(own_model.to_bytes())
    promotion.put_live(home.settings, str(path), None)
    (event,) = home.stream([("News", "The bakery sold more bread and pastry from its new oven.")])
    with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
        correct(archive, topics, own_model.taxonomy, event.id, ["Food", "Energy"])
    home.rebuild()
    assert home.sectors(event.title, event.text) == {"Food", "Energy"}


def test_a_rebuild_by_hand_keeps_the_operators_table(home, tmp_path):
    (table := tmp_path / "ours.csv").write_text("name,sector\nQuillon,media\n")
    home.change(companies_file=table)
    home.rebuild()
    home.settings = load_settings(home=home.settings.home, rebuild_spacy="none")
    assert (home.rebuild().result, home.sectors_by_name("Quillon")) == ("unchanged", {"media"})

    with changing_kept(home.settings.home) as memory:  # As the first release left it.
        del memory.settings["companies_file"]
    home.settings = load_settings(home=home.settings.home)
    with pytest.raises(InputError, match="Give companies_file once"):
        home.rebuild()


def test_the_operators_company_keeps_its_id_and_name_once_the_news_confirms_it(home, tmp_path):
    (table := tmp_path / "ours.csv").write_text("id,name,sector\nc7,Tatravia plc,automotive\n")
    home.change(companies_file=table)
    home.rebuild()
    home.stream(about("Tatravia", THREE))
    home.rebuild()
    company = home.model().knowledge.find("Tatravia")
    assert (company.id, company.name, company.descriptors) == ("c7", "Tatravia plc", {"carmaker": 1.0})


def test_a_backlog_is_read_newest_first_over_several_rebuilds(home, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_ARTICLES", 3)
    monkeypatch.setattr(collecting, "_CHUNK", 3)
    home.stream(about("Olderon", THREE) + about("Tatravia", THREE))
    learned = [[company.name for company in home.rebuild().changes.new_companies] for _ in range(3)]
    assert learned == [["Tatravia"], ["Olderon"], []]


VAGUE = ("Five tips for a better summer", "What to do before the season starts.")


def test_a_feed_and_a_section_lend_their_usual_sector_unless_the_article_is_clear(home):
    mining = [(b.title, b.text) for b in starter_briefs("train") if "metals-mining" in "".join(b.labels)][:30]
    wire = FeedRef("f1", "Mining wire")
    home.stream(mining, site="https://example.com/mining", feed=wire)
    home.stream(varied_briefs(200), site="https://example.com/news", feed=FeedRef("f2", "General"))
    assert home.rebuild().result == "promoted"

    faint = ("Five tips for a safer pit", "What site managers should do before the season starts.")
    by_feed, clear = home.stream(
        [faint, ("Tesco opens more supermarkets", "")], site="https://a.test", feed=wire
    )
    (by_section,) = home.stream([faint], site="https://example.com/mining")
    (elsewhere,) = home.stream([faint], site="https://example.com/news", feed=FeedRef("f2", "General"))
    for event, evidence in (by_feed, "its feed"), (by_section, "example.com/mining"):
        sector = event.sectors[0]
        assert (sector.id, sector.stages[-1], sector.evidence[-1]) == ("metals-mining", "source", evidence)
    assert [sector.id for sector in clear.sectors if sector.level == 1] == ["retail"]
    assert not elsewhere.sectors


def test_a_source_starts_from_its_feeds_sector_and_never_learns_from_its_own_lift(home):
    home.stream([VAGUE], feed=FeedRef("f1", "Hotels", "travel-leisure.hotels"))
    home.rebuild()
    (lift,) = home.model().stages["source"].lifts["feed f1"].items()
    home.stream([VAGUE] * 10, feed=FeedRef("f1", "Hotels", "travel-leisure.hotels"))
    home.rebuild()
    assert lift[0] == "travel-leisure"
    assert home.model().stages["source"].lifts["feed f1"]["travel-leisure"] < lift[1]


def test_a_label_on_a_foreign_article_teaches_no_words(home):
    text = (
        "Die Firma will in der Stadt nicht mehr bauen, und sie hat das auch den Kunden gesagt. "
        "Wir wissen noch nicht, ob sich daran etwas ändern wird, weil niemand darüber spricht ({})."
    )
    (event,) = home.stream([("Kein Neubau", text.format(0))], language="de")
    correct_all(home, [event], lambda _: ["retail"])
    home.teach("german", [("Kein Neubau", text.format(number), ["retail"]) for number in range(3)])
    assert (home.rebuild().counts["labels"], home.store.pointer().version) == (4, "starter")


def test_a_firm_that_nobody_describes_takes_its_sector_from_the_leads_about_it(home):
    leads = [
        (
            "{} Holdings lifts sales",
            "{} Holdings did better than other supermarkets before Christmas, it said.",
        ),
        (
            "{} Holdings cuts prices",
            "A price war among grocers grew on Monday, when {} Holdings moved first.",
        ),
        ("A new chair", "Jane Doe will join the board of {} Holdings in June, after ten years abroad."),
    ]
    home.stream(about("Brodilo", leads) + about("Velmora", leads[1:]))
    assert [company.name for company in home.rebuild().changes.new_companies] == ["Brodilo Holdings"]
    assert "retail" in home.sectors("Brodilo names new finance chief", "")
