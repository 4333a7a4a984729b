import pytest

from classifier.corpus import Document
from classifier.corpus.labelling import infer_taxonomy, known_cells, read_labelled, read_taxonomy, respell
from classifier.errors import InputError


def labelled(*label_sets):
    return [Document(str(number), "", "", tuple(labels)) for number, labels in enumerate(label_sets)]


def parents(*labels):
    return {sector.id: sector.parent for sector in infer_taxonomy(labelled(labels)).sectors}


def test_two_levels_are_written_with_a_dot_or_an_angle():
    assert parents("energy.solar", "Retail > Food") == {
        "energy.solar": None,
        "Retail": None,
        "Retail > Food": "Retail",
    }
    assert parents("energy.solar", "energy.wind", "a", "b", "c")["energy.solar"] == "energy"


def test_a_dot_in_a_name_makes_no_level():
    assert set(parents("U.S. politics", "U.K. politics", "Web 2.0", "Deals > $1bn", "Retail").values()) == {
        None
    }


def test_letter_case_does_not_split_a_label():
    documents = labelled(["retail"], ["Retail"], ["Retail", "RETAIL"])
    assert [d.labels for d in respell(documents, infer_taxonomy(documents))] == [("Retail",)] * 3


def test_a_taxonomy_file_gives_names_and_parents(tmp_path):
    (tmp_path / "t.csv").write_text("Code;Name;Parent\nI13;Oil wells;Energy\nI16;Power;energy\n")
    taxonomy = read_taxonomy(tmp_path / "t.csv")
    assert [(s.id, s.parent) for s in taxonomy.sectors] == [
        ("Energy", None),
        ("I13", "Energy"),
        ("I16", "Energy"),
    ]
    assert respell(labelled(["oil wells"]), taxonomy)[0].labels == ("I13",)


def test_a_third_level_is_refused_by_line(tmp_path):
    (tmp_path / "t.csv").write_text("id,parent\nb,a\nc,b\n")
    with pytest.raises(InputError, match=r"line 3.*two levels"):
        read_taxonomy(tmp_path / "t.csv")


def test_a_level_one_label_alone_leaves_its_children_unknown():
    documents = labelled(["aa"], ["aa.x"], ["bb"], ["aa.y"])
    taxonomy = infer_taxonomy(documents)
    known = known_cells(taxonomy.indicators([d.labels for d in documents]), taxonomy)
    assert known[0].tolist() == [True, False, False, True]
    assert known[1:].all()


def test_a_name_that_two_labels_share_is_refused():
    taxonomy = infer_taxonomy(labelled(["Energy > Oil"], ["Food > Oil"]))
    with pytest.raises(InputError, match="several labels have the name 'Oil'; write Energy > Oil or Food"):
        respell(labelled(["Oil"]), taxonomy)


def test_punctuation_does_not_split_a_label_but_signs_do():
    documents = labelled(["Oil and gas"], ["Oil & gas"], ["oil-gas"], ["C"], ["C++"], ["1-10"], ["110"])
    labels = [d.labels[0] for d in respell(documents, infer_taxonomy(documents))]
    assert labels == [*["Oil and gas"] * 3, "C", "C++", "1-10", "110"]


def test_a_row_for_each_label_is_one_article(tmp_path):
    (path := tmp_path / "c.csv").write_text("id,text,label\n1,Oil,energy\n2,Oil,food\n1,Oil,trade\n")
    assert [d.labels for d in read_labelled([path], [])] == [("energy", "trade"), ("food",)]


def test_a_parent_is_one_sector_in_any_spelling(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "id,parent\nÉnergie,\nsolar,E\u0301nergie\nwind,énergie.\n", "utf-8"
    )
    assert [sector.parent for sector in read_taxonomy(path).sectors] == ["Énergie", "Énergie", None]
