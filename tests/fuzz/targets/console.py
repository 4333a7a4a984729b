"""Addresses and events through to a real archive's pages; backups; the configuration file."""

import atexit
import csv
import io
import json
import os
import string
import tarfile
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest import mock
from urllib.parse import quote
from xml.etree import ElementTree

import msgspec
from aiohttp import web
from pydantic import SecretStr
from yarl import URL

from classifier.errors import InputError
from stream.archive.export import csv_header, csv_rows
from stream.archive.grouping import group_all
from stream.backup.manifest import MANIFEST, Manifest
from stream.backup.restoring import _unpack
from stream.backup.taking import describe
from stream.records.event import Event
from stream.settings import load_settings
from stream.supervisor.together import environment_of
from stream.web import controls
from stream.web.api.calls import CALLS
from stream.web.console import Console
from stream.web.highlight import Highlighter
from stream.web.pages import companies, document, news, sectors, watches
from stream.web.visit import Visit
from tests.fuzz.target import Target
from tests.support.events import NOW, activity, company, event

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


def _tar(manifest):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, content in (MANIFEST, manifest), ("log.db", b""), ("models/live.json", b""):
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return packed.getvalue()[:3072]


def _backup(content):
    with tempfile.TemporaryDirectory(dir=_folder()) as scratch, suppress(InputError):
        (file := Path(scratch, "backup")).write_bytes(content)
        (home := Path(scratch, "home")).mkdir()
        members = _unpack(file, home, "").members
        written = [path for path in Path(scratch).rglob("*") if path.is_file() and path != file]
        assert {str(path.relative_to(home)): describe(path) for path in written} == members


def _configuration(content):
    """The daemons under `run` get the settings that it read."""
    (file := _folder() / "settings.toml").write_bytes(content)
    try:
        settings = load_settings(file)
    except InputError:
        return
    with mock.patch.dict(os.environ, environment_of(settings, "poll")):
        passed = load_settings()
    for name in settings.model_fields_set - {"log_format", "log_level"}:
        # An empty variable is an unset one.
        assert getattr(settings, name) in (getattr(passed, name), "", SecretStr("")), name


def _words(text):
    return tuple(word.encode() for word in text.split())


_EMPTY = {"size": 0, "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}
_MANIFEST = msgspec.json.encode(Manifest(taken=NOW, members={"log.db": _EMPTY, "models/live.json": _EMPTY}))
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
backup = Target(_backup, (_tar(_MANIFEST),), (b"\x1f\x8b\x08", b"BZh91AY&SY", b"\xfd7zXZ\0", b"../"))
manifest = Target(lambda content: _backup(_tar(content)), (_MANIFEST,), (*_ODD, b"[" * 2000, b"a" * 300))
configuration = Target(
    _configuration,
    (
        b'home = "~/news"\nkafka = "a:9092"\narchive_retention = "3650d"\nlog_max_size = "5GiB"\n',
        b'Poll-Interval = 1.5\nconsole_token = "t"\nconsole_host = "::"\nmetrics_port = 9470\n',
        b'host_delay = "1h 30m"\nkafka_create_topics = false\ncompanies_file = "~/c.csv"\npromote = "Manual"',
    ),
    (*_ODD, *_words('~ "" inf nan true 99999 1979-05-27 {a=1} [table] ms w'), b"[" * 2000, b"a" * 300),
)
