import json

from classifier.multilabel.catalogue import METHODS
from stream.settings import load_settings
from stream.topics import open_topics
from tests.support.command import json_lines, sectorwire
from tests.support.corpora import articles, save_csv
from tests.support.faults_pages import article_message

STORY = (
    "Crumbwell Foods Plc said on Monday that the bakery will need more flour for its bread and its pastry."
)


def test_classify_and_tag_serve_every_multi_label_method(tmp_path):
    save_csv(articles(100), tmp_path / "c.csv")
    methods = "".join(f'{{ name = "{name}", estimator = "{name}" }}, ' for name in METHODS)
    union = f'{{ name = "all", union = {json.dumps(list(METHODS))}, threshold = "own" }}'
    (tmp_path / "r.toml").write_text(f'data.train = "c.csv"\nmethods = [{methods}{union}]')
    (page := tmp_path / "page.html").write_text(
        f"<title>News</title><article>{f'<p>{STORY}</p>' * 4}</article>"
    )
    model, home = tmp_path / "model", ("--home", tmp_path)

    sectorwire("experiment", tmp_path / "r.toml", "--only", "all", "--out", model, *home)
    sectorwire("model", "use", model, *home)
    with open_topics(load_settings(None, home=tmp_path)) as topics:
        topics.publish([article_message(topics.names, 1, page.read_bytes())])
    sectorwire("tag", "--once", *home)

    events = json_lines("classify", page, *home) + json_lines("tail", "--from-start", "--no-follow", *home)
    found = [{sector["id"]: set(sector["stages"]) for sector in event["sectors"]} for event in events]
    assert found == [found[0]] * 2
    assert set().union(*found[0].values()) == set(METHODS)
    assert len(found[0]["Food"]) >= len(METHODS) - 2
