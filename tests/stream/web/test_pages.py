import asyncio
import csv
import io
import sqlite3
from xml.etree import ElementTree

import pytest
from aiohttp import ClientPayloadError, ClientTimeout
from aiohttp.test_utils import TestClient, TestServer
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import CollectorRegistry
from yarl import URL

from stream.web.console import Console
from stream.web.highlight import Highlighter
from stream.web.pages import news, sectors
from stream.web.rendering import address, path
from stream.web.routes import build_app
from stream.web.visit import Visit
from tests.support.events import company, event
from tests.support.kafka import own_settings

SECTIONS = [
    "/",
    "/stories",
    "/companies",
    "/sectors",
    "/review",
    "/status",
    "/labelled",
    "/watches",
    "/new-watch?q=markup",
    "/briefing",
    "/sectors/retail",
    "/companies/tesco",
]
ATOM = "{http://www.w3.org/2005/Atom}"


def test_every_link_works_and_publishers_text_stays_text(console, markup):
    start = [*SECTIONS, "/?q=markup", path("articles", f"odd/{markup}?#%"), path("sectors", markup)]
    links = set()
    for target in [*start, path("companies", company(markup).id)]:
        page = console.soup(target)
        assert all(
            tag.get("src", "").startswith("/static/") for tag in page.select("script, [onerror], [style]")
        )
        links |= {a["href"] for a in page.select("a[href]") if "filler" not in a["href"]}
    assert not [link for link in links if not link.startswith(("/", "#", "https://"))]
    assert {console.request(link).status for link in links if link.startswith("/")} == {200}
    assert markup.replace("\x0b", " ") in console.soup("/?q=markup").select_one(".headline").text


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
    page = console.soup(f"/?{query}")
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


def test_a_download_that_fails_midway_is_broken_off(console, monkeypatch):
    def fail(*_, **__):
        raise sqlite3.OperationalError("disk I/O error")

    async def download(console):
        async with TestClient(TestServer(build_app(console, "", CollectorRegistry()))) as client:
            await (await client.get("/articles.csv", timeout=ClientTimeout(30))).read()

    monkeypatch.setattr(news, "csv_rows", fail)
    with Console(console.settings) as own, pytest.raises(ClientPayloadError):
        asyncio.run(download(own))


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
    older = console.soup("/?sector=banking&until=3d").select_one("[rel=next]")["href"]
    assert [row["data-id"] for row in console.soup(older).select("tr[data-id]")] == expected[50:]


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
        ("/articles/tesco", {"form": {"revision": 0, "add": "zzz"}}, 400, "No sector is called"),
        ("/articles/tesco", {"form": {"revision": 0}}, 400, "which sector"),
        ("/articles/tesco", {"form": {"verdict": "none"}}, 400, "Revision must be"),
        ("/api/articles?activity=layofs", {}, 400, "did you mean layoff"),
        ("/api/articles?company=Tescco", {}, 400, "did you mean Tesco"),
        ("/api/articles?fields=titel", {}, 400, "no field titel"),
        ("/api/briefing?company=tesco", {}, 400, "cannot be filtered by company"),
        ("/?q=(tesco", {}, 400, "bracket"),
        ("/?watch=missing", {}, 400, "no watch"),
        ("/watches/missing", {}, 404, "no watch"),
        ("/status", {"form": {"do": "put-live", "id": "pyproject.toml"}}, 400, "nor a version"),
        ("/api/articles/tesco/sectors", {"method": "PUT", "body": "{}"}, 400, "missing required field"),
        ("/status", {"form": {"do": "add-feed", "address": "file:///feeds.xml"}}, 400, "http"),
    ],
)
def test_a_bad_request_names_its_cause(console, target, options, status, cause):
    answer = console.request(target, **options)
    assert (answer.status, cause in answer.text) == (status, True), answer.text
    assert console.json("/api/articles/tesco")["revision"] == 0


def test_a_company_has_its_aliases_descriptors_sectors_and_company(console):
    text = console.soup("/companies/volvo-cars").select_one(".columns").text
    assert all(part in text for part in ["Swedish carmaker", "Automotive", "Northvolt", "Sweden"])
    assert console.soup(address("/companies", q="NORTHV")).select_one(".tile strong").text == "Northvolt"


def test_who_did_what_to_whom_is_in_the_table_the_article_and_a_partys_timeline(console):
    for target in "/?q=kessaro", "/articles/bid", "/companies/kessaro":
        told = console.soup(target).select_one("#timeline .told" if "companies" in target else ".told")
        assert " ".join(told.text.split()) == "Microsoft may buy Kessaro €1.2bn"
        assert [link["href"] for link in told.select("a")] == ["/companies/microsoft", "/companies/kessaro"]
    assert not console.soup("/companies/boeing").select("#timeline")


def test_a_subsidiary_names_its_owner_whose_news_includes_it(console):
    for target in "/articles/tube", "/companies/youtube":
        assert "Owned byAlphabet" in console.soup(target).get_text(strip=True)
    assert console.ids("/companies/alphabet") == ["tube"]


def test_figures_agree_with_their_lists(console):
    console.publish(
        event("both", companies=["Aldi", "Lidl"], sectors=["retail"]),
        event("in-passing", companies=["Aldi", company("Lidl", salience=0.05)]),
        event("alone", companies=["Aldi"]),
    )
    figures = console.soup("/companies/aldi").select("#with-company small a, #with-sector small a")
    assert [(int(a.text), len(console.ids(a["href"]))) for a in figures] == [(1, 1), (2, 2)]


def test_busy_siblings_and_their_parent_are_all_shown(tmp_path):
    cars, parts = ["automotive", "automotive.cars"], ["automotive", "automotive.parts"]
    with Console(own_settings(tmp_path)) as console, console.archive() as archive:
        with archive.writing() as writer:
            for n in range(200):
                writer.put(event(f"usual{n}", sectors=["banking"], hours_ago=3 * n))
            for n in range(12):
                writer.put(event(f"busy{n}", sectors=cars if n % 2 else parts, hours_ago=0))
        page = BeautifulSoup(sectors.overview(Visit(console, archive, URL("/sectors"))).text, "html.parser")
    assert {tile["href"] for tile in page.select(".busy a")} == {path("sectors", id) for id in cars + parts}


def test_a_search_matches_what_was_typed(console):
    titles = {"ups": "UPS buses stall", "up": "Orbix is up", "a": "Orbix and Zentra", "b": "Orbix and Quillo"}
    console.publish(*(event(id, title=title) for id, title in titles.items()))
    for typed, ids in {
        '"UPS"': {"ups"},
        "bus": {"ups"},
        "orbix -(zentra OR quillo)": {"up"},
        "zentra or quillo": {"a", "b"},
        "orbix –zentra": {"up", "b"},
    }.items():
        assert set(console.ids(address("/", q=typed))) == ids, typed


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("Lloyds", {"lloyds-banking-group"}),
        ("AAL", {"american-airlines", "anglo-american"}),
        ("BMW Group", {"bmw"}),
        ("TSCO.L", {"tesco"}),
    ],
)
def test_a_company_is_found_by_any_of_its_names(console, typed, ids):
    found = console.json(address("/api/companies", q=typed))["companies"]
    assert {company["id"] for company in found[: len(ids)]} == ids


def test_a_flag_that_is_off_is_not_shown_as_chosen(console):
    assert not console.soup("/?about=0").select(".chosen, [checked]")


def test_a_row_says_how_many_sectors_it_leaves_out(console):
    tree = console.soup("/new-watch").select("[name=sector] option[value^='automotive.']")
    children = [option["value"] for option in tree[:3]]
    console.publish(
        event("wide", title="Wide", sectors=["automotive", *children, "energy", "media", "retail"])
    )
    assert [more.text for more in console.soup("/?q=wide").select(".sectors .more")] == ["+1", "+1"]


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


@pytest.mark.parametrize(("until", "crossed"), [("2001-05-04", True), ("2001-05-05", False)])
def test_dates_in_the_wrong_order_are_named(console, until, crossed):
    assert ("From is after To" in console.request(f"/?since=2001-05-05&until={until}").text) == crossed
