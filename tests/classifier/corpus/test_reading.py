import json
import tracemalloc
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.corpus import Document, read_corpus
from classifier.corpus.records import documents
from classifier.corpus.reuters import modapte, sgml_documents
from classifier.errors import InputError

SGML = """<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="7">
<DATE> 3-MAR-1987 09:00:00.00</DATE><TOPICS><D>tin</D><D>zinc</D></TOPICS><PLACES><D>peru</D></PLACES>
<TEXT>&#2;<TITLE>ANDES &lt;AND> DIGS</TITLE><BODY>Output rose
sharply.
    Prices fell.&#3;</BODY></TEXT></REUTERS>
<REUTERS TOPICS="NO" LEWISSPLIT="TEST" NEWID="8"><TOPICS></TOPICS><TEXT TYPE="UNPROC">Bare</TEXT></REUTERS>
"""
RCV1 = """<?xml version="1.0" encoding="iso-8859-1" ?>
<newsitem itemid="42" date="1996-08-20"><headline>Café chain grows</headline>
<text><p>One.</p><p>Two.</p></text><metadata>
<codes class="bip:topics:1.0"><code code="C11"/></codes>
<codes class="bip:industries:1.0"><code code="I66100"/></codes></metadata></newsitem>""".encode("latin-1")


def read(text):
    return list(documents(text, "c.csv"))


@pytest.mark.parametrize(
    "cell", ["a|b c", '"a, b c"', "a; b c;", '"a\nb c"', "\"['a', 'b c']\"", '"[""a"",""b c""]"']
)
def test_labels_in_a_cell_may_be_separated_in_any_usual_way(cell):
    assert read(f"Headline,Body,Tags\nT,x,{cell}\n")[0].labels == ("a", "b c")


def test_labels_may_have_a_column_each():
    assert read("text,Sector 1,Sector 2\nx,a,b\ny,a,\n") == read("text,labels\nx,a|b\ny,a\n")


def test_commas_stay_in_names_when_the_column_has_another_separator():
    found = read('text,labels\nx,"Oil, gas"\ny,"Oil, gas|Rail"\n')
    assert [d.labels for d in found] == [("Oil, gas",), ("Oil, gas", "Rail")]


def test_empty_labels_mean_no_sector_and_absent_ones_unknown():
    assert read("text,labels\nx,\n")[0].labels == ()
    assert read("text\nx\n")[0].labels is None
    assert [d.labels for d in read('{"text": "x", "labels": []}\n\n{"text": "y"}')] == [(), None]


@pytest.mark.parametrize(
    "date", ["2026-03-02", "2 March 2026", "02.03.2026", "46083", "1772409600", "Sun 1 Mar 2026 19:00 EST"]
)
def test_dates_may_be_spelled_in_any_unambiguous_way(date):
    assert read(f"text,date\nx,{date}\n")[0].published == datetime(2026, 3, 2, tzinfo=UTC)


def test_an_ambiguous_date_follows_its_column_or_is_refused():
    assert read("text,date\nx,02/03/2026\ny,25/03/2026\n")[0].published.month == 3
    assert read("text,date\nx,02/03/2026\ny,03/25/2026\n")[0].published.month == 2
    with pytest.raises(InputError, match=r"line 2: '02/03/2026' .* may be day or month first"):
        read("text,date\nx,02/03/2026\n")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"text": ', "not valid JSON"),
        ("3", "expected a JSON object"),
        ('{"id": 1}', "there is neither"),
        ('{"text": "x", "labels": [[]]}', "each label"),
        ('{"text": "x", "published": "soon"}', "'soon' is not a date"),
    ],
)
def test_a_bad_json_line_is_named(second, message):
    with pytest.raises(InputError, match=f"c.csv, line 2: {message}"):
        read('{"text": "x"}\n' + second)


@given(st.lists(st.text().map(str.strip), min_size=1), st.booleans())
def test_json_lines_and_arrays_keep_their_text(texts, array):
    objects = [{"id": number, "text": text} for number, text in enumerate(texts)]
    saved = (
        json.dumps(objects, indent=1)
        if array
        else "\n".join(json.dumps(o, ensure_ascii=False) for o in objects)
    )
    assert read(saved) == [Document(str(number), "", text) for number, text in enumerate(texts)]


def test_reuters_sgml(tmp_path):
    (tmp_path / "a.sgm").write_text(SGML)
    day = datetime(1987, 3, 3, tzinfo=UTC)
    assert list(read_corpus(tmp_path)) == [
        Document("7", "ANDES <AND> DIGS", "Output rose sharply.\nPrices fell.", ("tin", "zinc"), day),
        Document("8", "", "Bare"),
    ]
    with pytest.raises(InputError, match="line 7"):
        list(sgml_documents(SGML[:-20], "a.sgm"))


def test_rcv1_is_labelled_by_industry_zipped_or_not(tmp_path):
    (tmp_path / "42newsML.xml").write_bytes(RCV1)
    with zipfile.ZipFile(tmp_path / "19960820.zip", "w") as archive:
        archive.writestr("42newsML.xml", RCV1)
    expected = Document(
        "42", "Café chain grows", "One.\nTwo.", ("I66100",), datetime(1996, 8, 20, tzinfo=UTC)
    )
    assert list(read_corpus(tmp_path)) == [expected, expected]


def test_modapte_has_its_published_size(shared_data):
    train, test = modapte(shared_data / "reuters21578")
    assert (len(train), len(test), len({label for d in test for label in d.labels})) == (7770, 3019, 90)


@pytest.mark.parametrize("header", ["Tags,Tags,Tags", "Tag,Tag.1,Tag.2"])
def test_label_columns_may_share_a_heading(header):
    assert read(f"text,{header}\nx,a|b,c,d\n")[0].labels == ("a", "b", "c", "d")


@pytest.mark.parametrize("form", ["Mon {}", "10:00 {}"])
def test_the_order_of_day_and_month_is_found_behind_a_weekday_or_a_time(form):
    first, second = form.format("02/03/2026"), form.format("30/03/2026")
    assert read(f"text,date\nx,{first}\ny,{second}\n")[0].published.month == 3
    with pytest.raises(InputError, match="day or month first"):
        read(f"text,date\nx,{first}\n")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "time", ["10:00 AEST", "02:00:00 GMT+0200 (Eastern European Time)", "08:00 +0800 (CST)"]
)
def test_a_zone_may_be_a_name_or_an_offset(time):
    assert read(f"text,date\nx,Mon Mar 02 2026 {time}\n")[0].published == datetime(2026, 3, 2, tzinfo=UTC)


@pytest.mark.parametrize("date", ["1" * 70 + "m", "999900012026 10:00", "9999-12-31T23:00-05:00", "2024"])
def test_a_date_out_of_range_or_incomplete_is_named(date):
    with pytest.raises(InputError, match=r"line 2: .* is not a date"):
        read(f"text,date\nx,{date}\n")


def test_half_a_surrogate_pair_is_replaced_in_a_label_too():
    assert read('{"text": "x", "labels": ["a\\ud800"]}')[0].labels == ("a?",)


def test_a_reuters_story_with_an_impossible_date_is_named():
    with pytest.raises(InputError, match="line 2: the story's <DATE>"):
        list(sgml_documents(SGML.replace("3-MAR", "31-FEB"), "a.sgm"))


def test_a_damaged_rcv1_archive_is_named(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "day.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("42newsML.xml", RCV1)
    content = path.read_bytes()
    path.write_bytes(content[:42] + b"\xff" * 8 + content[50:])
    with pytest.raises(InputError, match="cannot read"):
        list(read_corpus(path))


@pytest.mark.parametrize("table", ["text\tlabels\nx\ta\nno tab\n", "labels,text\na,x\nno comma\n"])
def test_a_line_that_ends_before_its_labels_or_text_is_named(table):
    with pytest.raises(InputError, match="line 3: the line ends before"):
        read(table)


def test_an_address_is_kept_and_stands_in_for_a_missing_id():
    found = read("id,link,text\n7,https://example.com/a,x\n,https://example.com/b,y\n8,n/a,z\n")
    assert [(d.id, d.url) for d in found] == [
        ("7", "https://example.com/a"),
        ("https://example.com/b", "https://example.com/b"),
        ("8", None),
    ]


def saved_as(suffix, texts):
    if suffix == "csv":
        return "text,labels\r\n" + "".join(f'"{text}",a\r\n' for text in texts)
    objects = [json.dumps({"text": text, "labels": ["a"]}, ensure_ascii=False) for text in texts]
    return "\r".join(objects) if suffix == "jsonl" else f"[{', '.join(objects)}]"


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json"])
@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_wherever_its_pieces_are_cut(tmp_path, monkeypatch, suffix, codec):
    texts = [f"Café’s {'€' * n}\r\n]{n}" for n in range(40)]
    (path := tmp_path / f"c.{suffix}").write_bytes(saved_as(suffix, texts).encode(codec))
    monkeypatch.setattr("classifier.formats.decoding._CHUNK_BYTES", 17)
    assert [document.text for document in read_corpus(path)] == texts


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json"])
def test_a_file_is_never_held_whole(tmp_path, monkeypatch, suffix):
    (path := tmp_path / f"c.{suffix}").write_text(saved_as(suffix, ["word " * 400] * 1500))
    monkeypatch.setattr("classifier.formats.decoding._CHUNK_BYTES", 2**15)
    tracemalloc.start()
    count, peak = sum(1 for _ in read_corpus(path)), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1500 and peak < path.stat().st_size / 3


@pytest.mark.parametrize("form", ["```json\n{}\n```\n", "// exported [today]\n{}"])
def test_a_json_array_may_have_notes_round_it(tmp_path, form):
    (path := tmp_path / "c.json").write_text(form.format('[\n {\n "text": "Oil"\n }\n]'))
    assert [document.text for document in read_corpus(path)] == ["Oil"]


def test_a_title_is_one_line_with_plain_spaces(tmp_path):
    (path := tmp_path / "c.csv").write_text('title\n"Oil\xa0price\tfalls\nagain\0"\n')
    assert [document.title for document in read_corpus(path)] == ["Oil price falls again"]
