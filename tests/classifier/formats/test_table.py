import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from classifier.formats.table import NoHeaderError, parse_table, read_table

COLUMNS = {"name": ("company",), "note": ()}
CLEAN = "name,note\nNestlé,café’s\n"


def cells(text):
    return [dict(row.cells) for row in parse_table(text, "t.csv", COLUMNS, ["name"])]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        ("Name\nExported today,\n\n" + CLEAN + ",\n\n").encode(),
        CLEAN.replace("name,note", " COMPANY , Note").encode(),
        (CLEAN + "name,note\n").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "t.csv").write_bytes(saved)
    rows = read_table(tmp_path / "t.csv", COLUMNS)
    assert [row.cells for row in rows] == [{"name": "Nestlé", "note": "café’s"}]


@given(
    st.lists(st.tuples(*[st.text('ab ,;|\t"\n\u2028é').map(lambda text: f"x{text}x")] * 2)),
    st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_is_read_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("name", "note"), *rows])
    assert cells(file.getvalue()) == [{"name": name, "note": note} for name, note in rows]


@given(st.text('name,;\t"\r\n\0 x', max_size=60))
def test_any_text_gives_rows_or_a_message(text):
    try:
        assert all("name" in row for row in cells("name,note\n" + text))
    except InputError as error:
        assert "t.csv" in str(error)


def test_rows_know_the_line_on_which_they_start():
    rows = parse_table('Title\nname,note,extra\na,"two\nlines",1\n\nb,c,2\n', "t.csv", COLUMNS)
    assert [(row.line, row.others) for row in rows] == [(3, {"extra": "1"}), (6, {"extra": "2"})]


def test_an_unquoted_tsv_cell_may_open_with_a_quotation():
    assert cells('name\tnote\na\t"No," he said\nb\tc\n')[0] == {"name": "a", "note": '"No," he said'}


@pytest.mark.parametrize(
    ("text", "message"),
    [('name,note\na,b\nc,"open\nd,e\n', "line 3: a quotation"), ("name,note\na,b,c\n", "line 2: 3 cells")],
)
def test_a_broken_row_is_named(text, message):
    with pytest.raises(InputError, match=message):
        cells(text)


def test_a_missing_column_is_named_with_what_was_found():
    with pytest.raises(NoHeaderError, match=r"'name' or 'company'.*'firm', 'note'"):
        cells("firm,note\na,b\n")
