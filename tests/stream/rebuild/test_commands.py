"""`learn`, `rebuild`, `model` and `retag` as an operator runs them."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import platformdirs
import pytest

from classifier.errors import InputError
from classifier.starter.sources import starter_briefs
from stream.archive import correct, open_archive
from stream.rebuild import job, promotion
from stream.rebuild.labelled_corpus import learn
from stream.topics import open_topics
from tests.support.command import COMMAND, json_lines, sectorwire
from tests.support.faults_process import Running
from tests.support.kafka import eventually
from tests.support.learning import FIVE, NAME_ONLY, about


@pytest.fixture(scope="module")
def small_cache(small_starter, tmp_path_factory):
    """A user's cache in which the commands find the small starter."""
    (folder := tmp_path_factory.mktemp("cache") / "sectorwire").mkdir()
    for path in platformdirs.user_cache_path("sectorwire").glob("starter-*.model"):
        (folder / path.name).write_bytes(small_starter.to_bytes())
    return folder.parent


@pytest.fixture(autouse=True)
def in_the_home(home, small_cache, monkeypatch, own_environment):
    monkeypatch.setenv("XDG_CACHE_HOME", str(small_cache))
    monkeypatch.setenv("SECTORWIRE_HOME", str(home.settings.home))
    monkeypatch.setenv("SECTORWIRE_REBUILD_SPACY", "none")


def test_learn_rebuild_show_roll_back_and_lift_the_pin(home, tmp_path):
    corpus = tmp_path / "lesson.csv"
    rows = [f'{title};"{text}";Pharma and Biotech' for title, text in about("Zorvex", FIVE)]
    corpus.write_text("\r\n".join(["Headline;Body;Sectors", *rows]), encoding="utf-8-sig")
    assert "Published 5 labelled articles" in sectorwire("learn", corpus).stdout
    assert "Zorvex: pharma-biotech" in sectorwire("rebuild").stdout
    first = home.store.pointer().version
    shown = sectorwire("model", "show").stdout
    assert all(part in shown for part in (first, "passed", "anchor F1", "Zorvex"))

    assert "pinned" in sectorwire("model", "use", "starter").stdout
    home.teach_company("Quillon", "telecoms")
    waiting = home.rebuild()
    assert (waiting.result, waiting.live) == ("waiting", "starter")
    listed = [(m["version"], m["live"], m["pinned"]) for m in json_lines("model", "list")]
    assert listed == [(waiting.version, False, False), (first, False, False), ("starter", True, True)]
    (pointer,) = json_lines("model", "use", "latest")
    assert (pointer["version"], pointer["pinned"]) == (waiting.version, False)


def test_a_refusal_exits_0_and_the_operator_may_overrule_it(home):
    house_rule = [
        (brief.title, brief.text, ["retail"])
        for brief in starter_briefs("train")
        if brief.labels and brief.labels[0].startswith("food-drink")
    ][:70]
    batch = home.teach("house-rule", house_rule)
    (outcome,) = json_lines("rebuild")
    assert (outcome["result"], outcome["live"]) == ("refused", "starter")
    assert f"{batch} ({len(house_rule)} articles)" in sectorwire("model", "show").stdout
    assert [row["status"] for row in json_lines("model", "batches")] == ["set aside"]
    assert [row["status"] for row in json_lines("model", "batches", "--restore", batch)] == ["new"]
    # The gate now measures from the operator's choice.
    promotion.put_live(home.settings, outcome["version"], False)
    home.teach_company("Zorvex", "pharma-biotech")
    after = home.rebuild()
    assert (after.result, after.set_aside) == ("promoted", ())


def test_with_manual_promotion_a_model_waits(home):
    home.change(promote="manual")
    home.teach_company("Zorvex", "pharma-biotech")
    assert home.rebuild().result == "waiting"
    assert home.store.pointer().version == "starter"


def test_an_unknown_sector_is_named_and_nothing_is_published(home):
    cause = r"article 1 \('.+'\): there is no sector 'bankng'; did you mean banking.*unknown: 'Odd'\."
    with pytest.raises(InputError, match=cause):
        home.teach("typo", [("One", "Text", ["retail"]), ("Two", "Text two", ["bankng", "Odd"])])
    with open_archive(home.settings.home) as archive:
        assert archive.label_sequence == 0


def test_a_map_turns_own_labels_into_sectors(home, tmp_path):
    own = [["Drugs", "PHARMA"], ["misc", "retail"], ["misc"], None]
    corpus = home.corpus("own", [(f"Title {n}", f"Text {n}", labels) for n, labels in enumerate(own)])
    assert "--map" in sectorwire("learn", corpus, check=False).stderr
    (table := tmp_path / "map.csv").write_text(
        "From;To\ndrugs;pharma\npharma;Pharma and biotech\nMisc;(drop)\n"
    )
    (lesson,) = json_lines("learn", corpus, "--map", table)
    assert (lesson["published"], lesson["unlabelled"]) == (3, 1)
    with open_archive(home.settings.home) as archive:
        assert [stored.label.sectors for stored in archive.labels()] == [("pharma-biotech",), ("retail",), ()]
    only_dropped = home.corpus("misc", [("Title", "Text", ["misc"])])
    assert "no article with a label" in sectorwire("learn", only_dropped, "--map", table, check=False).stderr


def test_files_that_number_their_rows_alike_do_not_overwrite_each_other(home):
    for sector in ("retail", "media"):
        home.teach_company("Zorvex", sector)
        home.teach_company("Quillon", sector)
    with open_archive(home.settings.home) as archive:
        assert [stored.label.sectors for stored in archive.labels()] == [("media",)] * 10


@pytest.mark.parametrize("step", ["ModelStore.point_at", "pruning.confirm"])
def test_a_killed_rebuild_does_no_harm(home, step):
    home.teach_company("Zorvex", "pharma-biotech")
    script = f"""if True:
        import os
        from stream.rebuild.job import *
        from stream.settings import load_settings
        {step} = lambda *_, **__: os.kill(os.getpid(), 9)
        rebuild(load_settings())"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert (home.store.pointer().version == "starter") == (step == "ModelStore.point_at")
    home.rebuild()
    assert "pharma-biotech" in home.sectors_by_name("Zorvex")
    assert len(home.store.entries()) == 1


def test_two_rebuilds_at_once_publish_one_model(home):
    home.teach_company("Zorvex", "pharma-biotech")
    both = [subprocess.Popen([*COMMAND, "rebuild", "--json"], stdout=subprocess.PIPE) for _ in range(2)]
    results = [json.loads(process.communicate()[0])["result"] for process in both]
    assert sorted(results) == ["promoted", "unchanged"]
    assert len(home.store.entries()) == 1


@pytest.mark.parametrize(("step", "result"), [("gather", "unchanged"), ("publish", "waiting")])
def test_a_pin_set_during_a_rebuild_stands(home, monkeypatch, step, result):
    real = getattr(job, step)

    def pin_first(*arguments):
        promotion.put_live(home.settings, "starter", None)
        return real(*arguments)

    monkeypatch.setattr(job, step, pin_first)
    home.teach_company("Zorvex", "pharma-biotech")
    assert home.rebuild().result == result
    assert (home.store.pointer().version, home.store.pointer().pinned) == ("starter", True)


def test_the_daemon_outlives_a_failure_and_exports_the_verdict(home, tmp_path):
    home.teach_company("Zorvex", "pharma-biotech")
    table = tmp_path / "companies.csv"
    variables = {"SECTORWIRE_COMPANIES_FILE": str(table), "SECTORWIRE_REBUILD_SPACY": "none"}
    with Running(home.settings, tmp_path / "log", "rebuild", "--every", "1s", env=variables) as daemon:
        daemon.wait_until_ready()
        eventually(lambda: daemon.metric("sectorwire_rebuilds_total", result="failed"))
        (tmp_path / "new.csv").write_text("name,sector\nQuillon,media\n")
        (tmp_path / "new.csv").rename(table)
        eventually(lambda: daemon.metric("sectorwire_rebuilds_total", result="promoted"), 280)
        assert daemon.metric("sectorwire_rebuild_gate_passed") == 1
        assert daemon.metric("sectorwire_rebuild_gate_f1", articles="anchor", model="candidate") > 0.5
        assert daemon.metric("sectorwire_rebuild_companies", change="new") == 2
        assert daemon.stop() == 0
    assert any("companies.csv" in line["message"] for line in daemon.lines() if line["level"] == "error")


def test_retag_publishes_only_what_changed_and_keeps_corrections(home):
    (old,) = home.stream(about("Zorvex", [NAME_ONLY]), first_seen=datetime.now(UTC) - timedelta(days=9))
    changed, corrected, _ = home.stream([*about("Zorvex", [NAME_ONLY, NAME_ONLY]), ("Rain", "It will rain.")])
    home.stream(about("Zorvex", [NAME_ONLY]), text_policy="none")
    home.teach_company("Zorvex", "pharma-biotech")
    home.rebuild()
    with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
        correct(archive, topics, home.model().taxonomy, corrected.id, ["retail"])
        with topics.reader([topics.names.revisions]) as reader:
            start = reader.end()
            assert "+pharma-biotech" in sectorwire("retag", "--since", "2d", "--dry-run").stdout
            assert reader.end() == start
            (printed,) = json_lines("retag", "--since", "2d")
            assert [json.loads(record.value) for record in reader.until_end(start)] == [printed]
        assert (printed["id"], printed["revision"], printed["status"]) == (changed.id, 1, "tagged")
        assert archive.get(changed.id).first_seen == changed.first_seen
        assert archive.get(old.id).revision == 0
        assert [sector.id for sector in archive.get(corrected.id).sectors] == ["retail"]
    assert "0 of 4 articles changed" in sectorwire("retag", "--since", "2d").stderr


def test_a_row_for_each_label_gives_an_article_all_of_them(home, tmp_path):
    (corpus := tmp_path / "long.csv").write_text(
        "id,title,label\n1,Shops sell news,retail\n1,Shops sell news,media\n"
    )
    assert learn(home.settings, [corpus], home.model().taxonomy).published == 1
    with open_archive(home.settings.home) as archive:
        assert archive.label("1").sectors == ("retail", "media")


def test_learn_reads_a_sectors_name_with_its_comma(home, tmp_path):
    (corpus := tmp_path / "lesson.csv").write_text(
        "id;title;sector\n1;Boilers sell;Heating, cooling and lifts\n"
    )
    assert "Published 1 labelled" in sectorwire("learn", corpus).stdout


@pytest.mark.parametrize("command", [["export"], ["tail", "--no-follow"]])
def test_a_mistyped_home_is_said_to_be_new(tmp_path, command):
    assert "is a new home" in sectorwire(*command, "--home", tmp_path / "hmoe").stderr
    assert "is a new home" not in sectorwire(*command, "--home", tmp_path / "hmoe").stderr


def test_retag_brings_in_an_identifier_that_was_added_to_the_table(home, tmp_path):
    (event,) = home.stream([("Tesco opens more supermarkets", "Tesco said that it would open ten.")])
    (table := tmp_path / "ours.csv").write_text("name,identifiers\nTesco,crm=7\n")
    home.change(companies_file=table)
    home.rebuild()
    (revised,) = json_lines("retag", "--since", "1d")
    assert (revised["id"], revised["companies"][0]["identifiers"]["crm"]) == (event.id, "7")
