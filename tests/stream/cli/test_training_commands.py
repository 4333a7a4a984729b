import json

import pytest

from classifier.corpus import Document
from classifier.model.file import Model
from tests.support.command import json_lines, sectorwire
from tests.support.corpora import articles, save_csv


def test_train_then_classify_and_evaluate(tmp_path):
    corpus = save_csv([*articles(60), Document("x", "Tin", "A smelter.", ("Tin",))], tmp_path / "train.csv")
    new, model = save_csv(articles(8, seed=1), tmp_path / "new.csv"), tmp_path / "models" / "m"
    (summary,) = json_lines("train", corpus, "--out", model)
    assert (summary["articles"], summary["rare_labels"]) == (61, {"Tin": 1})

    events = sectorwire("classify", new, "--model", model, "--json").stdout
    assert [sector["id"] for sector in json.loads(events.split("\n")[0])["sectors"]] == [
        "Energy",
        "Energy > Solar",
    ]
    (tmp_path / "events.jsonl").write_text(events)
    (tmp_path / "other.csv").write_text("id,tag\n1-2,FOOD\n1-3,food\n")
    tags = ["--tags", tmp_path / "events.jsonl", "--tags", tmp_path / "other.csv"]
    ours, served, other = json_lines(
        "evaluate", new, "--model", model, *tags, "--report", tmp_path / "r.html"
    )
    assert ours["measures"] == served["measures"]
    assert ours["measures"]["micro_f1"] == 1
    assert (other["measures"]["micro_precision"], other["measures"]["micro_recall"]) == (0.5, 0.1)
    assert "6 articles are not in other.csv" in json.loads((tmp_path / "r.json").read_text())["notes"][0]


def test_a_model_takes_the_language_of_its_corpus(tmp_path):
    text = (
        "Die Firma hat am Montag mitgeteilt, dass sie im nächsten Jahr deutlich mehr {} herstellen will. "
        "Nach eigenen Angaben ist die Nachfrage zuletzt stark gestiegen, obwohl die Preise höher sind als "
        "noch vor einem Jahr. Deshalb sollen auch neue Mitarbeiter eingestellt werden, wenn sich genügend "
        "geeignete Bewerber finden lassen und die Behörden den geplanten Ausbau rechtzeitig genehmigen."
    )
    corpus = [
        Document(str(n), "", text.format(word), (word,)) for n, word in enumerate(["Brot", "Stahl"] * 6)
    ]
    sectorwire("train", save_csv(corpus, tmp_path / "c.csv"), "--out", tmp_path / "m")
    assert Model.from_bytes((tmp_path / "m").read_bytes()).language == "de"


def test_experiment_prints_a_table_and_saves_a_model(tmp_path):
    save_csv(articles(60), tmp_path / "c.csv")
    (tmp_path / "r.toml").write_text(
        'data.train = "c.csv"\nmethods = [{name = "NB", estimator = "naive-bayes"}]'
    )
    done = sectorwire("experiment", tmp_path / "r.toml", "--out", tmp_path / "m", "--home", tmp_path)
    assert [line.split()[0] for line in done.stdout.splitlines()[:2]] == ["micro-P", "NB"]
    assert len(list(tmp_path.glob("reports/r-*"))) == 2
    assert "was trained on" in sectorwire("evaluate", tmp_path / "c.csv", "--model", tmp_path / "m").stderr


@pytest.mark.parametrize("command", [["train", "--out", "c.json"], ["evaluate", "--report", "c.html"]])
def test_an_output_never_replaces_the_corpus(tmp_path, command):
    (tmp_path / "c.json").write_text(corpus := '[{"text": "x", "labels": ["a"]}]')
    done = sectorwire(*command, "c.json", check=False, cwd=tmp_path)
    assert "choose another name" in done.stderr
    assert (tmp_path / "c.json").read_text() == corpus
