"""Searches, filters and events, through to a real archive."""

import atexit
import csv
import io
import json
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl

import msgspec

from classifier.errors import InputError
from stream.archive import open_archive
from stream.archive.export import csv_header, csv_rows
from stream.archive.facets import facets
from stream.archive.filter import Filter
from stream.archive.grouping import group_all
from stream.archive.matching import FilterIndex, Matcher
from stream.archive.parsing import read_filter
from stream.records.decoding import decode_json
from stream.records.event import Event
from tests.fuzz.target import Target
from tests.support.events import activity, company, event

_VOLVO = event(
    "volvo",
    title="Volvo Cars to cut jobs",
    text="The carmaker Volvo Cars will close its plant in Umeå and cut 3,000 US jobs, Ørsted said. " * 3,
    sectors=["automotive", "automotive.cars"],
    companies=[company("Volvo Cars", parent="geely")],
    activities=[activity("layoff", subject="volvo-cars")],
    countries=("SE",),
    fingerprint="00000000000000ff",
)


@cache
def _archive():
    folder = tempfile.TemporaryDirectory(prefix="sectorwire-fuzz-")
    atexit.register(folder.cleanup)
    archive = open_archive(Path(folder.name))
    atexit.register(archive.close)
    archive.db.execute("PRAGMA synchronous = OFF")
    with archive.writing() as writer:
        writer.put(_VOLVO)
        for n, title in enumerate(["Nestlé cuts jobs", "AT&T or not", "Bank near a bank", "銀行 €5"]):
            writer.put(event(f"a{n}", title=title, sectors=["banking"][: n % 2], hours_ago=100 * n))
    group_all(archive)
    return archive


def _found(filter):
    """The search and the matcher agree."""
    archive, index = _archive(), FilterIndex({"only": filter})
    found = [row.event.id for row in archive.search_all(filter)]
    assert found == [f.event.id for f in archive.search_all(Filter()) if index.matching(f.event, f.relation)]
    assert archive.matches(filter).articles == len(found)
    return found


def _search(content):
    with suppress(InputError):
        filter = read_filter(_archive(), [("q", content.decode(errors="surrogateescape"))])
        _found(filter)
        ends = [end for span in Matcher(filter).spans(_VOLVO.text) for end in span]
        assert ends == sorted(ends)


def _address(content):
    try:
        filter = read_filter(_archive(), parse_qsl(content.decode(errors="replace")))
    except InputError:
        return
    _found(filter)


def _event(content):
    """Any client may publish one. It is stored, grouped, found and exported, and leaves no trace."""
    try:
        new = msgspec.structs.replace(decode_json(content, Event, "an event"), id="new")
    except InputError:
        return
    archive = _archive()
    before = archive.db.execute("SELECT kind, value, articles FROM totals").fetchall()
    with archive.writing() as writer:
        writer.put(new)
    try:
        group_all(archive)
        for kind, value in (facet for facet in facets(new) if facet[1]):
            assert "new" in _found(Filter().narrowed(kind, value))
        for rows in "article", "activity", "company":
            table = (csv_header(rows) + csv_rows(archive.find("new"), rows)).decode()
            cells = [cell for row in csv.reader(io.StringIO(table, newline="")) for cell in row]
            assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)
    finally:
        with archive.writing() as writer:
            writer.remove("new")
    assert archive.db.execute("SELECT kind, value, articles FROM totals").fetchall() == before
    assert archive.scalar("SELECT count(*) FROM words('volvo')") == 1


def _words(text):
    return tuple(word.encode() for word in text.split())


query = Target(
    _search,
    (b'volvo OR nestle "US jobs" -(bank or plants)', "NOT “AT&T” Ørsted –€5".encode()),
    (*_words("\" ' - * ^ : ( ) { + | OR AND NOT NEAR( title: filters: § “ \u0301 🤝 ᦰ _"), b"\0", b" "),
)
address = Target(
    _address,
    (
        b"q=jobs&sector=automotive&company=Volvo+Cars,geely&since=7d&until=2099-05-04T08:00%2B02:00",
        b"publisher=https://www.example.com/a&country=se&since=4+May+2020&feed=f1&status=tagged",
        b"company=geely&activity=layoff|strike&role=subject&status=announced&about=1&first=1",
    ),
    _words("&q= &since= &until= &company= &publisher= , | %00 %FF %C2%B2 %D9%A3 [ // + : T Z EST 9999"),
)
published = Target(
    _event,
    (json.dumps(msgspec.to_builtins(_VOLVO), separators=",:").encode(),),
    _words(r"\u0000 § \ud800 \u2028 \n \r \" ø İ ² 🤝 = - null [] 1e999 -1 0001-01-01T00:00:00"),
)
