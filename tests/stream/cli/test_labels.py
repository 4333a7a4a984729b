from dataclasses import replace

from tests.support.command import json_lines, sectorwire
from tests.support.corpora import articles, save_csv


def test_labels_writes_a_map_that_train_applies(tmp_path):
    documents = [replace(d, labels=("Foods",)) if n % 16 == 2 else d for n, d in enumerate(articles(80))]
    corpus, home = save_csv(documents, tmp_path / "c.csv"), ("--home", tmp_path)
    label_map, model = tmp_path / "map.csv", tmp_path / "model"
    (found,) = json_lines("labels", corpus, "--out", label_map, *home)
    assert (found["lcard"], found["lden"], found["dl"], found["pdl"]) == (0.75, 0.75 / 4, 5, 5 / 80)
    assert "dendrogram" in found
    assert "your edits" in sectorwire("labels", corpus, "--out", label_map, *home, check=False).stderr

    sectorwire("train", corpus, "--map", label_map, "--out", model, *home)
    events = json_lines("classify", corpus, "--model", model, *home)
    assert [sector["id"] for sector in events[2]["sectors"]] == ["Food"]
