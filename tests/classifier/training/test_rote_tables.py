import pytest

from classifier.training.rote import Entities, fit_rote
from tests.support.taxonomies import taxonomy_of


def test_shares_are_counted_by_article_and_garbage_is_dropped():
    articles = [
        (Entities({"apple": ["computer"], "rare": []}, ["computer"]), ["it.hardware"]),
        (Entities({"apple": ["computer"]}, ["computer"]), ["it.hardware", "it.software"]),
        (Entities({"apple": ["phone"]}, ["phone"]), ["telecoms"]),
        (Entities({"apple": []}, ["computer"]), []),
    ]
    stage = fit_rote(articles, taxonomy_of(["it.hardware", "it.software", "telecoms"]))
    (apple,) = stage.companies
    assert apple.sectors == {"it": 0.5, "it.hardware": 0.5, "it.software": 0.25, "telecoms": 0.25}
    assert apple.descriptors == pytest.approx({"computer": 2 / 3, "phone": 1 / 3})
    assert stage.descriptors == {
        "computer": pytest.approx({"it": 2 / 3, "it.hardware": 2 / 3, "it.software": 1 / 3})
    }
