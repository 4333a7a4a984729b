"""Watches and the briefing, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.events import event
from tests.support.kafka import eventually
from tests.support.watches import Receiver


@pytest.fixture
def receivers():
    with Receiver() as working, Receiver(lambda body: 500) as broken:
        yield working, broken


def test_a_portfolio_goes_from_a_spreadsheet_to_an_alert_and_a_briefing(console, page, receivers):
    working, broken = receivers
    sheet = "Name;Ticker\nTesco;\n;NYSE:BA\n;ZZZZQ\n".encode("utf-16")
    page.goto(f"{console.url}/watches")
    page.get_by_role("link", name="New watch").click()
    page.get_by_label("Upload a CSV").set_input_files(
        {"name": "e.csv", "mimeType": "text/csv", "buffer": b""}
    )
    page.get_by_role("button", name="Save watch").click()
    expect(page.get_by_role("alert")).to_contain_text("is empty")
    page.get_by_label("Upload a CSV").set_input_files(
        {"name": "p.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#rows .state")).to_have_text(["Unmatched", "Known", "Known"])
    expect(page.locator("#rows .state").last).to_be_in_viewport()
    expect(page.locator(".articles .headline")).to_have_text(["Talks over Kessaro", "Tesco adds jobs"])
    assert console.json("/api/watches") == {"watches": []}

    page.get_by_label("Name", exact=True).fill("holdings")
    page.get_by_label("Send to").fill(f"{working.url}\n{broken.url}")
    page.get_by_role("button", name="Save watch").click()
    expect(page.locator("h1")).to_have_text("holdings")
    assert "whsec_" in page.content() and "TopSecretToken" not in page.content()
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator(".banner[role=status]")).to_contain_text(["the test was delivered", "500"])

    console.publish(event("jet", title="Boeing wins an order", companies=["Boeing"], hours_ago=0))
    eventually(
        lambda: "jet" in [record["event"]["id"] for record in working.accepted if "Test" not in str(record)]
    )
    assert console.ids("/?watch=holdings&since=1d") == ["jet", "bid"]
    for target in "/watches", "/watches/holdings":
        eventually(lambda target=target: console.soup(target).select(".state.failing"))
    assert "Deliveries are failing for holdings" in console.soup("/status").text

    page.get_by_role("link", name="Briefing").click()
    # Tesco's article is two days old, but has only just arrived.
    expect(page.locator(".briefing h2")).to_have_text(["Boeing", "Tesco"])
    expect(page.locator(".briefing li")).to_contain_text(
        ["Boeing wins an order", "Microsoft may buy Kessaro"]
    )
    page.go_back()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No watches yet")).to_be_visible()


def test_a_search_becomes_a_theme_after_a_look_at_what_it_matches(console):
    form = console.soup("/?q=creators&since=7d").find("a", string="Watch this")["href"]
    assert console.ids(form) == ["tube"]
    refusal = console.request("/new-watch", form={"q": "creators", "name": "my theme", "save": ""})
    assert (refusal.status, "such as my-theme" in refusal.text) == (400, True)
    assert console.request("/new-watch", form={"q": "creators", "name": "theme", "save": ""}).status == 200
    assert console.json("/api/watches/theme")["filter"] == {"q": ["creators"], "about": ["1"]}
    assert console.json("/api/watches/theme", "DELETE") == {"removed": "theme"}
