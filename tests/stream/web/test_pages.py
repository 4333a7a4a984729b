import asyncio
import csv
import io
import json
import sqlite3
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
from aiohttp import ClientPayloadError, ClientTimeout
from aiohttp.test_utils import TestClient, TestServer
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import CollectorRegistry

from classifier.learning.verdict import Changes, CompanyChange, Figures, SetAside, Verdict
from stream.models.store import Entry, ModelStore
from stream.topics import Record, open_topics
from stream.web.console import Console
from stream.web.highlight import Highlighter
from stream.web.pages import api
from stream.web.rendering import address, path
from stream.web.routes import build_app
from tests.support.console import serving
from tests.support.events import company, event
from tests.support.kafka import eventually, own_settings

SECTIONS = [
    "/",
    "/stories",
    "/companies",
    "/sectors",
    "/review",
    "/status",
    "/sectors/retail",
    "/companies/tesco",
]
ATOM = "{http://www.w3.org/2005/Atom}"


def soup(console, target):
    answer = console.request(target)
    assert answer.status == 200, (target, answer.text)
    return BeautifulSoup(answer.text, "html.parser")


def test_an_empty_console_shows_every_page_and_later_its_troubles(tmp_path, tagger):
    settings = own_settings(tmp_path)
    with serving(settings) as console, open_topics(settings) as topics:
        assert all(soup(console, target).h1 for target in SECTIONS)
        assert "No articles yet" in soup(console, "/").text

        record = Record(topics.names.articles, b"broken", b"x", partition=0, offset=1)
        topics.publish([topics.dead_letter(record, "bad_page", "<b>too deep</b>")])
        entry = Entry(
            version="abcdef012345",
            created=datetime.now(UTC),
            origin="rebuild",
            base="starter",
            parent="starter",
            verdict=Verdict(False, "retail collapsed", Figures(anchor_f1=0.612, swing=0.4)),
            changes=Changes(new_companies=(CompanyChange("velora", "Velora", (), ("retail",)),)),
            set_aside=(SetAside("noisy.csv", 2000, "it lowered F1"),),
        )
        ModelStore(settings.model_store_url).add(tagger.model.to_bytes(), entry)
        wanted = ["<b>too deep</b>", "Refused", "retail collapsed", "0.612", "Velora", "noisy.csv"]
        eventually(lambda: (text := soup(console, "/status").text) and all(part in text for part in wanted))


def test_every_link_works_and_publishers_text_stays_text(console, markup):
    start = [*SECTIONS, "/?q=markup", path("articles", f"odd/{markup}?#%"), path("sectors", markup)]
    links = set()
    for target in [*start, path("companies", company(markup).id)]:
        page = soup(console, target)
        assert [tag.get("src") for tag in page.select("script, [onerror], [style]")] == ["/static/console.js"]
        links |= {a["href"] for a in page.select("a[href]") if "filler" not in a["href"]}
    assert not [link for link in links if not link.startswith(("/", "#", "https://"))]
    assert {console.request(link).status for link in links if link.startswith("/")} == {200}
    assert markup.replace("\x0b", " ") in soup(console, "/?q=markup").select_one(".headline").text


@pytest.mark.parametrize(
    "query",
    [
        "q=blamed",
        "sector=automotive.cars",
        "company=Volvo+Cars",
        "activity=layoff",
        "country=SE",
        "feed=motor",
        "q=jobs&since=1d",
    ],
)
def test_a_filter_is_also_csv_atom_and_json(console, query):
    page = soup(console, f"/?{query}")
    assert [row["data-id"] for row in page.select("tr[data-id]")] == ["volvo"]
    links = {a.text: a["href"] for a in page.select(".heading a")}
    assert [row["\ufeffid"] for row in csv.DictReader(io.StringIO(console.request(links["CSV"]).text))] == [
        "volvo"
    ]
    assert [article["id"] for article in console.json(links["JSON"])["articles"]] == ["volvo"]
    entries = ElementTree.fromstring(console.request(links["Atom"]).text).findall(f"{ATOM}entry")
    assert [entry.findtext(f"{ATOM}title") for entry in entries] == ["Volvo Cars to cut jobs"]


def test_markup_stays_text_in_atom_and_csv(console, markup):
    entry = ElementTree.fromstring(console.request("/articles.atom?q=markup").text).find(f"{ATOM}entry")
    assert entry.findtext(f"{ATOM}summary") == markup.replace("\x0b", " ")
    assert entry.find(f"{ATOM}link").get("href").startswith(console.url)
    assert (
        next(csv.DictReader(io.StringIO(console.request("/articles.csv?q=markup").text)))["title"]
        == f"'=Markup {markup}"
    )


def test_a_download_that_fails_midway_is_broken_off(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise sqlite3.OperationalError("disk I/O error")

    async def download(console):
        async with TestClient(TestServer(build_app(console, "", CollectorRegistry()))) as client:
            await (await client.get("/articles.csv", timeout=ClientTimeout(30))).read()

    monkeypatch.setattr(api, "search", fail)
    with Console(own_settings(tmp_path)) as console, pytest.raises(ClientPayloadError):
        asyncio.run(download(console))


def test_pages_follow_one_another(console):
    expected, ids, target = (
        [f"filler{n}" for n in range(60)],
        [],
        "/api/articles?sector=banking&until=3d&limit=25",
    )
    while target:
        page = console.json(target)
        ids, target = ids + [article["id"] for article in page["articles"]], page["next"]
    assert ids == expected
    older = soup(console, "/?sector=banking&until=3d").select_one("[rel=next]")["href"]
    assert [row["data-id"] for row in soup(console, older).select("tr[data-id]")] == expected[50:]


def test_the_api_takes_a_correction(console):
    console.publish(event("put", sectors=["retail"]))
    answer = console.request("/api/articles/put/sectors", "PUT", body='{"sectors": ["automotive.cars"]}')
    assert [sector["id"] for sector in json.loads(answer.text)["sectors"]] == [
        "automotive",
        "automotive.cars",
    ]


@pytest.mark.parametrize(
    ("target", "options", "status", "cause"),
    [
        ("/?since=soon", {}, 400, "not a time"),
        ("/?before=-1", {}, 400, "whole number"),
        ("/articles.csv?until=x", {}, 400, "not a time"),
        ("/api/articles?limit=9999", {}, 400, "from 1 to 500"),
        ("/api/articles?secter=x", {}, 400, "no filter secter"),
        ("/api/articles/missing", {}, 404, "no such article"),
        ("/companies/none-such", {}, 404, "such a company"),
        ("/sectors/missing", {}, 404, "no such sector"),
        ("/stories/missing", {}, 404, "no such story"),
        ("/articles/tesco", {"form": {"add": "zzz"}}, 400, "no sector"),
        ("/articles/tesco", {"form": {"add": "stores"}}, 400, "could be"),
        ("/articles/tesco", {"form": {}}, 400, "which sector"),
        ("/api/articles/tesco/sectors", {"method": "PUT", "body": "{}"}, 400, "missing required field"),
        ("/feeds", {"form": {"address": "file:///feeds.xml"}}, 400, "http"),
    ],
)
def test_a_bad_request_names_its_cause(console, target, options, status, cause):
    answer = console.request(target, **options)
    assert (answer.status, cause in answer.text) == (status, True), answer.text
    assert console.json("/api/articles/tesco")["revision"] == 0


def test_a_company_has_its_aliases_descriptors_sectors_and_company(console):
    text = soup(console, "/companies/volvo-cars").select_one(".columns").text
    assert all(part in text for part in ["Swedish carmaker", "Automotive", "Northvolt", "Sweden"])
    assert soup(console, address("/companies", q="NORTHV")).select_one(".tile strong").text == "Northvolt"


def test_the_longest_whole_spelling_is_highlighted():
    firm = company("C++ Ltd", mentions=["C++", "C++ Ltd"], descriptors=["chip maker"])
    pieces = Highlighter(event("a", companies=[firm])).pieces("Chip maker C++\xa0Ltd, not ABC++ or c++")
    assert [(p.text, p.descriptor) for p in pieces if p.company or p.descriptor] == [
        ("Chip maker", True),
        ("C++\xa0Ltd", False),
    ]


@given(st.text("ab (.\n"), st.lists(st.text("ab (.\n", max_size=3)))
def test_highlighting_keeps_the_text(text, spellings):
    article = event("a", companies=[company("A", mentions=spellings[::2])], descriptors=spellings[1::2])
    assert "".join(piece.text for piece in Highlighter(article).pieces(text)) == text
