import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.corpus.arff import is_arff, read_arff, read_matching
from classifier.errors import InputError

HEADER = "@relation 'toy: -C 2'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute f numeric\n@data\n"
XML = '<labels xmlns="http://mulan.sourceforge.net/labels"><label name="b"><label name="c"/></label></labels>'


def read(folder, text, name="toy.arff"):
    (folder / name).write_text(text)
    return read_arff(folder / name)


@given(
    rows=st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1), st.floats(-9, 9, width=32)), min_size=1),
    as_sparse=st.booleans(),
    ending=st.sampled_from(["\n", "\r\n", "\n\n% a note\n"]),
)
def test_dense_and_sparse_rows_read_back(tmp_path_factory, rows, as_sparse, ending):
    def line(row):
        cells = (f"{i} {value}" for i, value in enumerate(row) if value)
        return "{" + ", ".join(cells) + "}" if as_sparse else ",".join(map(str, row))

    table = read(tmp_path_factory.mktemp("arff"), (HEADER + "\n".join(map(line, rows))).replace("\n", ending))
    assert np.array_equal(np.hstack([table.y, table.x.toarray()]), np.array(rows, dtype=np.float32))


@given(st.text("01,{}?' -e\n%", max_size=20))
def test_any_data_is_read_or_refused_clearly(tmp_path_factory, data):
    try:
        assert np.isfinite(read(tmp_path_factory.mktemp("arff"), HEADER + data).x.data).all()
    except InputError as error:
        assert "toy.arff" in str(error)


def test_mulans_file_names_the_labels_of_both_splits_and_overrules_the_relation(tmp_path):
    (tmp_path / "toy.xml").write_text(XML)
    table = read(tmp_path, HEADER.replace("f numeric", "c {0,1}") + "1,0,1", "toy-train.arff")
    assert (table.labels, table.features, table.y.tolist()) == (("b", "c"), ("a",), [[False, True]])


def test_quotes_nominals_text_missing_values_and_last_labels(tmp_path):
    text = r"""@RELATION "x: -C -1"
        @ATTRIBUTE id STRING
        @Attribute 'it\'s big' REAL
        @attribute colour{red, 'sky blue'}
        @attribute "oil & gas" {1,0}
        @DATA
        'a, b', ?, 'sky blue', 0
        {1 2.5}"""
    (path := tmp_path / "X.ARFF.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    table = read_arff(path)
    assert is_arff(path)
    assert table.features == ("it's big", "colour=red", "colour=sky blue")
    assert table.x.toarray().tolist() == [[0, 0, 1], [2.5, 1, 0]]
    assert (table.labels, table.y.tolist()) == (("oil & gas",), [[False], [True]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,0", "line 6: 2 values for 3"),
        (HEADER + "1,2,0", "'b' is '2'"),
        (HEADER + "1,0,1e99", "not a number"),
        (HEADER + "1,?,0", "'b' is not 0 or 1 in data row 1"),
        (HEADER + "{3 1}", "no attribute 3"),
        (HEADER + "{0 1,2 0.", "sparse row"),
        (HEADER, "no rows"),
        (HEADER.replace(": -C 2", "") + "1,0,1", "which attributes are labels"),
        (HEADER.replace("2'", "2-weka.filters.unsupervised.attribute.Remove-R1'") + "1,0,1", "moved"),
        (HEADER.replace("-C 2", "-C 3") + "1,0,1", "besides its labels"),
        ("id,text\n1,a", "line 1: expected @data"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_parts_must_have_the_same_attributes(tmp_path):
    read(tmp_path, HEADER + "1,0,1")
    read(tmp_path, HEADER.replace(" f ", " g ") + "1,0,1", "other.arff")
    with pytest.raises(InputError, match="same attributes"):
        read_matching([tmp_path / "toy.arff", tmp_path / "other.arff"])


@pytest.mark.parametrize(
    ("name", "shape", "cardinality"),
    [("medical/medical", (978, 45), 1.25), ("reuters-k500/REUTERS-K500-EX2", (6000, 103), 1.46)],
)
def test_the_public_sets_match_the_slides(shared_data, name, shape, cardinality):
    y = read_arff(shared_data / "multilabel" / f"{name}.arff").y
    assert (y.shape, round(y.sum(axis=1).mean(), 2)) == (shape, cardinality)


@pytest.mark.parametrize("encoding", ["no-such", "big5"])
def test_a_label_file_in_an_unusable_encoding_is_named(tmp_path, encoding):
    (tmp_path / "toy.xml").write_text(f'<?xml version="1.0" encoding="{encoding}"?>{XML}')
    with pytest.raises(InputError, match="is not XML"):
        read(tmp_path, HEADER + "1,0,2\n")
