import json

import numpy as np
import pytest
from bs4 import BeautifulSoup

from classifier.corpus import Document
from classifier.evaluation.report import Report
from classifier.evaluation.scorecard import calibration_bins, score
from classifier.training.predictions import Predictions
from tests.support.taxonomies import taxonomy_of

TAXONOMY = taxonomy_of(["aa.x", "aa.y", "bb.z"])


def predictions(truth, predicted, **extra):
    return Predictions(TAXONOMY, TAXONOMY.indicators(truth), TAXONOMY.indicators(predicted), **extra)


def test_a_sibling_is_right_at_level_one_and_half_right_at_level_two():
    card = score("m", predictions([["aa.x"], ["bb.z"]], [["aa.y"], ["bb.z"]]))
    assert (card.levels["I"]["micro_f1"], card.levels["II"]["micro_f1"]) == (1, 0.5)
    assert card.partial_credit["f1"] == 0.75


def test_level_two_predictions_are_not_errors_against_level_one_labels():
    card = score("m", predictions([["aa"], []], [["aa.x"], ["bb.z"]]))
    assert card.measures["micro_precision"] == 0.5
    assert [sector.id for sector in card.sectors] == ["aa", "bb"]


def test_calibration_bins_compare_scores_with_outcomes():
    bins = calibration_bins(np.array([0.001, 0.22, 0.28, 1.0]), np.array([False, True, False, True]))
    assert [(b.score, b.share, b.cases) for b in bins] == [(pytest.approx(0.25), 0.5, 2), (1, 1, 1)]


def test_the_page_is_self_contained_and_text_stays_text(tmp_path):
    documents = [Document("1", "<script>x</script>", "<b>body</b>"), Document("2", "Fine", "")]
    found = predictions(
        [["aa.x"], ["bb.z"]], [["bb.z"], ["bb.z"]], scores=np.full((2, 5), 0.4), documents=documents
    )
    Report("<i>T</i>", [score(r"$\oops$ 銀行", found), score("other", found)]).write(tmp_path / "r.html")
    page = BeautifulSoup((tmp_path / "r.html").read_text(), "html.parser")
    assert not page.select("script, i, link")
    assert "<script>x</script>" in page.article.text
    assert [image["src"][:10] for image in page.select("img")] == ["data:image"] * 5
    (error,) = json.loads((tmp_path / "r.json").read_text())["results"][0]["worst_errors"]
    assert (error["missed"], error["wrong"]) == (["aa", "aa.x"], ["bb", "bb.z"])
