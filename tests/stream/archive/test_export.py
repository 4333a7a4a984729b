import csv
import gzip
import io
import json
from datetime import timedelta

import msgspec
import pytest
from msgspec.structs import replace
from pyarrow import parquet

from classifier.corpus import read_corpus
from classifier.errors import InputError
from classifier.results import Amount, Ticker
from stream.archive import export
from stream.archive.export import LONGEST_CELL, export_articles, export_changes, why_none
from stream.archive.filter import Filter
from stream.archive.grouping import group_all
from stream.records.event import Event
from tests.support.command import json_lines, sectorwire
from tests.support.events import NOW, activity, company, event, publish
from tests.support.kafka import environment

LISTED = replace(
    company("Ørsted"), tickers=(Ticker("O", "XCSE"), Ticker("P", None)), identifiers={"LEI": "1"}
)
DEAL = replace(activity("acquisition", buyer="ørsted", target="bo"), amount=Amount(5_000_000, "EUR"))
NEWS = event(
    "a",
    title="=1+1",
    text='x,"y"\nz',
    companies=[LISTED, "Bo"],
    sectors=["banks"],
    activities=[DEAL, activity("layoff", subject="bo")],
)


def table(path):
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist(maps_as_pydicts="strict")
    text = path.read_text("utf-8-sig")
    return list(
        csv.DictReader(io.StringIO(text)) if path.suffix == ".csv" else map(json.loads, text.splitlines())
    )


def test_the_command_catches_up_groups_and_filters(settings, topics, tmp_path):
    publish(topics, event("a", sectors=["banks"], hours_ago=99), event("b", sectors=["banks"]), event("c"))
    env = environment(settings)
    assert [(row["id"], row["story"]) for row in json_lines("export", "--first", env=env)] == [
        (x, x) for x in "cba"
    ]
    done = sectorwire("export", tmp_path / "out.CSV", "--sector", "banks", "--since", "2d", env=env)
    assert done.stderr == "Exported 1 article.\n"
    assert [(d.id, d.title) for d in read_corpus(tmp_path / "out.CSV")] == [("b", "Article b")]
    said = sectorwire("export", "--activity", "layoff", "--activity", "strike", env=env).stderr
    assert "for any of them, write --activity layoff,strike" in said
    assert "has the activity strike.\nExported 0" in said


def test_an_empty_export_names_the_parts_that_find_nothing(archive, store):
    store(event("a", sectors=["banks"]))
    backwards = Filter(since=NOW, until=NOW - timedelta(days=1))
    assert list(why_none(archive, backwards.narrowed("sector", "banks").narrowed("country", "SE", "NO"))) == [
        "The period is empty: --since must be earlier than --until.",
        "No archived article has the country NO or SE.",
    ]


def test_every_format_holds_the_event(archive, store, tmp_path):
    store(*reversed(events := [NEWS, event("b", feed=None, published=None)]))
    for name in "e.jsonl.gz", "e.csv", "e.parquet":
        assert export_articles(archive, Filter(), tmp_path / name) == 2
    lines = gzip.decompress((tmp_path / "e.jsonl.gz").read_bytes())
    assert msgspec.json.Decoder(Event).decode_lines(lines) == events
    assert msgspec.convert(table(tmp_path / "e.parquet"), list[Event]) == events
    row = table(tmp_path / "e.csv")[0]
    assert [row[name] for name in ("title", "text", "companies", "sectors")] == [
        "'=1+1",
        NEWS.text,
        "Ørsted|Bo",
        "banks",
    ]
    assert row["statements"].startswith("Ørsted buys Bo (€5m)|")


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_a_row_for_each_activity_or_company(archive, store, tmp_path, format):
    store(NEWS, event("b"))

    def rows(kind, filter, *names):
        export_articles(archive, filter, file := tmp_path / f"out.{format}", rows=kind)
        cells = ([row[name] for name in names] for row in table(file))
        return [
            " ".join("|".join(c) if isinstance(c, list) else str(c or "") for c in row).split()
            for row in cells
        ]

    assert rows("activity", Filter(), "id", "type", "buyer", "subject", "amount", "currency") == [
        ["a", "acquisition", "ørsted", "5000000", "EUR"],
        ["a", "layoff", "bo"],
    ]
    assert rows("company", Filter(), "company_id", "ticker", "tickers", "lei", "salience", "activities") == [
        ["ørsted", "O", "XCSE:O|P", "1", "0.9", "acquisition:buyer"],
        ["bo", "0.9", "acquisition:target|layoff:subject"],
    ]
    own = Filter().narrowed("company", "ørsted")
    assert (rows("activity", own, "type"), rows("company", own, "company")) == (
        [["acquisition"]],
        [["Ørsted"]],
    )


@pytest.mark.parametrize("letter", ["x", "🤝"])
def test_a_cell_fits_a_spreadsheet(archive, store, tmp_path, letter):
    store(event("a", text="=" + letter * 40_000))
    export_articles(archive, Filter(), tmp_path / "out.csv")
    text = table(tmp_path / "out.csv")[0]["text"]
    assert LONGEST_CELL - 2 < len(text.encode("utf-16-le")) / 2 <= LONGEST_CELL and text.endswith(
        f"{letter}…"
    )


@pytest.mark.parametrize(
    ("format", "rows"), [("csv", "article"), ("jsonl", "company"), ("parquet", "article")]
)
def test_a_cursor_gives_what_has_changed_since_the_last_call(archive, store, tmp_path, format, rows):
    def pull():
        group_all(archive)
        file = tmp_path / f"out.{format}"
        export_changes(archive, Filter().narrowed("sector", "x"), tmp_path / "cursor", file, rows=rows)
        return [(row["id"], row["change"], row["reason"] or None) for row in table(file)]

    def news(id, **fields):
        return event(id, title=id, companies=[id], **{"sectors": ["x"]} | fields)

    store(news("a"), news("b"), news("c"), news("other", sectors=[]))
    assert pull() == [(id, "arrival", None) for id in "abc"]
    assert pull() == []
    store(news("a", revision=1), news("b", revision=1, sectors=[]), news("late", hours_ago=900))
    with archive.writing() as writer:
        writer.remove("c", "purged")
    assert pull() == [
        ("a", "revision", None),
        ("b", "removal", "unmatched"),
        ("c", "removal", "purged"),
        ("late", "arrival", None),
    ]


def test_a_failed_export_leaves_the_old_file_and_cursor(archive, store, tmp_path, monkeypatch):
    store(event("a"))
    group_all(archive)
    (folder := tmp_path / "out").mkdir()
    (file := folder / "out.csv").write_text("old")
    with pytest.raises(InputError, match="cannot write 'xlsx'"):
        export_articles(archive, Filter(), folder / "out.xlsx")
    with pytest.raises(InputError, match="does not hold a cursor"):
        export_changes(archive, Filter(), file, None)
    with pytest.raises(InputError, match="both the export and its cursor"):
        export_changes(archive, Filter(), folder / "new.csv", folder / ".." / "out" / "new.csv")
    monkeypatch.setattr(export, "flattened", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        export_changes(archive, Filter(), folder / "cursor", file)
    assert [(path, path.read_text()) for path in folder.iterdir()] == [(file, "old")]
