"""Addresses and events through to a real archive's pages."""

import atexit
import csv
import io
import json
import string
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import msgspec
from aiohttp import web
from yarl import URL

from classifier.errors import InputError
from stream.archive.export import csv_header, csv_rows
from stream.archive.grouping import group_all
from stream.records.event import Event
from stream.settings import load_settings
from stream.web import controls
from stream.web.api.calls import CALLS
from stream.web.console import Console
from stream.web.highlight import Highlighter
from stream.web.pages import companies, document, news, sectors, watches
from stream.web.visit import Visit
from tests.fuzz.target import Target
from tests.support.events import activity, company, event

_TEXT = "The Swedish carmaker Volvo Cars will close its plant in Umeå and cut 3,000 jobs, Ørsted said. " * 2
_VOLVO = event(
    "volvo",
    title="Volvo Cars to cut jobs",
    text=_TEXT,
    sectors=["automotive", "automotive.cars"],
    companies=[company("Volvo Cars", mentions=["Volvo Cars", "Volvo"], descriptors=["Swedish carmaker"])],
    activities=[activity("layoff", subject="volvo-cars")],
    countries=("SE",),
    fingerprint="00000000000000ff",
    uncertainty=0.5,
)


@cache
def _folder():
    folder = tempfile.TemporaryDirectory(prefix="sectorwire-fuzz-")
    atexit.register(folder.cleanup)
    return Path(folder.name)


@cache
def _console():
    console = Console(load_settings(home=_folder() / "home"))
    atexit.register(console.close)
    with console.archive() as archive:
        with archive.writing() as writer:
            writer.put(_VOLVO)
            for n, title in enumerate(["Nestlé cuts jobs", "AT&T or not", "Bank near a bank", "銀行 €5"]):
                writer.put(event(f"a{n}", title=title, sectors=["banking"][: n % 2], hours_ago=100 * n))
        group_all(archive)
    return console


def _visit(page, query="", id=""):
    url = URL.build(scheme="http", host="localhost", query_string=query, encoded=True)
    with suppress(InputError, web.HTTPNotFound), _console().archive() as archive:
        response = page(Visit(_console(), archive, url, id))
        if page is news.atom:
            ElementTree.fromstring(response.body)
        return response


def _address(content):
    # The server refuses other bytes in a request line.
    query = quote(content, safe=string.punctuation)
    for page in news.table, news.atom, news.stories, document.review, document.labelled, watches.new:
        _visit(page, query)
    for call in (call for call in CALLS if call.method == "GET"):
        _visit(call.answer, query, "volvo")
    assert _visit(controls.apply, query).headers["Location"].startswith("/")


def _counts(archive):
    return {
        (kind, t.value): t.articles
        for kind in ("sector", "company", "feed")
        for t in archive.totals(kind, 99)
    }


def _event(content):
    """Any client may publish one. It is stored, grouped, shown and exported, and leaves no trace."""
    try:
        new = msgspec.structs.replace(msgspec.json.decode(content, type=Event), id="new")
    except (msgspec.DecodeError, UnicodeDecodeError):
        return
    with _console().archive() as archive:
        before = _counts(archive)
        with archive.writing() as writer:
            writer.put(new)
        try:
            group_all(archive)
            assert all(_visit(page, id="new") for page in (news.table, news.atom, document.article))
            assert all(_visit(companies.company, id=c.id) for c in new.companies)
            assert all(_visit(sectors.sector, id=s.id) for s in new.sectors)
            table = (csv_header() + csv_rows(archive.find("new"))).decode()
            (row,) = csv.DictReader(io.StringIO(table, newline=""))
            assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in row.values())
        finally:
            with archive.writing() as writer:
                writer.remove("new")
        assert _counts(archive) == before


def _highlight(content):
    text, *spellings = content.decode(errors="replace").split("|")
    article = event("a", companies=[company("A", mentions=spellings[::2])], descriptors=spellings[1::2])
    pieces = Highlighter(article).pieces(text)
    assert "".join(piece.text for piece in pieces) == text
    mentions = [mention.split() for mention in article.companies[0].mentions]
    assert all(piece.text.split() in mentions for piece in pieces if piece.company)


def _words(text):
    return tuple(word.encode() for word in text.split())


_ODD = _words(r"\u0000 \ue000 \ud800 \u2028 \n \r \" ø İ ² 🤝 .. / = - null [] 1e999 -1 0001-01-01T00:00:00")

address = Target(
    _address,
    (
        b"q=jobs&sector=automotive&company=Volvo+Cars&since=7d&until=2099-05-04T08:00%2B02:00",
        b"publisher=https://www.example.com/a&country=se&since=4+May+2020&feed=f1&status=tagged",
        b"before=1900000000000&limit=2",
        b"after=volvo&id=a1&saved=a2&as=0&cursor=0&fields=title,story",
        b"was=company%3Dvolvo-cars%26first%3D1&company=Volvo+Cars&or-company=BA&role=buyer&about=1",
    ),
    _words("&q= &since= &until= &before= &publisher= %00 %FF %ED%A0%80 %C2%B2 %D9%A3 [ // + : T Z EST 9999"),
)
published = Target(_event, (json.dumps(msgspec.to_builtins(_VOLVO), separators=",:").encode(),), _ODD)
highlight = Target(
    _highlight, (f"{_TEXT}|Volvo Cars|swedish carmaker|Volvo".encode(),), _words("| ( \\ İ ſ \x85. C++")
)
