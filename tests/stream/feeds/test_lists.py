import csv
import gzip
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from classifier.errors import InputError
from stream.feeds.lists import read_list, write_opml
from stream.feeds.options import parse_options
from stream.feeds.subscribe import import_lists
from stream.feeds.subscriptions import new_feed

A, B = "https://a.example/rss?x=1,2&region=eu", "https://b.example/feed"
NAMED = {
    "OPML": '<opml><body><outline text="Folder"><outline text="Oil &amp; Gas"'
    f' xmlUrl="{A.replace("&", "&amp;")}"/>'
    f'</outline><!-- <outline xmlUrl="https://old.example/"/> -->'
    f'<outline title="B" xmlUrl="{B}"/></body></opml>',
    "broken OPML": '<opml><outline text="Oil & Gas"'
    f' description="The "best" <a href="/x">news</a> > all" xmlUrl="{A}">'
    f"\n<OUTLINE TEXT='B' XMLURL='{B}'",
    "CSV": f'Name,URL\nOil & Gas,"{A}"\nB,{B}\n',
    "CSV with a title": "My feeds;\r\n;\r\nFEED URL;Title;Website\r\n"
    f"{A};Oil & Gas;https://a.example\r\n;;\r\n{B};B;\r\n",
    "CSV without a header": f'Oil & Gas,"{A}"\nB,{B}\n',
    "tabs": f"{A}\tOil & Gas\n{B}\tB\n",
    "notes": f"Feeds\n\n# url\nOil & Gas: {A}  # daily\n2. {B} B\n# https://old.example/\n",
    "brackets": f"Oil & Gas ({A})\nB: `{B}`\n",
    "Markdown": f"# Feeds\n- [Oil & Gas]({A})\n- [B]({B})\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", NAMED)
def test_a_list_as_people_save_it(home, tmp_path, form, encoding):
    (tmp_path / "list").write_bytes(NAMED[form].encode(encoding))
    result = import_lists(home.settings, [tmp_path / "list"])
    assert (result.problems, [(feed.url, feed.name) for feed in result.feeds]) == (
        [],
        [(A, "Oil & Gas"), (B, "B")],
    )


def test_bare_addresses_need_no_scheme_and_count_once(home, tmp_path):
    (tmp_path / "list").write_text(f"b.example/feed\r{A}\r{B}")
    assert [import_lists(home.settings, [tmp_path / "list"]).added for _ in range(2)] == [2, 0]


def test_bad_rows_are_named_and_the_rest_imported(home, tmp_path):
    rows = [
        "url;sector;interval;pages",
        f"{A};Oil and Gas;2 min;No",
        f"{B};bankng;;",
        "htp:/c;;;",
        f"{B};;5;",
    ]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    result = import_lists(home.settings, [tmp_path / "list.csv"])
    assert [(feed.sector, feed.interval, feed.pages) for feed in result.feeds] == [("oil-gas", 120, False)]
    causes = [
        "line 3: there is no sector 'bankng'; did you mean banking?",
        "line 4: not a web",
        "line 5: an interval",
    ]
    assert all(cause in problem for cause, problem in zip(causes, result.problems, strict=True))


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no feeds"), ("<opml/>", "no feeds"), (f"<rss><link>{B}</link></rss>", "not OPML")],
)
def test_what_is_no_list_is_refused(tmp_path, content, cause):
    (tmp_path / "list").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_list(tmp_path / "list")


@given(st.text("aé &<>\"'=;/#-!", min_size=1).map(str.strip).filter(bool))
def test_any_name_survives_export_and_import(tmp_path, name):
    opml = write_opml([new_feed(A, {"name": name, "interval": 30.0}, 0)], with_secrets=False).encode()
    assert etree.fromstring(opml).find(".//outline").get("text") == name
    (tmp_path / "list").write_bytes(opml)
    assert [(f.address, f.options) for f in read_list(tmp_path / "list")] == [
        (A, {"name": name, "interval": "30s"})
    ]


def test_real_opml_files_give_every_feed(shared_data):
    with (shared_data / "feeds/opml/MANIFEST.tsv").open() as manifest:
        counts = {row["file"]: int(row["xmlUrl_count"]) for row in csv.DictReader(manifest, delimiter="\t")}
    assert {name: len(read_list(shared_data / "feeds/opml" / name)) for name in counts} == counts


def test_the_starter_list_imports(home):
    result = import_lists(home.settings, [Path(__file__).parents[3] / "examples" / "business-feeds.opml"])
    assert result.problems == [] and result.added > 30


@pytest.mark.parametrize("since", ["2026-05-24", "24/05/2026", "24 May 2026", "46166"])
def test_a_start_date_as_spreadsheets_write_it(since):
    assert parse_options({"since": since}, 2e9) == {"since": datetime(2026, 5, 24, tzinfo=UTC).timestamp()}


def test_a_list_that_unpacks_past_the_limit_is_refused_without_reading_on(tmp_path, monkeypatch):
    monkeypatch.setattr("stream.feeds.lists.MAX_LIST_BYTES", 2**20)
    (path := tmp_path / "feeds.gz").write_bytes(gzip.compress(b" " * 2**23)[:-20])
    with pytest.raises(InputError, match="more than 1 MiB"):
        read_list(path)
