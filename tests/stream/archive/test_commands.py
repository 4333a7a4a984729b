"""Retention, `purge` and `export`."""

import csv
import gzip
import io
from datetime import timedelta

import msgspec
import pytest
from pyarrow import parquet

from classifier.corpus import read_corpus
from classifier.errors import InputError
from classifier.results import Ticker
from stream.archive import correct
from stream.archive.export import export_events
from stream.archive.removal import expire_all
from stream.archive.search import Filter, search_all
from stream.archive.trends import totals
from stream.archive.upkeep import keep_up
from stream.records.event import Event
from stream.settings import load_settings
from tests.support.command import json_lines, sectorwire
from tests.support.events import NOW, company, event, publish
from tests.support.kafka import environment

YEARS_AGO = 24 * 800


def test_retention_keeps_the_labelled_and_the_newly_seen(settings, archive, topics, taxonomy, store):
    backfill = event("backfill", published=NOW - timedelta(hours=YEARS_AGO))
    store(
        backfill,
        event("labelled", hours_ago=YEARS_AGO),
        event("old", hours_ago=YEARS_AGO, companies=["Gone"]),
    )
    correct(archive, topics, taxonomy, "labelled", ["banks"])
    keep_up(settings, taxonomy)
    assert {f.event.id for f in search_all(archive, Filter(words="article"))} == {"backfill", "labelled"}
    assert (archive.count(), totals(archive, "company", 9)) == (2, [])
    store(event("next"))
    assert [(seq, e.id) for seq, e in archive.articles(after=2)] == [(4, "next")]


def test_a_command_without_the_daemons_retention_keeps_what_they_do(archive, taxonomy, store, settings):
    store(event("old", hours_ago=YEARS_AGO))
    for retention, kept in ("3650d", 1), (None, 1), ("400d", 0):
        keep_up(load_settings(home=settings.home, archive_retention=retention), taxonomy)
        assert archive.count() == kept


def test_a_backlog_expires_in_one_call(archive, store):
    store(*(event(f"old{number}", hours_ago=48) for number in range(501)), event("new"))
    expire_all(archive, timedelta.max)
    assert archive.count() == 502
    expire_all(archive, timedelta(days=1))
    assert [e.id for _, e in archive.articles()] == ["new"]


def test_purge_removes_one_publisher_and_its_labels(settings, archive, topics, taxonomy, store, read):
    store(
        event("a", publisher="bad.example"),
        event("b", publisher="bad.example"),
        event("c", publisher="notbad.example"),
    )
    correct(archive, topics, taxonomy, "a", ["banks"])
    env = environment(settings)
    assert "it has bad.example, notbad.example" in sectorwire("purge", "bad", check=False, env=env).stderr
    assert "Would remove" in sectorwire("purge", "bad.example", "--dry-run", env=env).stdout
    assert archive.purges() == {}
    assert json_lines("purge", "https://www.BAD.example/x", env=env) == [
        {"publisher": "bad.example", "articles": 2, "labels": 1}
    ]
    keep_up(settings, taxonomy)
    assert [e.id for _, e in archive.articles()] == ["c"]
    assert archive.label("a") is None
    assert archive.purges().keys() == {"bad.example"}
    assert [record.value for record in read(topics.names.labels)] == [None]


def test_export_catches_up_and_filters(settings, topics, tmp_path):
    publish(topics, event("a", sectors=["banks"], hours_ago=99), event("b", sectors=["banks"]), event("c"))
    env = environment(settings)
    assert [row["id"] for row in json_lines("export", env=env)] == ["c", "b", "a"]
    done = sectorwire("export", tmp_path / "out.CSV", "--sector", "banks", "--since", "2d", env=env)
    assert done.stderr == "Exported 1 article.\n"
    assert [(d.id, d.title) for d in read_corpus(tmp_path / "out.CSV")] == [("b", "Article b")]


def test_export_says_which_filter_matches_nothing(settings, topics):
    publish(topics, event("a", sectors=["oil-gas"], activities=["layoff"]), event("b", sectors=["oil-gas"]))
    env = environment(settings)
    found = json_lines("export", "--sector", "Oil & Gas", "--activity", "layoff", env=env)
    assert [row["id"] for row in found] == ["a"]
    assert "has the company Tesko.\nExported 0" in sectorwire("export", "--company", "Tesko", env=env).stderr


def test_every_format_holds_the_event(tmp_path):
    listed = msgspec.structs.replace(
        company("Ørsted"), tickers=(Ticker("O", None),), identifiers={"lei": "1"}
    )
    events = [
        event("a", title="=1+1", text='x,"y"\nz', companies=[listed], sectors=["banks"]),
        event("b", feed=None, published=None),
    ]
    for name in "e.jsonl.gz", "e.csv", "e.parquet":
        assert export_events(events, tmp_path / name) == 2
    assert (
        msgspec.json.Decoder(Event).decode_lines(gzip.decompress((tmp_path / "e.jsonl.gz").read_bytes()))
        == events
    )
    rows = parquet.read_table(tmp_path / "e.parquet").to_pylist(maps_as_pydicts="strict")
    assert msgspec.convert(rows, list[Event]) == events
    row = next(csv.DictReader(io.StringIO((tmp_path / "e.csv").read_text("utf-8-sig"))))
    assert (row["title"], row["text"], row["companies"], row["sectors"]) == (
        "'=1+1",
        'x,"y"\nz',
        "Ørsted",
        "banks",
    )


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (file := tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(ZeroDivisionError):
        export_events((event(str(1 / n)) for n in (1, 0)), file)
    with pytest.raises(InputError, match="cannot write 'xlsx'"):
        export_events([], tmp_path / "out.xlsx")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, "old")]
