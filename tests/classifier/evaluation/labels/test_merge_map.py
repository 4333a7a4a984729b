import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.corpus import Document
from classifier.errors import InputError
from classifier.evaluation.labels.merge_map import read_map, write_map


def read(folder, text):
    (folder / "map.csv").write_text(text)
    return read_map(folder / "map.csv")


def documents(*label_sets):
    return [Document(str(n), "", "", labels) for n, labels in enumerate(label_sets)]


def test_merges_chain_and_ignore_case_and_unknown_stays_unknown(tmp_path):
    label_map = read(
        tmp_path, "Our map\nFrom;To\ncrude;OIL\noil;Fuel\nfuel;Fuel\nmisc;(Drop)\n\ntypo;x\nkept;\n"
    )
    mapped = label_map.apply(documents(("Crude", "fuel"), ("misc",), None, ("kept", "other")), notes := [])
    assert [document.labels for document in mapped] == [("Fuel",), (), None, ("kept", "other")]
    assert "typo" in notes[0]


def test_parents_make_a_second_level_and_keep_the_ids(tmp_path):
    label_map = read(tmp_path, "label,merge into,parent\ncrude,oil,Energy\ngas,,energy\nenergy,,\nfood,,\n")
    mapped = label_map.apply(documents(("crude",), ("gas",), ("food",), ("energy",)), [])
    parents = {sector.id: sector.parent for sector in label_map.taxonomy(mapped).sectors}
    assert parents == {"energy": None, "oil": "energy", "gas": "energy", "food": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,into\na,b\nb,c\nc,b", "circle"),
        ("label,into\na,b\nA,c", "differently on line 2"),
        ("label,becomes\na,b", "needs a column"),
        ("label,into\na,(drop)\nb,(drop)", "drops every label"),
        ("label,parent\na,b\nb,c", "only two levels"),
    ],
)
def test_a_bad_map_names_its_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        label_map = read(tmp_path, text)
        label_map.taxonomy(label_map.apply(documents(("a",), ("b",)), []))


@given(st.text("=+-@',;\"é a", min_size=1, max_size=6).map(str.strip).filter(bool))
def test_any_label_survives_the_file_and_is_no_formula(tmp_path_factory, label):
    path = tmp_path_factory.mktemp("map") / "map.csv"
    write_map(path, [(label, f"{label}x", "", 1, "")])
    assert read_map(path).labels([label]) == (f"{label}x",)
    assert path.read_text().splitlines()[1].removeprefix('"')[0] not in "=+-@"
