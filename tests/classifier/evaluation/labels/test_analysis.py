from dataclasses import replace

import numpy as np
import pytest

from classifier.corpus import Document
from classifier.evaluation.labels.analysis import analyse
from classifier.evaluation.labels.confusion import confusable_pairs
from classifier.evaluation.labels.merges import same_name
from classifier.evaluation.labels.reading import read_sample
from classifier.evaluation.labels.statistics import label_statistics
from tests.support.corpora import articles, save_csv


def analysed(folder, documents, **options):
    return analyse(read_sample([save_csv(documents, folder / "c.csv")], None, []), [], **options)


def test_statistics_count_sets_in_any_order_and_the_empty_one():
    found = label_statistics([("a", "b"), ("b", "a"), ("a",), ()], declared=["unused"])
    assert (found.lcard, found.lden, found.dl, found.pdl) == (1.25, 1.25 / 3, 3, 0.75)


def test_a_pairs_score_is_the_geometric_mean_of_its_two_shares():
    truth, predicted = (np.eye(3, dtype=bool)[rows] for rows in ([1, 2, 2, 2, 0], [0, 0, 0, 0, 1]))
    (pair,) = confusable_pairs(truth, predicted, "abc")
    assert (pair.first, pair.second, pair.r1, pair.r2, pair.score, pair.mistakes) == (
        "a",
        "b",
        0.25,
        1,
        0.5,
        2,
    )


def test_spellings_are_linked_and_distinct_names_are_not():
    names = ["Oil & Gas", "oil-and-gas", "Utility", "utilities", "C", "C++", "new", "news", "1990", "1990s"]
    assert [link[:2] for link in same_name(names)] == [("oil-and-gas", "Oil & Gas"), ("utilities", "Utility")]


def test_synonyms_and_twins_are_merged_and_distinct_subjects_are_not(tmp_path):
    random = np.random.default_rng(0)

    def muddled(document):
        if document.labels == ("Food",) and random.random() < 0.4:
            return replace(document, labels=("Baking",))
        twin = ("Turbines",) if document.labels == ("Energy > Wind",) else ()
        return replace(document, labels=document.labels + twin)

    analysis = analysed(tmp_path, list(map(muddled, articles(300))))
    assert {m.label: m.into for m in analysis.merged} == {"Baking": "Food", "Turbines": "Energy > Wind"}
    assert {analysis.confusable[0].first, analysis.confusable[0].second} == {"Baking", "Food"}


def test_related_labels_share_a_branch_and_a_level_one_group(tmp_path):
    families = {"beer": "drink", "wine": "drink", "oil": "energy", "gas": "energy"}
    documents = [
        Document(f"{label}{n}", "", f"{family} {label} market", (label,))
        for n in range(8)
        for label, family in families.items()
    ]
    analysis = analysed(tmp_path, documents)
    assert analysis.merged == []
    assert analysis.level_one == {"beer group": ["beer", "wine"], "gas group": ["gas", "oil"]}
    by_height = analysed(tmp_path, documents, merge_below=1.3)
    assert {m.label: m.into for m in by_height.merged} == {"wine": "beer", "oil": "gas"}


@pytest.mark.parametrize(
    "sets", [[("a",)], [("a",), ("b",), ()], [("a", "b")] * 12, [("a",), ("b", "c")] * 6]
)
@pytest.mark.parametrize("text", ["the", "oil price"])
def test_a_tiny_corpus_with_few_words_still_gets_its_report(tmp_path, sets, text):
    analysis = analysed(tmp_path, [Document(str(n), "", text, labels) for n, labels in enumerate(sets)])
    assert analysis.record()["dl"] == len(set(sets))
    assert "LCard" in analysis.report("", []).html()
